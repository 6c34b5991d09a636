"""The recogniser: convolutions along a line of text, trained with CTC.

It sees about four letters to either side. That is enough to tell a capital I from an l in a word, and too little to
"correct" a code into a word.
"""

from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from deskhand.vision import ink
from deskhand.vision.alphabet import CLASSES
from training.fitting import Network, Residual, conv, fit
from training.lines import Line, batches

_BATCH_PIXELS = 8000
_WIDTH = 192
_NUMBERS = {letter: number for number, letter in enumerate(CLASSES)}


class Recogniser(Network):
    example = (1, ink.HEIGHT, 64)
    free_axes = ({2: "width"}, {1: "steps"})

    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            nn.PixelUnshuffle(2), conv(4, 32), nn.ReLU(True), conv(32, 64, stride=2), nn.ReLU(True), Residual(64)
        )
        blocks = [Residual(_WIDTH, (1, size)) for size in (3, 3, 5, 5, 5)]
        self.letters = nn.Sequential(conv(64 * ink.HEIGHT // 4, _WIDTH, (1, 1)), nn.ReLU(True), *blocks)
        self.head = conv(_WIDTH, 2 * len(CLASSES), (1, 1), gain=0.05)
        self.head.bias.data[:: len(CLASSES)] = 6

    def forward(self, images: Tensor) -> Tensor:
        """From `ink.fitted` to a score for each of `CLASSES` at each `ink.STEP`, as (batch, steps, classes)."""
        x = self.shapes(images[:, None].float() / 100)
        x = x.permute(0, 3, 2, 1).flatten(2)[:, None].permute(0, 3, 1, 2)
        return self.head(self.letters(x)).permute(0, 2, 3, 1).reshape(images.shape[0], -1, len(CLASSES))


def train(network: Recogniser, seed: int, steps: int, out: Path) -> None:
    def judge(batch: list[Line]) -> dict[str, Tensor]:
        images = np.zeros((len(batch), ink.HEIGHT, -(-batch[0].image.shape[1] // 32) * 32), np.uint8)
        for image, line in zip(images, batch, strict=True):
            image[:, : line.image.shape[1]] = line.image
        with torch.autocast("cpu", torch.bfloat16):
            scores = network(torch.from_numpy(images))
        letters = torch.tensor([_NUMBERS[letter] for line in batch for letter in line.text])
        steps, lengths = [line.image.shape[1] // ink.STEP for line in batch], [len(line.text) for line in batch]
        chances = scores.float().log_softmax(2).transpose(0, 1)
        loss = functional.ctc_loss(chances, letters, steps, lengths, reduction="sum", zero_infinity=True)
        return {"for each ten letters": 10 * loss / len(letters)}

    fit(network, batches(Random(seed), _BATCH_PIXELS), judge, steps, out)
