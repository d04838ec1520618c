"""Five small inference models with seeded random weights, for the benchmarks and the tests."""

import itertools
import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

Example = tuple[nn.Module, tuple[Tensor, ...]]


class DeepWide(nn.Module):
    """A click model so small that its time is all overhead."""

    def __init__(self, width: int = 50) -> None:
        super().__init__()
        self.offset = nn.Parameter(torch.randn(1, width))
        self.gain = nn.Parameter(torch.randn(1, width))
        self.score = nn.Linear(1 + width, 1)

    def forward(self, ad: Tensor, user: Tensor, wide: Tensor) -> Tensor:
        normalised = torch.clamp((wide + self.offset) * self.gain, -10.0, 10.0)
        match = ad.bmm(user.transpose(1, 2)).flatten(1)
        return torch.sigmoid(self.score(torch.cat([match, normalised], dim=1)))


def _relu_stack(*widths: int) -> nn.Sequential:
    pairs = ((nn.Linear(*sizes), nn.ReLU()) for sizes in itertools.pairwise(widths))
    return nn.Sequential(*itertools.chain.from_iterable(pairs))


class Dlrm(nn.Module):
    """A recommender: pooled embeddings, their dot products in pairs, and two perceptrons."""

    rows: Tensor
    columns: Tensor

    def __init__(self, tables: int = 4, entries: int = 1000, width: int = 16) -> None:
        super().__init__()
        self.tables = nn.ModuleList(
            nn.EmbeddingBag(entries, width, mode="sum") for _ in range(tables)
        )
        self.encode = _relu_stack(13, 64, width)
        rows, columns = torch.tril_indices(tables + 1, tables + 1, offset=-1)
        self.register_buffer("rows", rows.clone())
        self.register_buffer("columns", columns.clone())
        self.decide = _relu_stack(width + len(rows), 64, 32).append(nn.Linear(32, 1))

    def forward(self, dense: Tensor, ids: Tensor, offsets: Tensor) -> Tensor:
        encoded = self.encode(dense)
        pooled = [table(ids[i], offsets[i]) for i, table in enumerate(self.tables)]
        features = torch.stack([encoded, *pooled], dim=1)
        products = features.bmm(features.transpose(1, 2))[:, self.rows, self.columns]
        return torch.sigmoid(self.decide(torch.cat([encoded, products], dim=1)))


def _split_heads(x: Tensor, head_width: int) -> Tensor:
    return x.view(x.shape[0], x.shape[1], -1, head_width).transpose(1, 2)


def _join_heads(x: Tensor) -> Tensor:
    batch, heads, length, head_width = x.shape
    return x.transpose(1, 2).reshape(batch, length, heads * head_width)


class Gpt2Block(nn.Module):
    """Layer norms, causal attention written out step by step, and the tanh form of GELU."""

    hidden: Tensor

    def __init__(self, width: int = 128, heads: int = 4, longest: int = 64) -> None:
        super().__init__()
        self.head_width = width // heads
        self.attention_norm = nn.LayerNorm(width)
        self.to_heads = nn.Linear(width, 3 * width)
        self.from_heads = nn.Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width)
        )
        self.register_buffer("hidden", torch.ones(longest, longest, dtype=torch.bool).triu(1))

    def forward(self, x: Tensor) -> Tensor:
        _, length, width = x.shape
        parts = self.to_heads(self.attention_norm(x)).split(width, dim=-1)
        query, key, value = (_split_heads(part, self.head_width) for part in parts)
        scores = query @ key.transpose(-2, -1) / math.sqrt(self.head_width)
        scores = scores.masked_fill(self.hidden[:length, :length], -math.inf)
        x = x + self.from_heads(_join_heads(scores.softmax(dim=-1) @ value))
        return torch.add(x, self.mlp(self.mlp_norm(x)))


def _rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = x.chunk(2, dim=-1)
    return x * cos + torch.cat([-second, first], dim=-1) * sin


class LlamaBlock(nn.Module):
    """RMS norms, rotary positions, grouped-query attention with no cache, and SwiGLU."""

    frequencies: Tensor

    def __init__(
        self, width: int = 128, heads: int = 4, key_heads: int = 2, mlp_width: int = 352
    ) -> None:
        super().__init__()
        self.head_width = width // heads
        self.attention_norm = nn.RMSNorm(width, eps=1e-5)
        self.to_query = nn.Linear(width, width, bias=False)
        self.to_key = nn.Linear(width, key_heads * self.head_width, bias=False)
        self.to_value = nn.Linear(width, key_heads * self.head_width, bias=False)
        self.from_heads = nn.Linear(width, width, bias=False)
        self.mlp_norm = nn.RMSNorm(width, eps=1e-5)
        self.gate = nn.Linear(width, mlp_width, bias=False)
        self.widen = nn.Linear(width, mlp_width, bias=False)
        self.narrow = nn.Linear(mlp_width, width, bias=False)
        exponents = torch.arange(0, self.head_width, 2) / self.head_width
        self.register_buffer("frequencies", 10000.0**-exponents)

    def forward(self, x: Tensor, positions: Tensor) -> Tensor:
        angles = positions.float().unsqueeze(1) * self.frequencies
        angles = torch.cat([angles, angles], dim=-1)
        cos, sin = angles.cos(), angles.sin()
        normed = self.attention_norm(x)
        query = _rotate(_split_heads(self.to_query(normed), self.head_width), cos, sin)
        key = _rotate(_split_heads(self.to_key(normed), self.head_width), cos, sin)
        value = _split_heads(self.to_value(normed), self.head_width)
        attended = functional.scaled_dot_product_attention(
            query, key, value, is_causal=True, enable_gqa=True
        )
        x = x + self.from_heads(_join_heads(attended))
        normed = self.mlp_norm(x)
        return torch.add(x, self.narrow(functional.silu(self.gate(normed)) * self.widen(normed)))


class Voxelise(nn.Module):
    """The occupied cells of a grid, with the mean and the count of the points in each."""

    def __init__(self, edge: float = 0.25) -> None:
        super().__init__()
        self.edge = edge

    def forward(self, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        cells = (points[:, :3] / self.edge).floor().long()
        occupied, cell_of, counts = torch.unique(
            cells, dim=0, return_inverse=True, return_counts=True
        )
        zeros = points.new_zeros(occupied.shape[0], points.shape[1])
        index = cell_of.unsqueeze(1).expand_as(points)
        return occupied, zeros.scatter_reduce(0, index, points, "mean", include_self=False), counts


def _seeded(
    model: Callable[[], nn.Module], inputs: Callable[[], tuple[Tensor, ...]]
) -> Callable[[], Example]:
    def make() -> Example:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            return model().eval().requires_grad_(False), inputs()

    return make


# Each gives the same module and inputs every time.
MODELS = {
    "deep_wide": _seeded(
        DeepWide, lambda: (torch.randn(1, 1, 32), torch.randn(1, 1, 32), torch.randn(1, 50))
    ),
    "dlrm": _seeded(
        Dlrm,
        lambda: (
            torch.randn(16, 13),
            torch.randint(1000, (4, 48)),
            torch.arange(0, 48, 3).repeat(4, 1),
        ),
    ),
    "gpt2_block": _seeded(Gpt2Block, lambda: (torch.randn(2, 32, 128),)),
    "llama_block": _seeded(LlamaBlock, lambda: (torch.randn(2, 32, 128), torch.arange(32))),
    "voxelise": _seeded(Voxelise, lambda: (torch.randn(4096, 4),)),
}
