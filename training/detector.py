"""The detector: a small U-shaped network of plain convolutions, trained on desktops that are composed as it goes.

It has no normalisation and no global pooling. An output then depends only on nearby pixels (`maps.REACH`), which is
what lets a changed part of a screen be read alone, with the same result as reading all of it.
"""

from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.functional import interpolate, relu

from deskhand.vision import maps
from training.desktops import Composer
from training.fitting import Network, Residual, conv, fit
from training.samples import Sample, batches

_BATCH = 7
_FARTHEST = 100
"""Pixels. A side that is farther from a cell than this is left to the cells near it."""


class Detector(Network):
    """Its view is wider than it is tall, as controls and lines of text are."""

    example = (1, 16, 16, 64)
    free_axes = ({1: "rows", 2: "columns"}, {2: "rows", 3: "columns"})

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(conv(64, 48, (1, 1)), nn.ReLU(True), conv(48, 32), nn.ReLU(True)),
                nn.Sequential(conv(32, 64, stride=2), nn.ReLU(True), Residual(64), Residual(64)),
                nn.Sequential(conv(64, 128, stride=2), nn.ReLU(True), Residual(128)),
                nn.Sequential(conv(128, 160, stride=2), nn.ReLU(True), Residual(160, (3, 3), (1, 5))),
            ]
        )
        self.narrow = nn.ModuleList([conv(160, 128, (1, 1), gain=0.5), conv(128, 64, (1, 1), gain=0.5)])
        self.up = nn.ModuleList([Residual(128, (1, 3)), Residual(64)])
        self.context, self.detail = conv(64, 64, (1, 1), gain=0.7), conv(32, 64, gain=0.7)
        self.head = conv(64, maps.CHANNELS, (1, 1), gain=0.05)
        self.head.bias.data[[maps.TEXTS.core, maps.CONTROLS.core]] = -3
        self.head.bias.data[maps.EDGES] = -5

    def forward(self, cells: Tensor) -> Tensor:
        """From `maps.features` to the channels of `maps`, as (batch, channels, rows, columns)."""
        x, levels = (cells.float().permute(0, 3, 1, 2) - 128) / 64, []
        for stage in self.down:
            levels.append(x := stage(x))
        for narrow, stage, level in zip(self.narrow, self.up, levels[2:0:-1], strict=True):
            x = stage(level + interpolate(narrow(x), scale_factor=2))
        x = relu(self.detail(levels[0]) + interpolate(self.context(x), scale_factor=2), inplace=True)
        return self.head(x)


def losses(output: Tensor, batch: list[Sample]) -> dict[str, Tensor]:
    wanted = torch.from_numpy(np.stack([sample.dense for sample in batch]))
    edges = functional.binary_cross_entropy_with_logits(output[..., maps.EDGES].float(), wanted[..., 2:])
    found = {"edges": 90 * edges}
    for index, (name, layer) in enumerate((("texts", maps.TEXTS), ("controls", maps.CONTROLS))):
        rows = torch.from_numpy(np.concatenate([getattr(sample, name) for sample in batch]))
        crops = torch.from_numpy(np.repeat(range(len(batch)), [len(getattr(sample, name)) for sample in batch]))
        cells = crops, rows[:, 0].long(), rows[:, 1].long()
        weight, sides, classes, flags = rows[:, 2], rows[:, 3:7], rows[:, 7].long(), rows[:, 8:]
        core = wanted[..., index]
        # A check box has a few cells, and must not be outweighed by a field's hundreds.
        emphasis = (core >= 0).float().index_put_(cells, 1 + 5 * weight)
        said = output[..., layer.core].float()
        found[f"{name} core"] = 14 * functional.binary_cross_entropy_with_logits(said, core.clamp(0), emphasis)
        at, share = output[cells].float(), weight / (weight.sum() + 20)
        error = (at[:, layer.sides] - torch.asinh(sides / maps.CELL)).abs() * torch.where(sides < _FARTHEST, 1, 0.05)
        found[f"{name} sides"] = 0.7 * error.sum(1) @ share
        wrong = functional.cross_entropy(at[:, layer.classes], classes, reduction="none")
        found[f"{name} class"] = (1.3 if index else 1) * wrong @ share
        wrong = functional.binary_cross_entropy_with_logits(at[:, layer.flags], flags.clamp(0), reduction="none")
        found[f"{name} flags"] = (1 if index else 0.6) * (wrong * (flags >= 0)).sum(1) @ share
    return found


def train(network: Detector, sheets: Path, seed: int, steps: int, out: Path) -> None:
    def judge(batch: list[Sample]) -> dict[str, Tensor]:
        with torch.autocast("cpu", torch.bfloat16):
            output = network(torch.from_numpy(np.stack([sample.cells for sample in batch])))
        return losses(output.permute(0, 2, 3, 1), batch)

    rng = Random(seed)
    fit(network, batches(Composer(sheets, rng), rng, _BATCH), judge, steps, out)
