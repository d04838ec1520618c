"""Building graphs and calling modules from Python."""

import copy
import json
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import oploom as ol
from oploom.runtime import Graph, Module
from tests.python.fresh_interpreter import run_fresh

X = np.array([[3, 1, 2], [0, 5, 4]], np.float32)


def sorting_graph():
    graph = Graph()
    x = graph.input("x", ol.float32, ["rows", 3])
    scaled = graph.call("add.Tensor", x, graph.constant("bias", np.ones(3, np.float32)), alpha=2)
    values, _ = graph.call_many(2, "sort", scaled, descending=True)
    graph.node("sum.dim_IntList", [scaled, [1]], {"dtype": ol.float64}, ["total"])
    graph.output(values)
    graph.output("total")
    return graph


def expected(x):
    return [(-np.sort(-(x + 2))).tolist(), (x + 2).sum(1).tolist()]


def listed(tensors):
    return [tensor.tolist() for tensor in tensors]


@pytest.mark.parametrize("convert", [np.asarray, torch.from_numpy, ol.from_dlpack])
def test_inputs_come_from_any_library(convert):
    outputs = Module(sorting_graph())(convert(X))
    assert type(outputs) is tuple
    assert [output.dtype for output in outputs] == [ol.float32, ol.float64]
    assert listed(outputs) == expected(X)


def test_outputs_stay_valid_after_later_runs():
    module = Module(sorting_graph())
    first = module(X)
    module(-X)
    del module
    assert listed(first) == expected(X)


def test_supplied_outputs_are_written_or_resized():
    module = Module(sorting_graph())
    out = (torch.zeros(3, 2).t(), ol.empty(0, dtype=ol.float64))
    results = module(X, out=list(out))
    assert results[0] is out[0] and results[1] is out[1]
    assert listed(out) == expected(X)


@pytest.mark.parametrize(
    ("inputs", "keywords", "error", "message"),
    [
        ((), {}, (TypeError, ValueError), "the input 'x' is missing"),
        (([1.0],), {}, TypeError, "expected input 0 to be a Tensor, but got list"),
        ((X.astype(np.int64),), {}, TypeError, "float32"),
        ((X.T,), {}, ValueError, "x"),
        ((torch.ones(2, 3, requires_grad=True),), {}, BufferError, "detach"),
        ((), {"y": X}, TypeError, "'y'"),
        ((X,), {"out": X}, TypeError, "expected out to have 2 tensors, but got 1"),
        ((X,), {"out": (X.copy(), 3)}, TypeError, "expected out 1 to be a Tensor"),
        ((X,), {"out": (X.copy(), np.zeros(5))}, ValueError, "shape"),
        ((X,), {"out": [ol.empty(0)] * 2}, ValueError, "one tensor twice"),
    ],
)
def test_a_bad_call_is_refused_and_does_no_harm(inputs, keywords, error, message):
    module = Module(sorting_graph())
    with pytest.raises(error, match=message):
        module(*inputs, **keywords)
    assert listed(module(X)) == expected(X)


def test_a_graph_can_be_read_back():
    graph = Module(sorting_graph()).graph
    assert graph.inputs == [("x", ol.float32, ["rows", 3])]
    assert graph.constants == [("bias", ol.float32, (3,))]
    assert graph.nodes[2] == ("sum.dim_IntList", ["_0", [1]], {"dtype": "float64"}, ["total"])
    assert graph.outputs == ["_1.0", "total"]


def test_a_constant_is_a_copy():
    graph, weights = Graph(), np.ones(2)
    graph.output(graph.constant("weights", weights))
    module = Module(graph)
    weights[0] = 7
    module()[0].add_(1)
    assert listed(module()) == [[1, 1]]


def test_every_problem_of_a_graph_is_listed():
    graph = Graph()
    graph.call("no_such_op")
    graph.output(graph.call("exp", "undefined"))
    with pytest.raises(ValueError, match=r"(?s)no_such_op.*undefined"):
        Module(graph)


def test_bad_arguments_and_options_are_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="nested"):
        Graph().call("exp", endless)
    with pytest.raises(TypeError, match=r"add it with constant\(\) first"):
        Graph().call("exp", X)
    with pytest.raises(TypeError, match="no option 'fuse'; the options are fold_constants"):
        Module(sorting_graph(), fuse=False)
    with pytest.raises(TypeError, match="expected reuse_buffers to be bool, but got str"):
        Module(sorting_graph(), reuse_buffers="no")
    with pytest.raises(TypeError, match="never initialised"):
        Module.__new__(Module)(X)


