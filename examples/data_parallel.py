"""Trains a small network in two processes, each on half of every batch.

oploom computes the gradients and flattens each bucket of them into one vector. torch.distributed
averages that vector where it lies, so flattening is the only copy.
"""

import itertools
import multiprocessing
import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import torch.distributed as dist
from torch.utils.dlpack import from_dlpack

import oploom as ol

RANKS = 2
STEPS = 40
RATE = 0.05
BUCKET_ELEMENTS = 2048
WIDTHS = (16, 64, 64, 1)


class Trained(NamedTuple):
    losses: list[float]
    weights: list[ol.Tensor]


def weights_and_data() -> tuple[list[ol.Tensor], ol.Tensor, ol.Tensor]:
    """The same in every process. Each layer has a matrix and then a bias."""
    ol.manual_seed(0)
    weights = []
    for before, after in itertools.pairwise(WIDTHS):
        weights += [ol.randn(after, before) / before**0.5, ol.zeros(after)]
    inputs = ol.randn(32 * RANKS, WIDTHS[0])
    return weights, inputs, inputs[:, :1].sin() + inputs[:, 1:2]


def loss_of(weights: list[ol.Tensor], x: ol.Tensor, targets: ol.Tensor) -> ol.Tensor:
    for layer in range(0, len(weights), 2):
        x = ol.linear(x.tanh() if layer else x, weights[layer], weights[layer + 1])
    return (x - targets).square().mean()


def in_buckets(tensors: list[ol.Tensor]) -> Iterator[list[ol.Tensor]]:
    """Runs of tensors, each of which ends once it has BUCKET_ELEMENTS."""
    bucket: list[ol.Tensor] = []
    for tensor in tensors:
        bucket.append(tensor)
        if sum(each.numel() for each in bucket) >= BUCKET_ELEMENTS:
            yield bucket
            bucket = []
    if bucket:
        yield bucket


def averaged(tensors: list[ol.Tensor]) -> Iterator[ol.Tensor]:
    """The mean of each over the ranks, with one all-reduce for each bucket."""
    for bucket in in_buckets(tensors):
        flat = ol.flatten_dense_tensors(bucket)
        dist.all_reduce(from_dlpack(flat))
        flat /= dist.get_world_size()
        yield from ol.unflatten_dense_tensors(flat, bucket)


def train(rank: int, ranks: int, store: Path) -> Trained:
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"  # All the ranks are on this machine.
    dist.init_process_group("gloo", store.as_uri(), timedelta(minutes=2), ranks, rank)
    weights, inputs, targets = weights_and_data()
    gradients_and_loss, losses = ol.func.grad_and_value(loss_of), []
    for _ in range(STEPS):
        gradients, loss = gradients_and_loss(weights, inputs[rank::ranks], targets[rank::ranks])
        *gradients, loss = averaged([*gradients, loss])
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.sub_(gradient, alpha=RATE)
        losses.append(float(loss))
    dist.destroy_process_group()
    return Trained(losses, weights)


def train_on(ranks: int) -> list[Trained]:
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(ranks, context) as pool:
        return list(pool.map(train, range(ranks), [ranks] * ranks, [Path(folder, "store")] * ranks))


def main() -> None:
    for ranks in (1, RANKS):
        for rank, (losses, _) in enumerate(train_on(ranks)):
            print(f"rank {rank} of {ranks}: the loss fell from {losses[0]:.5f} to {losses[-1]:.5f}")


if __name__ == "__main__":
    main()
