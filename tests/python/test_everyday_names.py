"""Each expression gives PyTorch's result, and its gradient, with `oploom` in place of `torch`.

The parity tests compare the ops. These are the ways in which Python code spells them.
"""

import warnings

import numpy as np
import pytest
import torch
from torch.utils._pytree import tree_leaves

import oploom as ol
from tests.parity.schema import OPS

X = torch.arange(1.0, 13, dtype=torch.float64).reshape(3, 4).sin()
EXPRESSIONS = """
    torch.as_tensor(x); torch.as_tensor([1, 2], dtype=torch.float64); torch.is_tensor(x)
    torch.is_tensor([1]); x.new_tensor([1, 2]); torch.zeros(2, requires_grad=False)
    torch.concat([x, x], dim=1); torch.concatenate((x, x), axis=1); torch.hstack((x, x))
    torch.vstack([x, x[0]]); torch.movedim(x, 0, -1); x[None].movedim((0, 1), (2, 0)); x.tile(2)
    x.tile((2, 1, 1)); torch.meshgrid(x[0], x[:, 1], indexing='xy'); torch.meshgrid([x[0], x[1]])
    torch.broadcast_to(x, (2, 3, 4)); torch.broadcast_tensors(x, x[0], x[:, :1])
    torch.atleast_1d(x[0, 0]); torch.atleast_2d(x[0], x); torch.atleast_2d((x[0], x[0, 0]))
    torch.take_along_dim(x, x.argsort(1), dim=1); x.diag(1); torch.diag(x[0]); x.diag_embed()
    x.trace(); x.clip(0); torch.clip(x, max=x[0] / 2); x.clone().clip_(-0.5, 0.5); x.equal(x)
    torch.equal(x, x.T); torch.allclose(x, x + 1e-3, atol=1e-2); x.isclose(x.round(), atol=0.1)
    x.norm(); x.norm(dim=1, keepdim=True); torch.norm(x, p=1, dim=(0, 1)); x.norm('fro')
    torch.norm(x, torch.inf); torch.linalg.norm(x, 1); torch.linalg.norm(x, dim=-1); x.median()
    x.median(1).values; torch.kthvalue(x, 2, dim=0).indices; x.quantile(0.3)
    torch.quantile(x, x.new_tensor([0.1, 0.8]), dim=1, keepdim=True); x.diff(dim=0)
    torch.diff(x, 2, prepend=x[:, :1]); torch.histc(x.detach(), bins=4, min=-1, max=1)
    torch.bucketize(x, x[0].sort().values); torch.bucketize(0.5, x[0].sort().values, right=True)
    torch.argwhere(x > 0); torch.outer(x[0], x[1]); torch.einsum('ij,kj', x, x)
    torch.einsum('ij,j->i', [x, x[0]]); torch.tensordot(x, x); torch.tensordot(x, x.T, dims=1)
    torch.tensordot(x, x, dims=([0], [0])); x.mv(x[0]); torch.cross(x, x.flip(1), dim=0)
    torch.baddbmm(x[0, 0], x[None], x.T[None], beta=2, alpha=3); torch.cdist(x, x * 2)
    torch.linalg.cross(x.T, x.T.exp()); x.mT; x.detach() * x; x.float().type_as(x)
    x.view_as(x.flatten()); x.T.reshape_as(x); x[0].expand_as(x); x.unflatten(1, (2, -1))
    x.unfold(1, 2, 1); x.new_zeros(2, 3); x.new_ones((2,), dtype=torch.int32); x.new_full((2,), 3)
    x.new_empty(2, 0); x.clone().zero_(); x.clone().fill_diagonal_(7); x.clamp_min(0)
    x.masked_scatter(x > 0, x.exp()); x.clone().index_copy_(0, torch.tensor([2]), x[:1])
    x.clone().index_fill_(1, torch.tensor([0, 3]), -1); x.clamp_max(x[1] / 2)

    x.split([1, 3], dim=1); x.split(2); torch.where(x > 0); torch.where(x > 0, 1, 0.5)
    torch.round(x, decimals=2); torch.eye(2, 3); torch.max(x, x[0] / 2); x.min(x[1] / 2)
    x.var(False); x.var(1, False, True); x.std(unbiased=False); x.std(0, correction=0)
    torch.var_mean(x, 1, False); x.count_nonzero(); x.count_nonzero(dim=1); torch.isin(x.round(), 1)
    torch.isin(1, x.round()); x.masked_fill(x > 0, x[0, 0]); x.clone().fill_(x[1, 1])
    x.lerp(x.exp(), x * x); x.detach().view(torch.int32); x.narrow(1, torch.tensor(1), 2)
    torch.rsub(x, x[0]); torch.fmod(x, 2); torch.bitwise_and(6, torch.arange(4))
    x.nonzero(as_tuple=True); torch.linspace(torch.tensor(0.0), torch.tensor(1.0), 3)

    F.relu(x); F.relu(y := x.clone(), inplace=True) + y; F.leaky_relu(y := x.clone(), 0.5, True) + y
    F.gelu(x, approximate='tanh'); F.silu(input=x); F.softplus(x, beta=2); F.hardswish(x * 4)
    F.hardsigmoid(x); F.mish(x, inplace=False); F.glu(x); F.prelu(x, x[0]); F.logsigmoid(x)
    F.softmax(x, dim=-1); F.log_softmax(x, 0); F.linear(x, x, x[:, 0]); F.dropout(x, training=False)
    F.dropout(x, 0.5, False); F.dropout(x, 1.0); F.embedding(labels, x, padding_idx=-1)
    F.scaled_dot_product_attention(image, image, image, is_causal=True); F.layer_norm(x, (4,), x[0])
    F.rms_norm(x, [4], eps=1e-3); F.batch_norm(x, None, None, x[0], x[1], training=True)
    F.batch_norm(x, x[0].detach(), x[1].detach().exp()); F.group_norm(x[None], 3)
    F.instance_norm(image); F.conv1d(x, x[None, :, :2], padding='same')
    F.conv2d(image, image, None, 2, 1); F.conv3d(image[None], image[None], padding=(0, 1, 1))
    F.conv_transpose1d(x, x[:, None], stride=2)
    F.conv_transpose2d(image, image, output_padding=1, stride=2); F.max_pool1d(x, 2, stride=None)
    F.max_pool2d(image, 2, ceil_mode=True); F.max_pool2d(image, 2, return_indices=True)
    F.max_pool2d(image, 2, 1, 0, 1, True); F.max_pool2d(image, 2, 1, 0, 1, False, True)
    F.avg_pool1d(x, 3, 1, 1); F.avg_pool2d(image, kernel_size=(1, 2))
    F.adaptive_avg_pool2d(image, 2); F.interpolate(image, scale_factor=2)
    F.interpolate(image, scale_factor=(1.5, 2), mode='bicubic')
    F.interpolate(image, size=5, mode='bilinear', align_corners=True); F.unfold(image, 2, padding=1)
    F.grid_sample(image, x.view(1, 2, 3, 2), align_corners=False)
    F.pixel_shuffle(x.view(4, 1, 3), 2); F.fold(x.T, output_size=(2, 4), kernel_size=2)
    F.pad(x, (1, 2), value=3); F.pad(image, (1, 1, 0, 2), mode='reflect'); F.normalize(x)
    F.normalize(x, p=1, dim=0); F.one_hot(labels); F.one_hot(labels, num_classes=5)
    F.cosine_similarity(x, x[:1].exp()); F.cross_entropy(x, labels, label_smoothing=0.1)
    F.nll_loss(x, labels, reduction='none'); F.mse_loss(x, x.exp())
    F.l1_loss(x, x * x, reduction='sum'); F.smooth_l1_loss(x, -x, beta=0.5)
    F.kl_div(x, x.exp(), reduction='batchmean'); F.binary_cross_entropy_with_logits(x, x.sigmoid())
"""


