"""Points at which the textbook formula gives NaN or nonsense. The slopes are worked out by hand."""

from math import inf, nan

import numpy as np
import pytest

import oploom as ol

TINY = 2.0**-90
ALTERNATE = ol.tensor([True, False, True])
REPEATS = ol.tensor([1, 1, 0, 1])
POWERS = ol.tensor([1.0, 2.0, 4.0, 8.0])

CASES = {
    "a zero in cumprod": (lambda x: x.cumprod(0), [2, 0, 3, 4], [1, 2 + 6 + 24, 0, 0]),
    "two zeros in cumprod": (lambda x: x.cumprod(0), [0, 5, 0, 2], [6, 0, 0, 0]),
    "a product of one zero": (lambda x: x.prod(0), [0], [1]),
    "a zero in a product": (ol.prod, [2, 0, 3], [0, 6, 0]),
    "a product that underflows": (ol.prod, [TINY, TINY], [TINY, TINY]),
    "a scan of nothing": (lambda x: x.cumprod(1) + x.cumsum(1), [[], []], [[], []]),
    "zero to the power 0": (lambda x: x**0, [0], [0]),
    "zero to the power 1": (lambda x: x**1, [0], [1]),
    "zero to tensor powers": (lambda x: x ** ol.arange(3.0), [0, 0, 0], [0, 1, 0]),
    "powers of zero": (lambda x: ol.zeros(1) ** x, [2], [0]),
    "a squared norm at zero": (lambda x: ol.linalg.vector_norm(x) ** 2, [0, 0], [0, 0]),
    "a squared deviation of equals": (lambda x: x.std() ** 2, [7, 7], [0, 0]),
    "ties of amax": (lambda x: x.amax(0), [5, 2, 5], [0.5, 0, 0.5]),
    "ties of max": (ol.max, [5, 2, 5], [0.5, 0, 0.5]),
    "ties of max along a dim": (lambda x: x.max(0).values, [5, 2, 5], [1, 0, 0]),
    "ties of maximum": (lambda x: ol.maximum(x[0], x[1]), [5, 5], [0.5, 0.5]),
    "bounds that broadcast": (lambda x: POWERS.clamp(x[0], x[1]), [3, 5], [2, 1]),
    "NaN in the other branch": (lambda x: x.where(ALTERNATE, 0), [1, nan, inf], [1, 0, 1]),
    "a guarded root": (lambda x: x.where(x > 0, 0).sqrt(), [-9, 16], [0, 0.125]),
    "a root that is not taken": (lambda x: x.sqrt().where(x > 0, 0), [-9, 0, 16], [0, 0, 0.125]),
    "minus infinity first": (lambda x: x.logcumsumexp(0)[2], [-inf, 3, 3], [0, 0.5, 0.5]),
    "softplus far out": (ol.softplus, [200, -200], [1, 0]),
    "softplus under a high threshold": (lambda x: ol.softplus(x, 1, 200), [92, 150], [1, 1]),
    "sigmoid far out": (ol.sigmoid, [300, -300], [0, 0]),
    "log_softmax far out": (lambda x: x.log_softmax(0)[0], [-500, 500], [1, -1]),
    "a mean over an empty list": (lambda x: ol.ops.mean.dim(x, []), [1, 2], [0.5, 0.5]),
    "a broadcast batch": (lambda x: x @ ol.ones(3, 2, 5), [[[1, 2]]], [[[15, 15]]]),
    "a repeated index": (lambda x: x[REPEATS] * POWERS, [1, 1], [4, 11]),
    "a repeated gather": (lambda x: x.gather(0, REPEATS) * POWERS, [1, 1], [4, 11]),
    "a repeated selection": (lambda x: x.index_select(0, REPEATS) * POWERS, [1, 1], [4, 11]),
    "a source longer than its index": (
        lambda x: ol.zeros(4).scatter_add(0, REPEATS[1:3], x) * POWERS,
        [1, 1, 1],
        [2, 1, 0],
    ),
    "a convolution of no images": (lambda x: ol.conv1d(ol.ones(0, 1, 4), x), [[[3]]], [[[0]]]),
}


@pytest.mark.parametrize("name", CASES)
def test_slopes(name):
    function, point, slopes = CASES[name]
    got = ol.func.grad(lambda x: function(x).sum())(ol.tensor(point, dtype=ol.float32))
    np.testing.assert_allclose(got.numpy(), np.array(slopes, "f4"), 1e-6, 1e-38, strict=True)
