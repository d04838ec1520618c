"""The readers and writers agree with NumPy and the safetensors package."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

from tests.runtime.files.command import identity_graph, refusal, run, write

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
SHAPES = [(), (0,), (5,), (2, 3), (2, 0, 3), (4, 1, 3, 2)]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("fortran", [False, True])
@pytest.mark.parametrize("byte_order", ["<", ">"])
def test_npy(version: tuple[int, int], fortran: bool, byte_order: str) -> None:
    random = np.random.default_rng(0)
    arrays = {}
    for i, (dtype, shape) in enumerate(itertools.product(DTYPES, SHAPES)):
        values = random.uniform(0, 120, shape)
        array = arrays[f"a{i}"] = np.array(values > 60 if dtype == "bool" else values, dtype)
        stored = array.astype(array.dtype.str.replace("<", byte_order), "F" if fortran else "C")
        with open(f"a{i}.npy", "wb") as file:
            np.lib.format.write_array(file, stored, version)
    graph = identity_graph(**{name: (str(a.dtype), a.shape) for name, a in arrays.items()})
    run(graph, *(f"-i{a}.npy" for a in arrays), *(f"-o{a}=out/{a}.npy" for a in arrays))
    for name, array in arrays.items():
        np.testing.assert_array_equal(np.load(f"out/{name}.npy"), array, strict=True)


@pytest.mark.parametrize(
    ("dtype", "named"),
    [("uint16", "<u2"), ("complex64", "<c8"), ("U3", "<U3"), ("O", "|O"), ("f4,i4", "records")],
)
def test_npy_of_another_dtype_is_refused(dtype: str, named: str) -> None:
    np.save("x.npy", np.zeros(2, dtype))
    assert named in refusal(identity_graph(x=("float32", [2])), "-i", "x.npy")


def test_safetensors() -> None:
    torch.manual_seed(0)
    cases = itertools.product([*DTYPES, "bfloat16"], SHAPES)
    inputs = {f"t{i}": case for i, case in enumerate(cases)}
    tensors = {
        name: (torch.rand(shape) * 120).to(getattr(torch, dtype))
        for name, (dtype, shape) in inputs.items()
    }
    safetensors.torch.save_file(tensors, "in.safetensors", metadata={"format": "pt"})
    run(identity_graph(**inputs), "-i", "in.safetensors", "-o", "out.safetensors")
    results = safetensors.torch.load_file("out.safetensors")
    torch.testing.assert_close(results, tensors, rtol=0, atol=0)


def test_weights_may_hold_unused_tensors_of_other_dtypes() -> None:
    tensors = {"w": torch.arange(3.0), "small": torch.zeros(3, dtype=torch.float8_e4m3fn)}
    safetensors.torch.save_file(tensors, "w.safetensors")
    text = "format: 1\nweights: w.safetensors\nconstants: [{name: w}]\noutputs: [w]\n"
    run(write("g.yaml", text), "-o", "w.npy")
    assert np.load("w.npy").tolist() == [0, 1, 2]
    assert "F8_E4M3" in refusal(write("g.yaml", text.replace("w}", "w, tensor: small}")))


def test_the_checksum_is_the_one_that_xxhsum_prints() -> None:
    header = b'{"w":{"dtype":"U8","shape":[1000000],"data_offsets":[0,1000000]}}'
    data = len(header).to_bytes(8, "little") + header + bytes(range(250)) * 4000
    Path("w.safetensors").write_bytes(data)
    text = "format: 1\nweights: w.safetensors\nconstants: [{name: w}]\noutputs: [w]\n"
    run(write("g.yaml", text + "checksum: xxh3:a63aea47f699279d\n"))
    assert "damaged" in refusal(write("g.yaml", text + "checksum: xxh3:0123456789abcdef\n"))