def evaluate(expression, library, x):
    names = {"torch": library, "F": library.nn.functional, "x": x, "image": x[None, None]}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # PyTorch's, of defaults that it may change.
        return eval(expression, names | {"labels": library.tensor([2, 0, 1])})


def in_torch(result):
    if isinstance(result, tuple):
        return tuple(map(in_torch, result))
    return torch.from_dlpack(result) if isinstance(result, ol.Tensor) else result


@pytest.mark.parametrize(
    "expression",
    [each.strip() for each in EXPRESSIONS.replace("\n", ";").split(";") if each.strip()],
)
def test_expression(expression):
    def total(library, x):
        results = filter(library.is_tensor, tree_leaves(evaluate(expression, library, x)))
        return sum((each.sin().sum() for each in results if each.is_floating_point()), x.sum())

    ours, wanted = ol.from_dlpack(X), evaluate(expression, torch, X)
    got = in_torch(evaluate(expression, ol, ours))
    assert isinstance(got, tuple) if isinstance(wanted, tuple) else type(got) is type(wanted)
    torch.testing.assert_close(got, wanted)
    gradient = ol.func.grad(lambda x: total(ol, x))(ours)
    x = X.clone().requires_grad_()
    torch.testing.assert_close(in_torch(gradient), torch.autograd.grad(total(torch, x), x)[0])


