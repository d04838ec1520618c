"""Layouts that take another way through a kernel only when they are large, against PyTorch."""

import pytest
import torch

import oploom as ol


def whole_numbers(*shape):
    """Their sums and products are exact in any order."""
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randint(-8, 9, shape, generator=generator).float()


def assert_same(result, expected):
    assert torch.equal(torch.from_dlpack(result), expected)


@pytest.mark.parametrize("width", [1, 3, 4])
def test_copies_with_tiny_inner_loops(width):
    planes = whole_numbers(2, 8, 5003, 2 * width)[..., ::2]
    assert_same(ol.pixel_shuffle(planes, 2), torch.pixel_shuffle(planes, 2))
    assert_same(ol.tile(planes, (2, 3)), planes.tile(2, 3))
    assert_same(
        ol.add(planes[..., None], planes[:1, :, :, None]),
        planes[..., None] + planes[:1, :, :, None],
    )


@pytest.mark.parametrize("rows", [70_001, 300_001])
@pytest.mark.parametrize("reduce", ["sum", "amax"])
def test_a_scatter_down_a_few_long_columns(rows, reduce):
    base, values = whole_numbers(rows, 5), whole_numbers(rows - 1, 5)
    index = torch.randint(rows, values.shape, generator=torch.Generator().manual_seed(0))
    expected = base.scatter_reduce(0, index, values, reduce)
    assert_same(ol.scatter_reduce(base, 0, index, values, reduce), expected)


@pytest.mark.parametrize("in_place", [False, True])
def test_slices_of_transposed_matrices_are_written_in_order(in_place):
    base, source = whole_numbers(37, 50).T, whole_numbers(37, 120).T
    index = torch.arange(120) * 7 % 40
    copied = base.clone()
    for row, values in zip(index, source, strict=True):
        copied[row] = values
    expected = {"index_copy": copied, "index_add": base.index_add(0, index, source)}
    for name, wanted in expected.items():
        method = getattr(ol.from_dlpack(base.clone()), name + "_" * in_place)
        assert_same(method(0, index, source), wanted)
    assert_same(ol.index_select(base, 0, index), base[index])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.int16])
@pytest.mark.parametrize("depth", [3, 8, 9, 301])
def test_products_with_a_matrix_that_is_packed_by_copies(dtype, depth):
    a = whole_numbers(41, depth).to(dtype)
    gapped = whole_numbers(depth, 2 * 1013).to(dtype)[:, ::2]
    for b in (gapped, gapped.T.contiguous().T):
        assert_same(ol.mm(a, b), a @ b)
        assert_same(ol.mv(b.T, a[0]), b.T @ a[0])
