"""Three small models that return their loss, each with one batch."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu, scaled_dot_product_attention

Problem = tuple[nn.Module, tuple[Tensor, Tensor]]


class Classifier(nn.Sequential):
    def forward(self, x: Tensor, labels: Tensor) -> Tensor:  # type: ignore[override]
        logits = super().forward(x)  # type: ignore[no-untyped-call]
        return cross_entropy(logits.reshape(labels.numel(), -1), labels.reshape(-1))


class Positions(nn.Module):
    def __init__(self, length: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.empty(length, width).normal_(std=0.02))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.table


class DecoderBlock(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.attention_norm, self.mlp_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention_in, self.attention_out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp_in, self.mlp_out = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        packed = self.attention_in(self.attention_norm(x)).view(*x.shape[:2], 3 * self.heads, -1)
        query, key, value = packed.transpose(1, 2).chunk(3, 1)
        attended = scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.attention_out(attended.transpose(1, 2).reshape(x.shape))
        return x + self.mlp_out(gelu(self.mlp_in(self.mlp_norm(x))))  # type: ignore[no-any-return]


def mlp() -> Problem:
    hidden = nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()
    return Classifier(*hidden, nn.Linear(128, 10)), (torch.randn(32, 64), torch.randint(10, [32]))


def gpt() -> Problem:
    words, length, width = 512, 64, 128
    model = Classifier(
        nn.Embedding(words, width),
        Positions(length, width),
        *(DecoderBlock(width, heads=4) for _ in range(4)),
        nn.LayerNorm(width),
        nn.Linear(width, words),
    )
    return model, (torch.randint(words, [8, length]), torch.randint(words, [8, length]))


def cnn() -> Problem:
    model = Classifier()
    for before, after in ((3, 32), (32, 64), (64, 128)):
        convolution = nn.Conv2d(before, after, 3, padding=1, bias=False)
        model.extend([convolution, nn.BatchNorm2d(after), nn.ReLU(), nn.MaxPool2d(2)])
    model.extend([nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(128, 10)])
    return model, (torch.randn(32, 3, 32, 32), torch.randint(10, [32]))


MODELS: dict[str, Callable[[], Problem]] = {"mlp": mlp, "small gpt": gpt, "small cnn": cnn}


def make(name: str) -> Problem:
    """The same in every process."""
    torch.manual_seed(0)
    return MODELS[name]()
