"""Trains a network with one hidden layer to tell the rings of a target apart."""

import oploom as torch
from oploom.nn import functional as F

Weights = dict[str, torch.Tensor]


def patterned(rows: int, columns: int) -> torch.Tensor:
    """Numbers that look random, and are the same in every library."""
    return (torch.arange(rows * columns).double().square() * 0.37).sin().float().view(rows, columns)


def logits_of(weights: Weights, points: torch.Tensor) -> torch.Tensor:
    hidden = F.gelu(F.linear(points, weights["hidden"], weights["bias"]))
    return F.linear(F.layer_norm(hidden, hidden.shape[-1:]), weights["head"])


def loss_of(weights: Weights, points: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    return F.cross_entropy(logits_of(weights, points), labels, label_smoothing=0.05)


def main() -> None:
    points = patterned(512, 2)
    labels = torch.bucketize(points.norm(dim=1), torch.tensor([0.7, 1.1]))
    weights = {"hidden": patterned(32, 2), "bias": patterned(2, 32)[1], "head": torch.zeros(3, 32)}
    velocities = {name: torch.zeros_like(each) for name, each in weights.items()}
    for epoch in range(1, 21):
        for batch in zip(points.split(64), labels.split(64), strict=True):
            gradients, loss = torch.func.grad_and_value(loss_of)(weights, *batch)
            for name, weight in weights.items():
                weight -= 0.02 * velocities[name].mul_(0.9).add_(gradients[name])
        if epoch % 5 == 0:
            accuracy = (logits_of(weights, points).argmax(1) == labels).float().mean()
            print(f"epoch {epoch}: loss {loss:.4f}, accuracy {accuracy:.3f}")


if __name__ == "__main__":
    main()
