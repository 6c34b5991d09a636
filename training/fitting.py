"""What both networks share: their building blocks, the training loop, and the export to ONNX."""

import copy
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn.functional import relu

Batch = TypeVar("Batch")

_RATE = 0.003
_REPORT_EVERY = 250


def conv(inputs: int, outputs: int, size: tuple[int, int] = (3, 3), stride: int = 1, gain: float = 1) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size[0] // 2, size[1] // 2))
    nn.init.kaiming_normal_(layer.weight)
    layer.weight.data *= gain
    layer.bias.data.zero_()
    return layer


class Residual(nn.Module):
    def __init__(self, width: int, size: tuple[int, int] = (3, 3), second: tuple[int, int] = (1, 1)) -> None:
        super().__init__()
        self.first, self.second = conv(width, width, size), conv(width, width, second, gain=0.2)

    def forward(self, x: Tensor) -> Tensor:
        return relu(x + self.second(relu(self.first(x), inplace=True)), inplace=True)


class Network(nn.Module):
    """It takes bytes, and its last layer is `head`."""

    head: nn.Conv2d
    example: tuple[int, ...]
    """The shape of an input."""
    free_axes: tuple[dict[int, str], dict[int, str]]
    """Those of the input and the output that can have any length."""


class Muon(torch.optim.Optimizer):
    """Momentum with each update made orthogonal. It needs about half the steps of Adam, which counts on two cores."""

    def __init__(self, weights: list[Tensor], rate: float) -> None:
        super().__init__(weights, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            update = weights.grad.lerp(momentum.lerp_(weights.grad, 0.08), 0.92)
            x = update.reshape(len(weights), -1).bfloat16()
            x = x / (x.norm() + 1e-7)
            for _ in range(4):  # Newton-Schulz
                square = x @ x.T
                x = 3.4445 * x + (2.0315 * square @ square - 4.775 * square) @ x
            weights.mul_(1 - 0.02 * group["lr"]).sub_(x.reshape(weights.shape), alpha=group["lr"])


def fit(
    network: Network, batches: Iterator[Batch], losses: Callable[[Batch], dict[str, Tensor]], steps: int, out: Path
) -> None:
    """Train, and write the network to `out` now and then, with a checkpoint beside it."""
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    network.to(memory_format=torch.channels_last)
    inner = [each for each in network.parameters() if each.ndim == 4 and each is not network.head.weight]
    rest = [each for each in network.parameters() if each.ndim == 1 or each is network.head.weight]
    optimisers = [Muon(inner, _RATE), torch.optim.AdamW(rest, 0.0015, (0.9, 0.98), weight_decay=0, fused=True)]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 100, 1, 1.25 * (1 - step / steps)))
        for each in optimisers
    ]
    began, totals = time.process_time(), dict[str, float]()
    for step, batch in zip(range(1, steps + 1), batches, strict=False):
        parts = losses(batch)
        network.zero_grad()
        sum(parts.values()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
        for each in (*optimisers, *schedules):
            each.step()
        totals = {name: totals.get(name, 0) + loss.item() for name, loss in parts.items()}
        if step % _REPORT_EVERY == 0 or step == steps:
            said = "  ".join(f"{name} {total / _REPORT_EVERY:.3f}" for name, total in totals.items())
            print(f"{out.stem} {step} of {steps}, {time.process_time() - began:.0f} s of CPU: {said}", flush=True)
            totals = {}
            torch.save(network.state_dict(), out.with_suffix(".pt"))
            export(copy.deepcopy(network).to(memory_format=torch.contiguous_format), out)


def export(network: Network, path: Path) -> None:
    """Write the network as ONNX, with its weights stored at half precision to halve the file."""
    torch.onnx.export(
        network,
        (torch.zeros(network.example, dtype=torch.uint8),),
        path,
        input_names=["input"],
        output_names=["output"],
        opset_version=17,
        dynamo=False,
        dynamic_axes=dict(zip(("input", "output"), network.free_axes, strict=True)),
    )
    model = onnx.load(path)
    for weights in model.graph.initializer:
        name, half = weights.name, numpy_helper.to_array(weights).astype(np.float16)
        weights.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
        model.graph.node.insert(0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)