def test_views_share_memory():
    x, array = ol.zeros(2, 3), np.zeros(3, np.float32)
    views = [x.mT, x.movedim(0, 1), x.view_as(x), x.unflatten(1, (3, 1)), x.view(ol.int32)]
    assert {each.data_ptr() for each in [*views, ol.as_tensor(x)]} == {x.data_ptr()}
    for shared in (ol.as_tensor(array), ol.from_numpy(array)):
        shared += 1
    ol.as_tensor(array, ol.float64).add_(1)
    assert array.tolist() == [2, 2, 2]
    with pytest.raises(TypeError, match="expected a NumPy array"):
        ol.from_numpy([1])


def test_an_embedding_with_max_norm_changes_its_weight():
    ours, theirs = ol.from_dlpack(X.clone()), X.clone()
    for library, weight in ((ol, ours), (torch, theirs)):
        library.nn.functional.embedding(library.tensor([2, 2, 0]), weight, max_norm=1)
    torch.testing.assert_close(in_torch(ours), theirs)


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float32", "float64", "uint8", "int64"])
def test_limits(name):
    kind = "finfo" if "float" in name else "iinfo"
    ours, theirs = (getattr(each, kind)(getattr(each, name)) for each in (ol, torch))
    fields = [each for each in dir(theirs) if not each.startswith("_")]
    assert vars(ours) == {each: getattr(theirs, each) for each in fields}
    with pytest.raises(TypeError, match=f"see {kind}"):
        (ol.iinfo if kind == "finfo" else ol.finfo)(getattr(ol, name))


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (ol, "svd"),
        (ol.linalg, "inv"),
        (ol.nn, "Module"),
        (ol.nn.functional, "ctc_loss"),
        (ol.ones(1), "det"),
    ],
)
def test_a_name_of_pytorchs_that_is_missing_says_so(owner, name):
    with pytest.raises(AttributeError, match=rf"PyTorch has torch\.\S*{name}, but oploom does not"):
        getattr(owner, name)
    assert name not in dir(owner)
    with pytest.raises(AttributeError, match="has no attribute 'nonsense'"):
        _ = owner.nonsense


# The overloads of ATen's that have no entry of their own.
ANOTHER_TAKES_THE_CALL = (
    *("Scalar_Tensor", "narrow.Tensor", "linspace.", "count_nonzero.", "meshgrid."),
    *("randint_like.Tensor", "norm.Scalar"),
)
# Generators, packed sequences, and results of another dtype, which only CUDA has.
LACKING = ("generator", ".data", "mm.dtype")


def test_every_overload_of_atens_is_accounted_for():
    dispatched = set(torch._C._dispatch_get_all_op_names())
    missing = []
    for base in {op.signature.base for op in OPS.values() if op.name[0] != "_"}:
        packet = getattr(torch.ops.aten, base, None)
        for schema in packet._schemas.values() if packet else ():
            name = f"{base}.{schema.overload_name}"
            is_plain = not any(each.is_out for each in schema.arguments) and "name" not in name
            if (
                is_plain
                and f"aten::{name}".rstrip(".") in dispatched
                and name.rstrip(".") not in OPS
            ):
                missing.append(name)
    words = ANOTHER_TAKES_THE_CALL + LACKING
    assert [name for name in missing if not any(word in name for word in words)] == []
