"""Registered ops under PyTorch's autograd."""

import pytest
import torch
from torch.autograd import forward_ad, gradcheck, gradgradcheck

import oploom as ol

NAMES = ["mul", "cumprod", "logsumexp", "sort", "cat", "index", "gelu", "softmax", "_unique2"]
NAMES += ["reflection_pad1d", "layer_norm", "linear"]
ops = ol.register_with_torch(NAMES, namespace="differentiating")
X = torch.arange(1.0, 7, dtype=torch.float64).reshape(2, 3).sin()
INDEX = torch.tensor([2, 0, 2])

FUNCTIONS = {
    "broadcast": lambda x: ops.mul(x, x[0]),
    "a number": lambda x: ops.mul(x, 3),
    "a string": lambda x: ops.gelu(x, approximate="tanh"),
    "in place": lambda x: ops.mul_(x.exp().clone(), x),
    "scan": lambda x: ops.cumprod(x, 1),
    "reduction": lambda x: ops.logsumexp(x, [1]),
    "two results": lambda x: ops.sort(x, -1)[0],
    "a list": lambda x: ops.cat([x, X, x * x]),
    "a list with None": lambda x: ops.index(x, [None, INDEX]),
    "a backward kernel": lambda x: ops.softmax(x, 1),
    "an absent tensor": lambda x: ops.layer_norm(x, [3], None, x[0]),
    "a traced composite": lambda x: ops.reflection_pad1d(x, [1, 2]),
    "a product": lambda x: ops.linear(x, x, x[:, 0]),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_gradcheck_passes(name):
    x = X.clone().requires_grad_()
    assert gradcheck(FUNCTIONS[name], [x])
    assert gradgradcheck(FUNCTIONS[name], [x])


def everything(x):
    return sum(function(x).sin().sum() for function in FUNCTIONS.values())


def eager_gradient(function):
    x = X.clone().requires_grad_()
    return torch.autograd.grad(function(x), x)[0]


def test_torch_func_nests():
    torch.testing.assert_close(torch.func.grad(everything)(X), eager_gradient(everything))
    second = torch.func.grad(lambda x: torch.func.grad(everything)(x).square().sum())(X)
    hessian = torch.autograd.functional.hessian(everything, X)
    torch.testing.assert_close(second, 2 * torch.tensordot(hessian, eager_gradient(everything), 2))


@pytest.mark.parametrize("dynamic", [False, True])
def test_it_compiles(dynamic):
    compiled = torch.compile(everything, fullgraph=True, dynamic=dynamic, backend="aot_eager")
    torch.testing.assert_close(eager_gradient(compiled), eager_gradient(everything))


@pytest.mark.parametrize(
    ("op", "args"),
    [
        (ops.mul.Tensor, (X.float(), X[0])),
        (ops.cumprod.default, (X.t(), 0)),
        (ops.linear.default, (X, X)),
        (ops.reflection_pad1d.default, (X, [1, 1])),
    ],
    ids=str,
)
def test_opcheck_passes(op, args):
    args = [each.clone().requires_grad_() if torch.is_tensor(each) else each for each in args]
    torch.library.opcheck(op, args)


def test_a_write_to_a_saved_tensor_is_an_error():
    x, factor = X.clone().requires_grad_(), X.clone()
    y = ops.mul(x, factor).sum()
    factor.zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward()


def test_an_op_with_no_rule_is_named():
    with pytest.raises(RuntimeError, match=r"_unique2.* has no "):
        eager_gradient(lambda x: ops._unique2(x)[0].sum())


def test_the_out_form_and_forward_mode_are_refused():
    with pytest.raises(RuntimeError, match="out"):
        ops.mul(X.clone().requires_grad_(), X, out=torch.empty_like(X))
    with forward_ad.dual_level(), pytest.raises(RuntimeError, match="forward"):
        ops.mul(forward_ad.make_dual(X, X), X)
