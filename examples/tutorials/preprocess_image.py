"""Prepares a photograph for a classifier, and measures its edges."""

import oploom as torch
from oploom.nn import functional as F


def preprocess(pixels: torch.Tensor, side: int = 32) -> torch.Tensor:
    """From rows of RGB bytes to a normalised batch of the central square and its mirror image."""
    image = pixels.movedim(-1, 0).float().div(255)[None]
    scale = side / min(image.shape[2:])
    size = [round(length * scale) for length in image.shape[2:]]
    image = F.interpolate(image, size=size, mode="bilinear", antialias=True)
    top, left = ((length - side) // 2 for length in size)
    image = image[..., top : top + side, left : left + side]
    mean, std = image.new_tensor([0.485, 0.456, 0.406]), image.new_tensor([0.229, 0.224, 0.225])
    image = (image - mean[:, None, None]) / std[:, None, None]
    return torch.concat([image, image.flip(-1)])


def edges(batch: torch.Tensor) -> torch.Tensor:
    grey = torch.einsum("nchw,c->nhw", batch, torch.tensor([0.299, 0.587, 0.114]))[:, None]
    sobel = torch.outer(torch.tensor([1.0, 2.0, 1.0]), torch.tensor([-1.0, 0.0, 1.0]))
    filters = torch.stack([sobel, sobel.mT])[:, None]
    return F.conv2d(F.pad(grey, (1, 1, 1, 1), mode="replicate"), filters).norm(dim=1)


def main() -> None:
    y, x = torch.meshgrid(torch.arange(90), torch.arange(120), indexing="ij")
    disc = ((y - 45) ** 2 + (x - 50) ** 2 < 900) * 200
    strength = edges(preprocess(torch.stack([disc, 2 * x, y + x], dim=-1).byte()))
    print(f"median {strength.median():.4f}, top tenth from {strength.quantile(0.9):.4f}")
    print(torch.histc(strength, bins=5).long().tolist())


if __name__ == "__main__":
    main()
