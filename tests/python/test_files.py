"""save and load, beside NumPy and the safetensors package."""

import pickle

import numpy as np
import pytest
import safetensors.torch
import torch

import oploom as ol


def test_a_dict_goes_both_ways(tmp_path):
    tensors = {"größe.0": torch.randn(2, 3).bfloat16().T, "flag": torch.tensor(True)}
    ol.save(tensors, tmp_path / "ours.safetensors")
    torch.testing.assert_close(safetensors.torch.load_file(tmp_path / "ours.safetensors"), tensors)
    dense = {name: each.contiguous() for name, each in tensors.items()}
    safetensors.torch.save_file(dense, tmp_path / "THEIRS.SAFETENSORS")
    loaded = ol.load(str(tmp_path / "THEIRS.SAFETENSORS"), map_location="cpu", weights_only=True)
    torch.testing.assert_close({k: torch.from_dlpack(v) for k, v in loaded.items()}, tensors)


def test_a_tensor_goes_both_ways(tmp_path):
    ol.save(ol.arange(6).view(2, 3).T, tmp_path / "x.npy")
    assert np.load(tmp_path / "x.npy").tolist() == [[0, 3], [1, 4], [2, 5]]
    np.save(tmp_path / "x.npy", np.asfortranarray([[1, 2], [3, 4]], ">i2"))
    assert ol.load(tmp_path / "x.npy").tolist() == [[1, 2], [3, 4]]


class Bomb:
    def __reduce__(self):
        return pytest.fail, ("it was unpickled",)


def test_nothing_is_unpickled(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([Bomb()]))
    for name in ("model.pt", "model.safetensors"):
        (tmp_path / name).write_bytes(pickle.dumps(Bomb()))
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=path.name):
            ol.load(path)


def test_a_refused_save_leaves_the_file_alone(tmp_path):
    path = tmp_path / "x.safetensors"
    ol.save({"x": ol.ones(1)}, path)
    for error, wrong in (
        (TypeError, {"x": [1]}),
        (TypeError, [ol.ones(1)]),
        (ValueError, ol.ones(1)),
    ):
        with pytest.raises(error):
            ol.save(wrong, path)
    assert ol.load(path)["x"].tolist() == [1]
    with pytest.raises(OSError, match="absent"):
        ol.load(tmp_path / "absent.npy")
