"""Graphs that differentiate and train, beside eager PyTorch."""

import copy
import pickle

import pytest
import torch
from torch import nn
from torch.export import Dim
from torch.nn import functional

import oploom as ol
from benchmarks.training.models import MODELS, make
from tests.runtime.python.programs import CHECKED, assert_matches, export, imported


class Regression(nn.Module):
    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, x):
        y = self.layers(x)
        return ((y[0] if isinstance(y, tuple) else y) - 0.5).square().mean()


class Peculiar(nn.Module):
    """Tied, frozen and unused parameters, and two ways to stop a gradient."""

    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Embedding(7, 4, padding_idx=0), nn.Linear(4, 7)
        self.head.weight = self.embed.weight
        self.frozen, self.unused = nn.Linear(4, 4).requires_grad_(False), nn.Linear(2, 2)
        self.teacher = nn.Linear(4, 4)

    def forward(self, ids):
        x = self.embed(ids)
        with torch.no_grad():
            target = self.teacher(x)
        hidden = self.frozen(x) * x.detach() + (x - target)
        return functional.cross_entropy(self.head(hidden), ids.roll(1), label_smoothing=0.1)


def encoder():
    return nn.TransformerEncoderLayer(8, 2, 16, dropout=0, batch_first=True, norm_first=True)


def decoder_of_images():
    up = nn.ConvTranspose2d(4, 4, 3, stride=2, groups=2), nn.GroupNorm(2, 4), nn.SiLU()
    return *up, nn.Upsample(scale_factor=1.5, mode="bilinear"), nn.AvgPool2d(2), nn.PReLU()


def separable():
    depthwise = nn.Conv2d(4, 4, 3, stride=2, padding=1, groups=4, bias=False)
    return depthwise, nn.BatchNorm2d(4), nn.Hardswish(), nn.Conv2d(4, 6, 1), nn.RMSNorm(3)


def speech():
    convolution = nn.Conv1d(4, 4, 3, dilation=2, padding=2, padding_mode="reflect")
    return convolution, nn.InstanceNorm1d(4, affine=True, track_running_stats=True), nn.GLU(1)


SMALL = {
    "peculiar": lambda: (Peculiar(), (torch.tensor([1, 0, 5, 5, 2]),)),
    "encoder": lambda: (Regression(encoder()), (torch.randn(2, 5, 8),)),
    "lstm": lambda: (Regression(nn.LSTM(3, 4, 2, bidirectional=True)), (torch.randn(4, 2, 3),)),
    "gru": lambda: (Regression(nn.GRU(3, 4)), (torch.randn(4, 2, 3),)),
    "decoder of images": lambda: (Regression(*decoder_of_images()), (torch.randn(2, 4, 3, 3),)),
    "separable": lambda: (Regression(*separable()), (torch.randn(3, 4, 6, 6),)),
    "speech": lambda: (Regression(*speech()), (torch.randn(3, 4, 9),)),
}
OPTIMIZERS = {"sgd": torch.optim.SGD, "adamw": torch.optim.AdamW}


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def session_of(module, optimizer, **options):
    graph = ol.runtime.with_optimizer(module, optimizer, **options)
    return ol.runtime.Module(graph, **CHECKED).session()


def step(model, optimizer, inputs):
    optimizer.zero_grad()
    loss = model(*inputs)
    loss.backward()
    optimizer.step()
    return loss


def weights_of(session):
    state = session.state
    return {k: torch.from_dlpack(state[k]) for k in state if not k.startswith("optimizer.")}


def assert_follows(model, inputs, name, **options):
    session = session_of(imported(model, *inputs), name, **options)
    reloaded, optimizer = copy.deepcopy(model), OPTIMIZERS[name](model.parameters(), **options)
    for _ in range(4):
        assert_matches(session(*inputs), step(model, optimizer, inputs))
    assert not reloaded.load_state_dict(weights_of(session), strict=False).unexpected_keys
    torch.testing.assert_close(reloaded.state_dict(), model.state_dict(), atol=2e-5, rtol=1e-4)