def test_saving_and_loading(tmp_path):
    path = tmp_path / "modèle" / "graph.yaml"
    sorting_graph().save(path)
    assert listed(ol.runtime.load(str(path), cached_plans=1)(X)) == expected(X)
    with pytest.raises(OSError, match=r"missing\.yaml"):
        ol.runtime.load(tmp_path / "missing.yaml")


def test_the_report_has_text_json_and_fields():
    report = Module(sorting_graph()).benchmark(X, runs=3, warmup_runs=0)
    assert report.runs == json.loads(report.json())["runs"] == 3
    assert [(node.op, node.kind) for node in report.nodes] == [
        (op, "out variant") for op in ("add.Tensor", "sort", "sum.dim_IntList")
    ]
    assert sum(op.percent for op in report.ops) == pytest.approx(100)
    assert report.out_variant_nodes == 3
    assert "sum.dim_IntList" in report.text() == str(report)


def test_threads_share_a_module():
    module = Module(sorting_graph())
    inputs = [np.tile(X, (rows, 1)) * rows for rows in range(1, 400, 7)]
    with ThreadPoolExecutor(4) as pool:
        assert list(map(listed, pool.map(module, inputs))) == list(map(expected, inputs))


def test_a_long_run_on_small_inputs_lets_other_threads_run():
    graph = Graph()
    noise = graph.call("mul.Tensor", graph.call("randn", [1 << 20]), graph.input("x", float, []))
    graph.output(graph.call_many(2, "sort", noise)[0])
    module, x = Module(graph), ol.tensor(1.0, dtype=ol.float64)
    module(x)
    go, seen = threading.Event(), []
    thread = threading.Thread(target=lambda: (go.wait(), seen.append(True)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The other thread runs only if a call releases the GIL.
    try:
        thread.start()
        go.set()
        assert any(module(x) and seen for _ in range(100))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_the_runtime_needs_no_other_package(tmp_path):
    sorting_graph().save(tmp_path / "graph.yaml")
    code = f"""
        import oploom as ol
        print(ol.runtime.load({str(tmp_path / "graph.yaml")!r})(ol.ones(1, 3))[1].item())
    """
    assert run_fresh(code, "-S") == "9.0"


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)
def test_a_module_and_a_graph_can_be_copied_and_pickled(duplicate):
    graph = sorting_graph()
    module = duplicate(Module(graph, use_out_variants=False))
    assert listed(module(X)) == expected(X)
    assert module.benchmark(X, runs=1).out_variant_nodes == 0

    twin = duplicate(graph)
    assert (twin.inputs, twin.constants, twin.nodes) == (graph.inputs, graph.constants, graph.nodes)
    twin.output("x")
    assert listed(Module(twin)(X)) == [*expected(X), X.tolist()] and len(graph.outputs) == 2


def test_tied_weights_are_pickled_once(tmp_path):
    graph = Graph()
    graph.output(graph.constant("a", ol.ones(100_000)))
    graph.save(tmp_path / "graph.yaml")
    text = (tmp_path / "graph.yaml").read_text()
    tied = text.replace("constants:\n", "constants:\n- {name: b, tensor: a}\n")
    (tmp_path / "graph.yaml").write_text(tied)
    pickled = pickle.dumps(ol.runtime.load(tmp_path / "graph.yaml"))
    assert len(pickle.dumps(pickle.loads(pickled))) == len(pickled) < 410_000


def test_a_module_pickled_in_format_1_stays_readable():
    # Written from the format's description. Never change it.
    rebuild = ol.runtime.serialization
    nodes = [("add.Tensor", ["x", "w"], {"alpha": 2}, ["y"])]
    graph = rebuild.rebuild_graph(
        1, [("x", "int64", [None])], [("w", ol.tensor([3]))], nodes, ["y"]
    )
    module = rebuild.rebuild_module(1, graph, {"fold_constants": False, "cached_plans": 2})
    assert listed(module(ol.tensor([1, 2]))) == [[7, 8]]
    with pytest.raises(ValueError, match="format 2"):
        rebuild.rebuild_module(2, graph, {})


def test_ctrl_c_ends_a_benchmark():
    code = """
        import signal, oploom as ol
        graph = ol.runtime.Graph()
        graph.output(graph.call("exp", graph.input("x", ol.float32, [None])))
        module, x = ol.runtime.Module(graph), ol.ones(1 << 20)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            module.benchmark(x, runs=1 << 40)
        except KeyboardInterrupt:
            print(module(ol.zeros(1))[0].item())
    """
    assert run_fresh(code) == "1.0"
