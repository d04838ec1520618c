"""rand, randint and randperm, whose numbers are not PyTorch's, against Philox written out here.

Every device is held to the same numbers. The seeds are fixed, and counts get five standard errors.
"""

import math
from collections import Counter

import pytest

import oploom as ol

SEED = 0x1234_5678_9ABC
COUNT = 601
WORD = 2**32


def philox(counter, key):
    """Philox4x32-10, with the words of the counter, the key and the result lowest first."""
    a, b, c, d = (counter // WORD**i % WORD for i in range(4))
    key1, key0 = divmod(key, WORD)
    for _ in range(10):
        left, right = 0xD2511F53 * a, 0xCD9E8D57 * c
        a, b, c, d = right >> 32 ^ b ^ key0, right % WORD, left >> 32 ^ d ^ key1, left % WORD
        key0, key1 = (key0 + 0x9E3779B9) % WORD, (key1 + 0xBB67AE85) % WORD
    return a + b * WORD + c * WORD**2 + d * WORD**3


def stream(bits):
    """The first COUNT words of that width in the first call after seeding."""
    per_block = 128 // bits
    return [
        philox(i // per_block, SEED) >> i % per_block * bits & 2**bits - 1 for i in range(COUNT)
    ]


def assert_even(outcomes, kinds):
    counts = Counter(outcomes)
    mean = sum(counts.values()) / kinds
    assert len(counts) == kinds
    assert all(abs(count - mean) < 5 * math.sqrt(mean) for count in counts.values())


@pytest.fixture(autouse=True)
def seeded():
    ol.manual_seed(SEED)


def test_the_reference_gives_the_published_block():
    assert philox(0, 0) == 0x9B00DBD8_BC57AC4C_E169C58D_6627E8D5


@pytest.mark.parametrize(
    ("dtype", "bits", "digits"),
    [(ol.bfloat16, 32, 8), (ol.float16, 32, 11), (ol.float32, 32, 24), (ol.float64, 64, 53)],
)
def test_uniforms_are_the_top_bits_of_the_stream(dtype, bits, digits, device):
    wanted = [(word >> bits - digits) / 2**digits for word in stream(bits)]
    assert ol.rand(COUNT, dtype=dtype, device=device).tolist() == wanted


@pytest.mark.parametrize(
    ("low", "high"),
    [(7, 8), (-3, 10), (0, WORD - 1), (0, WORD), (-5, 3 * 2**61), (-(2**63), 2**63 - 1)],
)
def test_integers_scale_the_stream(low, high, device):
    bits = 64 if high - low < WORD else 128
    wanted = [low + (word * (high - low) >> bits) for word in stream(bits)]
    assert ol.randint(low, high, [COUNT], device=device).tolist() == wanted


@pytest.mark.parametrize("third", [1, 2**30, 2**62])
def test_integers_have_no_bias_in_their_high_or_low_digits(third, device):
    low = -(2**63)
    offsets = [n - low for n in ol.randint(low, low + 3 * third, [30_000], device=device).tolist()]
    assert_even([n // third for n in offsets], 3)
    assert_even([n % 3 for n in offsets], 3)


@pytest.mark.parametrize(
    ("dtype", "low", "high", "held"),
    [
        (ol.bfloat16, 257, 264, {258, 260, 262}),
        (ol.float16, -2055, -2048, {-2054, -2052, -2050}),
        (ol.float32, 2**24 - 1, 2**24 + 4, {2**24 - 1, 2**24, 2**24 + 2}),
        (ol.uint8, 254, 256, {254, 255}),
        (ol.bool, 0, 2, {False, True}),
    ],
)
def test_integers_stay_in_range_in_any_dtype(dtype, low, high, held, device):
    assert set(ol.randint(low, high, [COUNT], dtype=dtype, device=device).tolist()) == held


@pytest.mark.parametrize("dtype", [ol.int64, ol.int16, ol.float16])
def test_a_permutation_is_a_shuffle_by_the_stream(dtype, device):
    wanted = list(range(COUNT))
    for step, word in enumerate(stream(64)):
        target = word * (step + 1) >> 64
        wanted[step], wanted[target] = wanted[target], wanted[step]
    assert ol.randperm(COUNT, dtype=dtype, device=device).tolist() == wanted


def test_every_order_is_as_likely(device):
    assert_even([tuple(ol.randperm(3, device=device).tolist()) for _ in range(1200)], 6)
