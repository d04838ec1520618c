"""The properties that a pack's ops must have. Each function's name is that of its test."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import oploom as ol
from oploom.testing._comparison import expect_close, expect_layout, expect_same
from oploom.testing._entry import Entry, map_tensors, tensor_of
from oploom.testing._gradients import gradient_checks_for
from oploom.testing._reference import reference_results
from oploom.testing._samples import grown, samples, with_gaps

T = TypeVar("T")

_LEVELS = ("baseline", "avx2", "avx512")
_INTEGERS = (ol.uint8, ol.int8, ol.int16, ol.int32, ol.int64)
_DTYPES = (ol.bool, *_INTEGERS, ol.float16, ol.bfloat16, ol.float32, ol.float64)


def checks_for(entry: Entry) -> Sequence[Callable[[Entry], None]]:
    on_cuda = "CUDA" in entry.backends and ol._C.pack_has_cuda(entry.namespace)
    compared = {
        matches_ref: bool(entry.ref),
        out_form: "out" in entry.variants,
        in_place_form: "inplace" in entry.variants,
        layouts: True,
        simd_levels: entry.has_functor,
        threads: entry.kind != "view",
        cuda: on_cuda and ol.cuda.is_available(),
    }
    checks = [examples, inputs_unchanged, *([other_dtypes] if entry.has_functor else [])]
    checks += [check for check, applies in compared.items() if applies and entry.is_repeatable]
    return checks + gradient_checks_for(entry)


@contextmanager
def _restoring(get: Callable[[], T], set_: Callable[[T], None]) -> Iterator[None]:
    before = get()
    try:
        yield
    finally:
        set_(before)


def examples(entry: Entry) -> None:
    for number, example in enumerate(entry.examples, 1):
        arguments, what = entry.arguments_of(example), f"example {number}"
        results = entry.call(arguments)
        expect_layout(
            results, [(each["dtype"], each["shape"]) for each in example["results"]], what
        )
        if entry.is_repeatable:
            expect_close(entry, results, [*map(tensor_of, example["results"])], arguments, what)


def matches_ref(entry: Entry) -> None:
    for arguments in samples(entry):
        results = entry.call(arguments)
        expected = reference_results(entry, arguments, results)
        expect_close(entry, results, expected, arguments, f"ref: {entry.ref}")


def inputs_unchanged(entry: Entry) -> None:
    for arguments in samples(entry):
        given: list[ol.Tensor] = []
        map_tensors(arguments, given.append)
        before = [tensor.clone() for tensor in given]
        entry.call(arguments)
        expect_same(given, before, arguments, "the inputs after the call")


def other_dtypes(entry: Entry) -> None:
    """A dtype that the entry does not list is refused, unless an argument promotes it."""
    arguments = entry.arguments_of(entry.examples[0])
    numbers = [arguments[param["name"]] for param in entry.params if param["role"]]
    for dtype in _DTYPES:
        is_promoted = not dtype.is_floating_point and any(type(x) in (int, float) for x in numbers)
        if dtype.name in entry.dtypes or is_promoted or arguments.get("dtype") is not None:
            continue
        try:
            entry.call(grown(entry, arguments, dtype, 2, 3))
        except TypeError:
            continue
        raise AssertionError(f"{dtype.name} is not among the dtypes, but was not refused")


def out_form(entry: Entry) -> None:
    for arguments in samples(entry):
        expected = entry.call(arguments)
        count = len(expected) - len(entry.written_tensors(arguments))
        empty = [ol.zeros([0], dtype=each.dtype) for each in expected[:count]]
        strided = [with_gaps(ol.zeros(each.shape, dtype=each.dtype)) for each in expected[:count]]
        for outs, what in ((empty, "an empty out"), (strided, "a strided out")):
            results = entry.call(arguments, out=outs[0] if len(outs) == 1 else tuple(outs))
            expect_close(entry, outs + results[count:], expected, arguments, what)


def in_place_form(entry: Entry) -> None:
    for arguments in samples(entry):
        expected, target = entry.call(arguments), arguments["self"].clone()
        if (target.dtype, target.shape) == (expected[0].dtype, expected[0].shape):
            returned = entry.call_as(entry.inplace_name, arguments | {"self": target})
            expect_same([target, *returned], [expected[0], *expected], arguments, "in place")


def layouts(entry: Entry) -> None:
    for arguments in samples(entry):
        try:
            results = entry.call(map_tensors(arguments, with_gaps))
        except ValueError:
            if entry.kind == "view":  # Not every layout has every view.
                continue
            raise
        expect_close(entry, results, entry.call(arguments), arguments, "strided inputs")


def simd_levels(entry: Entry) -> None:
    with _restoring(ol.simd_level, ol.set_simd_level):
        for arguments in samples(entry):
            ol.set_simd_level("baseline")
            expected = entry.call(arguments)
            for level in _LEVELS[1 : _LEVELS.index(ol.best_simd_level()) + 1]:
                ol.set_simd_level(level)
                expect_close(entry, entry.call(arguments), expected, arguments, f"level {level}")


def threads(entry: Entry) -> None:
    tried = list(samples(entry))
    if entry.has_functor:
        dtype = next(value.dtype for value in tried[-1].values() if isinstance(value, ol.Tensor))
        tried = [grown(entry, tried[-1], dtype, 3, 45_001)]
    with _restoring(ol.get_num_threads, ol.set_num_threads):
        for arguments in tried:
            ol.set_num_threads(1)
            expected = entry.call(arguments)
            ol.set_num_threads(3)
            expect_same(entry.call(arguments), expected, arguments, "3 threads against 1")


def cuda(entry: Entry) -> None:
    for arguments in samples(entry):
        moved = map_tensors(arguments, lambda tensor: tensor.cuda())
        moved |= {param["name"]: "cuda" for param in entry.params if param["type"] == "Device"}
        results = [tensor.cpu() for tensor in entry.call(moved)]
        expect_close(entry, results, entry.call(arguments), arguments, "cuda against the CPU")