# Adam scales a gradient that is only rounding noise to a whole step, unless eps is larger.
@pytest.mark.parametrize("name", MODELS)
def test_the_benchmarks_models_follow_pytorch(name):
    assert_follows(*make(name), "adamw", eps=1e-4)


@pytest.mark.parametrize("name", SMALL)
def test_other_models_follow_pytorch(name):
    assert_follows(*SMALL[name](), "sgd", lr=0.1, momentum=0.9, weight_decay=0.1)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("sgd", {}),
        ("sgd", {"lr": 0.1, "momentum": 0.8, "nesterov": True, "weight_decay": 0.2}),
        ("sgd", {"lr": 0.1, "momentum": 0.8, "dampening": 0.3, "maximize": True}),
        ("adamw", {}),
        ("adamw", {"lr": 0.1, "betas": (0.5, 0.6), "weight_decay": 0.3, "amsgrad": True}),
        ("adamw", {"lr": 0.1, "eps": 0.01, "maximize": True}),
    ],
)
def test_options_are_those_of_pytorch(name, options):
    assert_follows(Regression(nn.Linear(3, 2), nn.Tanh()), [torch.randn(4, 3)], name, **options)


def test_the_rate_and_the_batch_size_may_change_between_steps():
    model = Regression(nn.Linear(3, 4, bias=False), nn.BatchNorm1d(4), nn.Linear(4, 1))
    module = imported(model, torch.randn(4, 3), dynamic=[{0: Dim("batch")}])
    session, optimizer = session_of(module, "sgd"), torch.optim.SGD(model.parameters())
    for rate, rows in ((0.1, 5), (0.0, 2), (0.3, 9), (0.01, 5)):
        session.state["optimizer.lr"] = optimizer.param_groups[0]["lr"] = rate
        x = torch.randn(rows, 3)
        assert_matches(session(x), step(model, optimizer, [x]))
    assert session.state["optimizer.step"].item() == 4

    serving = imported(Regression(*copy.deepcopy(model.layers)).eval(), x)
    untrained = ol.runtime.with_weights(serving, {"layers.2.bias": torch.zeros(1)})
    trained = ol.runtime.with_weights(untrained, session.state)
    assert_matches(ol.runtime.Module(trained)(x), model.eval()(x))


def test_gradients_follow_the_outputs_in_the_order_asked_for():
    model, (ids,) = SMALL["peculiar"]()
    names = ["head.weight", "unused.bias", "teacher.weight", "head.bias", "embed.weight"]
    graph = ol.runtime.with_gradients(imported(model, ids), wrt=names)
    loss, parameters = model(ids), [model.get_parameter(name) for name in names]
    wanted = loss, torch.autograd.grad(loss, parameters, materialize_grads=True)
    assert_matches(ol.runtime.Module(graph, **CHECKED)(ids), wanted)


def test_a_graph_of_gradients_has_gradients():
    graph = ol.runtime.Graph()
    graph.output(graph.call("pow.Tensor_Scalar", graph.input("x", ol.float32, [None]), 3))
    first = ol.runtime.with_gradients(graph, ["x"])
    assert [each.tolist() for each in ol.runtime.Module(first)(ol.tensor([2.0]))] == [[8], [12]]


@pytest.mark.parametrize("layer", [nn.Dropout(0.25), nn.Dropout(0.25, True), nn.Dropout1d(0.25)])
def test_dropout_drops_the_same_elements_in_both_directions(layer):
    x = torch.rand(50, 40, 3) + 1
    module = imported(lambda x: layer(x * 1), x)
    module = ol.runtime.Module(ol.runtime.with_gradients(module, [module.graph.inputs[0][0]]))
    y, slopes = map(torch.from_dlpack, module(x))
    torch.testing.assert_close(y, x * slopes)
    torch.testing.assert_close(slopes.unique(), torch.tensor([0, 4 / 3]))
    assert 0.2 < (slopes == 0).float().mean() < 0.3
    assert not torch.equal(torch.from_dlpack(module(x)[0]), y)


