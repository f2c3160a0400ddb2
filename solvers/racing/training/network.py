"""The network, and the file of weights that src/network.cpp reads."""

import struct
from pathlib import Path

import torch
from torch import Tensor, nn

from training.labels import NAMES, SPREAD, USUAL

# Channels, kernel and stride. A layer that keeps the shape adds its input to its output.
LAYERS = [
    *((32, 4, 4), (48, 3, 2), (48, 3, 1)),
    *((96, 3, 2), (96, 3, 1)),
    *((128, 3, 2), (128, 3, 1), (128, 3, 1), (48, 1, 1)),
]
CELLS = 3 * 10
HIDDEN = 320
_MAGIC = b"ROADNET1"


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        self.inputs, self.kernel, self.stride = inputs, kernel, stride
        # A matrix, as Muon wants it: a row for each output, of (row, column, input).
        fan_in = kernel * kernel * inputs
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) / fan_in**0.5)
        self.norm = nn.BatchNorm2d(outputs)
        self.residual = inputs == outputs and stride == 1

    def forward(self, x: Tensor) -> Tensor:
        kernels = self.weight.view(-1, self.kernel, self.kernel, self.inputs).permute(0, 3, 1, 2)
        y = self.norm(nn.functional.conv2d(x, kernels, None, self.stride, int(self.kernel == 3)))
        return torch.relu_(x + y if self.residual else y)


class RoadNetwork(nn.Module):
    """Gives each label in units of its usual spread, and then the log of each one's error."""

    def __init__(self) -> None:
        super().__init__()
        inputs = [3, *(layer[0] for layer in LAYERS)]
        self.blocks = [Block(inputs[i], *layer) for i, layer in enumerate(LAYERS)]
        self.dense = [Block(CELLS * inputs[-1], HIDDEN, 1, 1), Block(HIDDEN, HIDDEN, 1, 1)]
        self.body, self.neck = nn.Sequential(*self.blocks), nn.Sequential(*self.dense)
        self.head = nn.Linear(HIDDEN, 2 * len(NAMES))
        nn.init.zeros_(self.head.weight)

    def forward(self, pictures: Tensor) -> Tensor:
        features = self.body(pictures).permute(0, 2, 3, 1).reshape(len(pictures), -1, 1, 1)
        with torch.autocast("cpu", enabled=False):
            outputs: Tensor = self.head(self.neck(features.float()).flatten(1))
        return outputs


def standardise(pictures: Tensor) -> Tensor:
    """Rows of RGB, from 0 to 255, to the network's input."""
    return (pictures / 64 - 2).permute(0, 3, 1, 2)


@torch.no_grad()
def save_weights(network: RoadNetwork, path: Path) -> None:
    """Each layer is five int32, then float16 weights as (output, row, column, input), then biases.

    Normalisation is folded in. The labels' usual values and spreads follow, as float32.
    """
    chunks = [_MAGIC, struct.pack("<i", len(network.blocks) + len(network.dense) + 1)]

    def add(weights: Tensor, biases: Tensor, kernel: int, stride: int, residual: bool) -> None:
        inputs = weights.shape[1] // kernel**2
        chunks.append(struct.pack("<5i", inputs, len(weights), kernel, stride, residual))
        chunks.extend(it.half().numpy().tobytes() for it in (weights, biases))

    for block in (*network.blocks, *network.dense):
        norm = block.norm.state_dict()
        gains = norm["weight"] / torch.sqrt(norm["running_var"] + block.norm.eps)
        biases = norm["bias"] - gains * norm["running_mean"]
        add(gains[:, None] * block.weight, biases, block.kernel, block.stride, block.residual)
    add(network.head.weight, network.head.bias, 1, 1, False)
    chunks += [USUAL.astype("<f4").tobytes(), SPREAD.astype("<f4").tobytes()]
    (partial := path.with_suffix(".partial")).write_bytes(b"".join(chunks))
    partial.replace(path)
