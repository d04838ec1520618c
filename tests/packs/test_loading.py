"""What load_pack() refuses, and why."""

import os
import subprocess
from pathlib import Path

import pytest
import sampler

import oploom as ol
from tests.python.fresh_interpreter import run_fresh

LIBRARY = Path(sampler.LIBRARY_PATH).read_bytes()


def assert_refused(path, error, reason):
    before = dir(ol.ops)
    with pytest.raises(error, match=reason) as raised:
        ol.load_pack(path)
    assert str(raised.value).startswith(str(path))
    assert dir(ol.ops) == before


def test_a_second_pack_with_the_namespace(tmp_path):
    (tmp_path / "copy.so").write_bytes(LIBRARY)
    assert_refused(tmp_path / "copy.so", ValueError, "another pack already has the namespace")
    assert sampler.countdown(2).tolist() == [2, 1]


def test_a_pack_for_another_version(tmp_path):
    ours = ol.__version__.encode()
    theirs = b"9" * len(ours)
    (tmp_path / "other.so").write_bytes(LIBRARY.replace(ours + b"\0", theirs + b"\0"))
    reason = f"built for oploom {theirs.decode()}, but this is oploom {ol.__version__}"
    assert_refused(tmp_path / "other.so", ValueError, reason)


@pytest.mark.parametrize("length", [4, 63, 4096, len(LIBRARY) // 2, len(LIBRARY) - 1])
def test_a_library_that_is_cut_short(tmp_path, length):
    (tmp_path / "short.so").write_bytes(LIBRARY[:length])
    assert_refused(tmp_path / "short.so", ValueError, "cut short")


def test_another_library_is_not_even_initialised(tmp_path):
    (tmp_path / "a.cc").write_text("[[gnu::constructor]] void start() { __builtin_trap(); }")
    subprocess.run(["c++", "-shared", "-fPIC", "a.cc", "-o", "a.so"], cwd=tmp_path, check=True)
    assert_refused(tmp_path / "a.so", ValueError, "not an op pack")


def test_what_is_no_library(tmp_path):
    (tmp_path / "empty").touch()
    os.mkfifo(tmp_path / "pipe")
    assert_refused(tmp_path / "empty", ValueError, "not a shared library")
    assert_refused(tmp_path / "absent", OSError, "No such file")
    assert_refused(tmp_path / "pipe", OSError, "seek")
    assert_refused(tmp_path, OSError, "directory")


def test_a_stripped_pack_loads_by_a_bare_name(tmp_path, monkeypatch):
    subprocess.run(["strip", "-o", tmp_path / "small.so", sampler.LIBRARY_PATH], check=True)
    monkeypatch.chdir(tmp_path)
    code = "import oploom as ol; print(ol.load_pack('small.so').countdown(2))"
    assert run_fresh(code) == "tensor([2, 1])"
