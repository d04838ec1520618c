"""Labels points on three spirals by the votes of their nearest neighbours."""

import oploom as torch
from oploom.nn import functional as F


def spirals(count: int, wobble: float) -> tuple[torch.Tensor, torch.Tensor]:
    labels = torch.arange(count) % 3
    radius = torch.linspace(0.1, 1, count)
    angle = 5 * radius + labels * (2 * torch.pi / 3) + wobble * (torch.arange(count) * 1.7).sin()
    return radius[:, None] * torch.stack([angle.cos(), angle.sin()], -1), labels


def main() -> None:
    known, labels = spirals(600, 0.5)
    queries, truth = spirals(200, 1.2)
    distances, neighbours = torch.cdist(queries, known).topk(5, largest=False)
    votes = (F.one_hot(labels[neighbours], 3) / (distances[..., None] + 0.01)).sum(1)
    wrong = votes.argmax(1) != truth
    print(f"{wrong.sum().item()} of {len(truth)} wrong")
    print(f"their median distance: {distances[wrong, 0].median():.4f}")


if __name__ == "__main__":
    main()
