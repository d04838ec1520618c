"""An imported model keeps the names that its author gave."""

import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import pytest
import sampler  # noqa: F401
import torch
from torch.export import Dim

import oploom as ol
from tests.runtime.python.programs import assert_matches, export

COMMAND = Path(ol.__file__).parents[2] / "runtime/command/oploom-run"
Pair = namedtuple("Pair", "low high")


class Model(torch.nn.Module):
    def forward(self, X, extras, *, mask):
        return {"mul": X * extras["scale"], "range": Pair(X.amin(1), mask.flip(0)), "X": X}


ARGS, MASK = (torch.randn(3, 4), {"scale": torch.randn(4)}), torch.randn(6)
INTERFACE = """\
input X: float32[batch, 4]
input extras_scale: float32[4]
input mask: float32[None]
output mul
output range_low
output range_high
output X.1
"""


@pytest.fixture(scope="module")
def program():
    batch = Dim("batch", max=50)
    shapes = {"X": {0: batch}, "extras": {"scale": None}, "mask": {0: 2 * batch}}
    return torch.export.export(Model(), ARGS, {"mask": MASK}, dynamic_shapes=shapes)


@pytest.fixture(scope="module")
def module(program):
    return ol.runtime.from_torch(program)


def test_the_module_and_the_command_describe_the_interface(module, tmp_path):
    assert repr(module).replace("\n  ", "\n") == f"<Module\n{INTERFACE}>"
    module.save(tmp_path / "graph.yaml")
    command = [COMMAND, tmp_path / "graph.yaml", "--describe"]
    assert subprocess.check_output(command, text=True) == INTERFACE


def test_inputs_may_be_given_by_keyword(module):
    x, scale, wanted = ARGS[0], ARGS[1]["scale"], Model()(*ARGS, mask=MASK)
    assert_matches(module(mask=MASK, extras_scale=scale, X=x), wanted)
    assert_matches(module.session()(x, mask=MASK, extras_scale=scale), wanted)
    mistakes = {
        "'mask' is missing": {"extras_scale": scale},
        "'X' is given twice": {"X": x},
        r"no input 'scale'; the module has\ninput X": {"scale": scale},
        "'extras_scale' is missing": {},
    }
    for message, keywords in mistakes.items():
        with pytest.raises(TypeError, match=message):
            module(x, **keywords)
    with pytest.raises(TypeError, match="the inputs are: X, extras_scale, mask"):
        module(x)


def test_errors_name_the_dims(module):
    scale = ARGS[1]["scale"]
    with pytest.raises(ValueError, match=r"input X to have shape \[batch, 4\]"):
        module(torch.ones(3, 5), scale, MASK)
    with pytest.raises(ValueError, match=r"mask.shape\[0\] == 2\*batch"):
        module(torch.ones(2, 4), scale, MASK)
    with pytest.raises(ValueError, match=r"batch, which is X.shape\[0\], <= 50"):
        module(torch.ones(51, 4), scale, torch.ones(102))


def run_wheel_command(*arguments):
    code = f"from oploom import _run; _run.PROGRAM = {str(COMMAND)!r}; _run.main()"
    command = [sys.executable, "-c", code, *arguments]
    cwd = Path(ol.__file__).parents[1]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_the_command_imports_a_saved_program(tmp_path):
    model, x = torch.nn.Conv1d(2, 3, 2), torch.randn(1, 2, 5)
    torch.export.save(export(model, x), tmp_path / "my model.pt2")
    ol.save(x, tmp_path / "x.npy")
    files = [
        "-i",
        f"input={tmp_path}/x.npy",
        "-o",
        tmp_path / "y.npy",
        "--save",
        tmp_path / "m.yaml",
    ]
    done = run_wheel_command(tmp_path / "my model.pt2", *files)
    assert done.returncode == 0, done.stderr
    assert_matches((ol.load(tmp_path / "y.npy"),), model(x))
    assert_matches(ol.runtime.load(tmp_path / "m.yaml")(x), model(x))

    done = run_wheel_command(tmp_path / "absent.pt2")
    assert (done.returncode, "No such file" in done.stderr) == (1, True)


@torch.library.custom_op("elsewhere::keep_positive", mutates_args=())
def keep_positive(values: torch.Tensor) -> torch.Tensor:
    return values[values > 0]


@keep_positive.register_fake
def _(values):
    return values.new_empty(torch.library.get_ctx().new_dynamic_size())


def test_another_librarys_op_can_be_mapped_to_a_packs():
    x = torch.tensor([1.0, -2.0, 3.0])
    program = export(lambda x: keep_positive(x * 2) + 1, x)
    with pytest.raises(NotImplementedError, match=r"keep_positive.* in custom_ops"):
        ol.runtime.from_torch(program)

    def mapped_to(name):
        return ol.runtime.from_torch(program, custom_ops={"elsewhere::keep_positive": name})

    assert mapped_to("sampler::positives")(x)[0].tolist() == [3, 7]
    with pytest.raises(ValueError, match="no op 'absent::op'"):
        mapped_to("absent::op")
    with pytest.raises(NotImplementedError, match="Tensor does not fit"):
        mapped_to("mul.Tensor")
