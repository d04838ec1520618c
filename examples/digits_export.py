"""Saves an untrained network's training step, and scikit-learn's digits, for digits.cc.

The data are the UCI Optical Recognition of Handwritten Digits set, by E. Alpaydin and C. Kaynak.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn

import oploom as ol


class Digits(nn.Module):
    """Returns the loss first, since the optimiser descends that, and then the accuracy."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(1, 16, 3, padding=1, bias=False),
            nn.BatchNorm2d(16),
            nn.ReLU(),
            nn.Conv2d(16, 32, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Flatten(),
            nn.Dropout(0.25),
            nn.Linear(32 * 4 * 4, 10),
        )

    def forward(self, images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.layers(images[:, None] / 16)
        accuracy = (logits.argmax(1) == labels).float().mean()
        return nn.functional.cross_entropy(logits, labels), accuracy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    torch.manual_seed(0)
    ol.manual_seed(0)
    model, batch = Digits(), {0: torch.export.Dim("batch")}
    example = torch.zeros(32, 8, 8), torch.zeros(32, dtype=torch.int64)

    def imported() -> ol.runtime.Module:
        program = torch.export.export(model, example, dynamic_shapes=(batch, batch))
        return ol.runtime.from_torch(program)

    ol.runtime.with_optimizer(imported(), "adamw", lr=3e-3).save(folder / "train.yaml")
    model.eval()
    imported().save(folder / "test.yaml")
    digits = load_digits()
    np.save(folder / "images.npy", digits.images.astype(np.float32))
    np.save(folder / "labels.npy", digits.target.astype(np.int64))


if __name__ == "__main__":
    main()