def bits_of(session):
    return {name: each.numpy().tobytes() for name, each in session.state.items()}


def test_a_saved_state_resumes_to_the_same_bits(tmp_path):
    layer = nn.TransformerEncoderLayer(8, 2, 16, dropout=0.3, batch_first=True)
    model, x = Regression(layer, nn.BatchNorm1d(5)), torch.randn(2, 5, 8)
    graph = ol.runtime.with_optimizer(imported(model, x), "adamw")
    graph.save(tmp_path / "graph.yaml")
    session = ol.runtime.Module(graph).session()
    for _ in range(2):
        session(x)
    session.save_state(tmp_path / "state.safetensors")
    resumed = ol.runtime.load(tmp_path / "graph.yaml").session()
    resumed.load_state(tmp_path / "state.safetensors")
    sessions = session, resumed, pickle.loads(pickle.dumps(session))
    losses = [[each(x)[0].item() for _ in range(3)] for each in sessions]
    assert losses[0] == losses[1] == losses[2]
    assert bits_of(sessions[0]) == bits_of(sessions[1]) == bits_of(sessions[2])


def test_a_saved_model_keeps_its_parameters(tmp_path):
    model, (ids,) = SMALL["peculiar"]()
    graph = imported(model, ids).graph
    graph.save(tmp_path / "graph.yaml")
    wanted = {k: v.requires_grad for k, v in model.named_parameters(remove_duplicate=False)}
    for each in (ol.runtime.load_graph(tmp_path / "graph.yaml"), pickle.loads(pickle.dumps(graph))):
        assert each.parameters == graph.parameters
        assert {key: trains for key, _, trains in each.parameters} == wanted


@pytest.mark.parametrize("name", MODELS)
def test_the_bits_do_not_depend_on_the_threads(name):
    model, inputs = make(name)
    module = ol.runtime.from_torch(export(model, *inputs))
    module = ol.runtime.Module(ol.runtime.with_optimizer(module, "adamw"))
    before, states = ol.get_num_threads(), []
    try:
        for threads in (1, 2, 3):
            ol.set_num_threads(threads)
            session = module.session()
            for _ in range(3):
                session(*inputs)
            states.append(bits_of(session))
    finally:
        ol.set_num_threads(before)
    assert states[0] == states[1] == states[2]


def test_a_step_that_fails_changes_nothing():
    model, (x, labels) = make("mlp")
    session = session_of(imported(model, x, labels), "adamw")
    session(x, labels)
    before = bits_of(session)
    with pytest.raises(IndexError):
        session(x, labels + 10)
    assert bits_of(session) == before


def test_mistakes_are_named():
    runtime, (model, inputs) = ol.runtime, SMALL["peculiar"]()
    module = imported(model, *inputs)
    mistakes = [
        (ValueError, "'head.wait'", lambda: runtime.with_gradients(module, ["head.wait"])),
        (TypeError, "'ids' is int64", lambda: runtime.with_gradients(module, ["ids"])),
        (ValueError, "'sgd' or 'adamw'", lambda: runtime.with_optimizer(module, "lion")),
        (ValueError, "lr", lambda: runtime.with_optimizer(module, "sgd", lr=-1)),
        (TypeError, "momentum", lambda: runtime.with_optimizer(module, "adamw", momentum=0.9)),
        (ValueError, "none of the 1", lambda: runtime.with_weights(module, {"w": ol.ones(1)})),
        (ValueError, "shape", lambda: runtime.with_weights(module, {"head.bias": ol.ones(1)})),
    ]
    for error, message, mistake in mistakes:
        with pytest.raises(error, match=message):
            mistake()
    with pytest.raises(ValueError, match="an optimiser already"):
        runtime.with_optimizer(runtime.with_optimizer(module, "sgd"), "sgd")
    with pytest.raises(ValueError, match="no parameter that requires"):
        runtime.with_optimizer(imported(model.requires_grad_(False), *inputs), "sgd")
