"""grad, grad_and_value and vjp, beside torch.func."""

import collections
import threading

import numpy as np
import pytest
import torch
from torch.utils._pytree import tree_map_only

import oploom as ol

X = torch.tensor([[0.5, -1.25, 2.0], [1.5, 0.75, -0.25]], dtype=torch.float64)


def ours(tree):
    return tree_map_only(torch.Tensor, lambda x: ol.from_dlpack(x.clone()), tree)


def assert_same(got, wanted):
    torch.testing.assert_close(tree_map_only(ol.Tensor, torch.from_dlpack, got), wanted)


def write_a_slice(lib, x):
    y = x.exp().clone()
    y[:, 1:] = x[:, :2] ** 2
    return y


def write_through_a_view(lib, x):
    y = x * 2
    y.t()[0].mul_(3)
    return y


def write_under_a_view(lib, x):
    y = x + 1
    row = y[1]
    y.mul_(x.detach().clone())
    return row


def fill_a_constant(lib, x):
    y = lib.zeros(2, 3, dtype=lib.float64)
    y[0] = x[1].sin()
    y[1, x[0] > 0] = x[0, 2]
    y += x
    return y


def overwrite_with_a_constant(lib, x):
    y = x * x
    y[0].fill_(1)
    return y


def inside_no_grad(lib, x):
    with lib.no_grad():
        scale = x.exp()
    return scale * x


