"""Trains on what `collect` photographed: python -m training.train FOLDER WEIGHTS"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from racegame.records import Frame
from training.collect import FRAMES_PER_TRACK
from training.labels import GAPS, MIRROR, MIRROR_ORDER, NAMES, RANGES_M, SPREAD, USUAL
from training.network import RoadNetwork, save_weights, standardise

BATCH = 96
HELD_OUT_TRACKS = 12
# The line rests on the road's place and heading. The rest only sets speeds.
_IMPORTANCE = {
    **dict.fromkeys(GAPS, 6),
    **{"width": 4, "heading": 2, "curvature": 0.5, "sag": 0.4, "sharpness": 0.7},
}
_WEIGHTS = torch.tensor([_IMPORTANCE.get(name, 0.2) for name in NAMES])
_IS_CURVATURE, _IS_SHARPNESS = (torch.tensor(it == NAMES) for it in ("curvature", "sharpness"))


def loss(outputs: Tensor, labels: Tensor) -> Tensor:
    """Laplace likelihoods. Curvature's error is Gaussian, so that rare surprises widen it.

    A driver must allow for the sharpest bend that a picture could hide. So the value of sharpness
    is its 80th percentile, and the value and the error together are its 98th.
    """
    values, log_errors = outputs.chunk(2, dim=1)
    log_errors = log_errors.clamp(min=-4.5)
    misses = (values - labels).abs() * torch.exp(-log_errors)
    gaussian = torch.nn.functional.huber_loss(
        misses, torch.zeros_like(misses), reduction="none", delta=6.0
    )
    likelihoods = torch.where(_IS_CURVATURE, gaussian, misses) + log_errors
    # Beta-NLL (Seitzer et al., 2022): without it the far road, which is hard, is given up on.
    likelihoods = likelihoods * torch.exp(0.3 * log_errors.detach())
    highest = values.detach() + torch.exp(log_errors)
    quantiles = 5 * _pinball(labels - values, 0.8) + 20 * _pinball(labels - highest, 0.98)
    return (torch.where(_IS_SHARPNESS, quantiles, likelihoods) * _WEIGHTS).mean()


def _pinball(excess: Tensor, share: float) -> Tensor:
    """Is least where that share of the labels lies below the estimate."""
    return torch.maximum(share * excess, (share - 1) * excess)


def augment(pictures: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Mirrors half of them, and changes the light of all, and nods them as a moving car does."""
    half = len(pictures) // 2
    pictures[:half] = pictures[:half].flip(2)
    labels[:half] = labels[:half, MIRROR_ORDER] * torch.tensor(MIRROR, dtype=labels.dtype)
    exposures = 0.12 * torch.randn(len(labels), 1, 1) + 0.05 * torch.randn(len(labels), 1, 3)
    gains = torch.exp(exposures).repeat(1, 1, pictures.shape[2]).bfloat16()
    rows = pictures.flatten(2).bfloat16() * gains
    nods_px = 0.3 * torch.rand(len(labels), 1, 1).bfloat16()
    rows.lerp_(rows.roll(1 if torch.rand(()) < 0.5 else -1, dims=1), nods_px)
    return standardise(rows.view(pictures.shape)), labels


def draw_batches(pictures: Frame, count: int) -> Iterator[tuple[Tensor, Tensor]]:
    """Their rows and their pictures. The next is read from the disk while this one is used."""
    epochs = [torch.randperm(len(pictures)) for _ in range(count * BATCH // len(pictures) + 2)]
    order = torch.split(torch.cat(epochs), BATCH)[: count + 1]
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(pictures.take, order[0].numpy(), axis=0)
        for rows, next_rows in pairwise(order):
            ready, coming = coming, reader.submit(pictures.take, next_rows.numpy(), axis=0)
            yield rows, torch.from_numpy(ready.result())


def train(pictures: Frame, labels: Tensor, steps: int, weights_path: Path) -> None:
    """Writes the weights ten times on the way, and shows the errors on the held-out tracks."""
    torch.manual_seed(0)
    network = RoadNetwork()
    matrices = [block.weight for block in (*network.blocks, *network.dense)]
    others = [it for it in network.parameters() if all(it is not matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, lr=3e-3, weight_decay=0.08, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, lr=1.5e-3, weight_decay=0),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(it, lambda step: min((step + 1) / 100, 1 - step / steps))
        for it in optimisers
    ]
    kept = len(labels) - HELD_OUT_TRACKS * FRAMES_PER_TRACK
    for step, (rows, batch) in enumerate(draw_batches(pictures[:kept], steps), 1):
        inputs, targets = augment(batch, labels[rows])
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(inputs)
        network.zero_grad()
        torch.autograd.backward(loss(outputs, targets))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        if step * 10 % steps < 10:
            print(
                f"step {step}: {mean_errors(network, pictures[kept:], labels[kept:])}", flush=True
            )
            save_weights(network, weights_path)


@torch.no_grad()
def mean_errors(network: RoadNetwork, pictures: Frame, labels: Tensor) -> str:
    network.eval()
    batches = torch.split(torch.from_numpy(np.array(pictures)), BATCH)
    values, log_errors = torch.cat([network(standardise(it)) for it in batches]).chunk(2, dim=1)
    network.train()
    errors = (values - labels).abs().mean(dim=0).numpy() * SPREAD
    shown = [f"{name} {errors[name == NAMES][0]:.3f} m" for name in ("left", "probe left", "width")]
    for name in ("heading", "sag", "bank", "friction", "sharpness"):
        at_ranges = np.interp([0, 20, 52, 100], RANGES_M, errors[name == NAMES])
        shown.append(f"{name} {'/'.join(f'{error:.2g}' for error in at_ranges)}")
    sharper = (labels > values + torch.exp(log_errors))[:, _IS_SHARPNESS].float().mean()
    return f"{', '.join(shown)} at 0/20/52/100 m; {sharper:.1%} sharper than allowed for"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--steps", type=int, default=22_000)
    options = parser.parse_args()
    labels = torch.tensor((np.load(options.folder / "labels.npy") - USUAL) / SPREAD).float()
    if len(labels) <= HELD_OUT_TRACKS * FRAMES_PER_TRACK:
        parser.error(f"{HELD_OUT_TRACKS} tracks are held out; collect more than that")
    pictures = np.load(options.folder / "pictures.npy", mmap_mode="r")
    train(pictures, labels, options.steps, options.weights)


if __name__ == "__main__":
    main()
