"""Random draws have the distributions that they name. The seed is fixed, and a count may be five
standard errors out."""

import math

import numpy as np
import pytest

import oploom as ol

COUNT = 40_000


@pytest.fixture(autouse=True)
def seeded():
    ol.manual_seed(7)


def assert_share(events, probability):
    error = math.sqrt(probability * (1 - probability) / events.numel())
    assert abs(events.double().mean().item() - probability) <= 5 * error


@pytest.mark.parametrize(
    "draw",
    [
        lambda: ol.normal(3, 2, size=(COUNT,)),
        lambda: ol.normal(ol.full([COUNT], 3.0), 2),
        lambda: ol.normal(3, ol.full([COUNT], 2.0)),
        lambda: ol.normal(ol.tensor([3.0]), ol.full([COUNT], 2.0)),
        lambda: ol.empty(2, COUNT // 2, dtype=ol.float64).T.normal_(3, std=2),
    ],
)
def test_normal(draw):
    values = draw()
    for deviations in (-2, 0, 1):
        assert_share(values < 3 + 2 * deviations, (1 + math.erf(deviations / 2**0.5)) / 2)


@pytest.mark.parametrize("dtype", [ol.float16, ol.float32])
def test_uniform(dtype):
    values = ol.empty(COUNT, dtype=dtype).uniform_(-1, 3)
    assert -1 <= values.min() <= values.max() < 3
    assert_share(values < 0, 0.25)


def test_bernoulli():
    chances = ol.tensor([0, 0.2, 1]).expand(COUNT, 3)
    for draws in (ol.bernoulli(chances), ol.empty(COUNT, 3, dtype=ol.int8).bernoulli_(chances[0])):
        for column, probability in zip(draws.T, (0, 0.2, 1), strict=True):
            assert_share(column, probability)
    assert_share(ol.empty(COUNT).bernoulli_(0.7), 0.7)


def test_randint_like():
    values = ol.randint_like(ol.empty(COUNT), 2, 6)
    assert (values.dtype, values.unique().tolist()) == (ol.float32, [2, 3, 4, 5])
    assert_share(ol.randint_like(values, 4) == 0, 0.25)


def test_multinomial():
    weights = ol.tensor([0, 1.0, 0, 3, 4, 0])
    draws = ol.multinomial(weights, COUNT, replacement=True)
    first, second = weights.expand(COUNT, 6).multinomial(2).T
    for category, weight in enumerate(weights.tolist()):
        assert_share(draws == category, weight / 8)
        assert_share(first == category, weight / 8)
    assert_share(second[first == 4] == 1, 1 / 4)
    assert (first != second).all()


def test_dropout_scales_what_it_keeps():
    x = ol.ones(COUNT)
    gradient, total = ol.func.grad_and_value(lambda x: ol.nn.functional.dropout(x, 0.75).sum())(x)
    assert (gradient.unique().tolist(), total) == ([0, 4], gradient.sum())
    assert_share(gradient == 0, 0.75)
    assert_share(ol.nn.functional.dropout(x, 0.75, True, True) == 0, 0.75)
    assert_share(x == 0, 0.75)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: ol.normal(0, -1, [2]),
        lambda: ol.normal(0, ol.tensor([1, np.nan])),
        lambda: ol.ones(2).uniform_(1, 0),
        lambda: ol.bernoulli(ol.tensor([1.5])),
        lambda: ol.multinomial(ol.tensor([1, -0.5]), 1),
        lambda: ol.multinomial(ol.zeros(2), 1),
        lambda: ol.multinomial(ol.tensor([1, np.inf]), 1),
        lambda: ol.multinomial(ol.ones(2), 3),
    ],
)
def test_a_distribution_that_does_not_exist_is_refused(mistake):
    with pytest.raises(ValueError, match=r"expected|cannot draw"):
        mistake()