FUNCTIONS = {
    "detach": lambda lib, x: x.detach() * x,
    "integers": lambda lib, x: x[1, -1] * x[0],
    "slices": lambda lib, x: x[None, ..., ::2],
    "index tensors": lambda lib, x: x[lib.tensor([1, 1, 0]), lib.tensor([2, 2, 0])],
    "a mask": lambda lib, x: x[x > 0],
    "iteration": lambda lib, x: sum(row * i for i, row in enumerate(x, 1)),
    "views": lambda lib, x: x.T.reshape(6).expand(2, 6).unfold(1, 3, 2),
    "casts": lambda lib, x: x.float().double() * x.long(),
    "a branch": lambda lib, x: x.sin() if x.sum() > 0 else x.cos(),
    "several results": lambda lib, x: x.sort(1).values * x.split(1)[1],
    "the input itself": lambda lib, x: x,
    "a constant": lambda lib, x: lib.ones(2, dtype=lib.float64),
} | {
    function.__name__: function
    for function in (
        *(write_a_slice, write_through_a_view, write_under_a_view, fill_a_constant),
        *(overwrite_with_a_constant, inside_no_grad),
    )
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_first_and_second_gradients(name):
    def both(lib, x):
        first = lib.func.grad(lambda x: FUNCTIONS[name](lib, x).sin().sum())
        return first(x), lib.func.grad(lambda x: (first(x) * x).sum())(x)

    assert_same(both(ol, ours(X)), both(torch, X))


def test_a_third_derivative():
    third = ol.func.grad(ol.func.grad(ol.func.grad(lambda x: x**5)))
    assert third(ol.tensor(2.0)).item() == 60 * 2**2


def test_an_inner_gradient_does_not_confuse_its_variable_with_the_outer_one():
    def outer(x):
        return x * ol.func.grad(lambda y: x + y)(x)

    assert ol.func.grad(outer)(ol.tensor(3.0)).item() == 1


def test_one_tensor_as_two_arguments_has_two_gradients():
    x = ol.tensor(3.0)
    first, second = ol.func.grad(lambda a, b: a * a * b, argnums=(0, 1))(x, x)
    assert (first.item(), second.item()) == (18, 9)


def test_trees_keep_their_structure():
    pair = collections.namedtuple("pair", "left right")
    tree = {"layers": [pair(X, X[0]), (X.t(),)], "unused": X}

    def loss(tree, scale, *, power):
        (left, right), (last,) = tree["layers"]
        return ((left + right) @ last).pow(power).sum() * scale, {"note": left * 2}

    def run(lib, *args):
        return lib.func.grad_and_value(loss, argnums=(0, -1), has_aux=True)(*args, power=2)

    got = run(ol, *ours((tree, X[0, 0])))
    assert type(got[0][0]["layers"][0]) is pair
    assert_same(got, run(torch, tree, X[0, 0]))


def test_a_pullback_can_be_called_again_after_its_inputs_were_overwritten():
    x = ours(X)
    (product, _), pullback = ol.func.vjp(lambda x: (x * x, x.exp()), x)
    x.fill_(7)
    product.fill_(7)
    for scale in (1, 2):
        assert_same(pullback(ours((X * scale, X * 0 + 1))), (2 * X * X * scale + X.exp(),))


def test_a_write_to_a_value_that_the_gradient_needs_changes_nothing():
    def function(x):
        factors, y = ol.tensor([3.0, 4.0]), x.exp()
        total = (x * factors).sum() + y.sum()
        factors[1:] += 50
        y.mul_(0)
        return total

    assert ol.func.grad(function)(ol.zeros(2)).tolist() == [4, 5]


def test_an_out_argument_carries_the_gradient():
    def function(x):
        return ol.mul(x, x, out=ol.empty(2, 3, dtype=ol.float64)).sum()

    assert_same(ol.func.grad(function)(ours(X)), 2 * X)


def test_the_straight_through_op_has_the_value_of_one_tensor_and_the_gradient_of_another():
    def function(x):
        return (ol.ops._straight_through.default(x.round(), x) * 3).sum()

    gradient, value = ol.func.grad_and_value(function)(ours(X))
    assert_same((gradient, value), (torch.full_like(X, 3), 3 * X.round().sum()))


def test_indices_after_the_last_offset_get_no_gradient():
    def total(weight):
        indices, offsets = ol.tensor([0, 1, 1]), ol.tensor([0, 2])
        return ol.embedding_bag(weight, indices, offsets, include_last_offset=True)[0].sum()

    assert total(ol.ones(2, 1)).item() == 2
    assert ol.func.grad(total)(ol.ones(2, 1)).tolist() == [[1], [1]]


def test_threads_have_tapes_of_their_own():
    inside, results = threading.Barrier(2), {}

    def work(power):
        def function(x):
            inside.wait()
            return x**power

        results[power] = ol.func.grad(function)(ol.tensor(2.0)).item()

    threads = [threading.Thread(target=work, args=(power,)) for power in (2, 3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert results == {2: 4, 3: 12}


def test_an_exception_leaves_nothing_recording():
    leaked = []

    def failing(x):
        leaked.append(x * 2)
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        ol.func.grad(failing)(ol.ones(2))
    assert np.asarray(leaked[0]).tolist() == [2, 2]


def summed(function):
    return lambda: ol.func.grad(lambda x: function(x).sum())(ol.ones(2))


def through_a_module(x):
    graph = ol.runtime.Graph()
    graph.output(graph.call("neg", graph.input("x", ol.float32, [2])))
    return ol.runtime.Module(graph)(x)[0]


MISTAKES = [
    (lambda: ol.ones(1).backward(), "ol.func.grad|func.grad"),
    (lambda: ol.ones(1).requires_grad_(), "func.grad"),
    (lambda: ol.ones(1, requires_grad=True), "func.grad"),
    (lambda: ol.tensor([1.0], requires_grad=True), "func.grad"),
    (lambda: ol.func.grad(ol.exp)(ol.ones(2)), "one float"),
    (lambda: ol.func.grad(ol.sum)(ol.arange(2)), "int64"),
    (lambda: ol.func.grad(ol.sum)(X), "from_dlpack"),
    (lambda: ol.func.grad(ol.sum, argnums=1)(ol.ones(2)), "argnums"),
    (lambda: ol.func.grad(lambda x: (x.sum(), x))(ol.ones(2)), "has_aux"),
    (lambda: ol.func.vjp(ol.exp, ol.ones(2))[1](ol.ones(3)), "shape"),
    (summed(ol.unique), "unique.* has no "),
    (summed(lambda x: ol.tensor(x.numpy())), "detach"),
    (summed(lambda x: ol.from_dlpack(torch.from_dlpack(x))), "detach"),
    (summed(through_a_module), "with_gradients"),
]


@pytest.mark.parametrize(("mistake", "message"), MISTAKES)
def test_a_mistake_says_what_to_do(mistake, message):
    errors = (TypeError, ValueError, RuntimeError, BufferError, AttributeError)
    with pytest.raises(errors, match=message):
        mistake()


def test_cross_entropy_sums_a_narrower_target_in_the_dtype_of_the_logits():
    target = torch.tensor([[0.1, 0.2, 0.7], [0.3, 0.3, 0.4]])
    got = ol.func.grad(ol.nn.functional.cross_entropy)(ours(X), ours(target))
    wanted = torch.func.grad(torch.nn.functional.cross_entropy)(X, target.double())
    torch.testing.assert_close(torch.from_dlpack(got), wanted, rtol=1e-14, atol=1e-15)
