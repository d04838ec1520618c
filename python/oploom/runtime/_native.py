"""The runtime's classes in the extension module. Their types are in the stub."""

from oploom import _C

Graph = _C.runtime.Graph
Module = _C.runtime.Module
NodeTime = _C.runtime.NodeTime
OpTime = _C.runtime.OpTime
Report = _C.runtime.Report
Session = _C.runtime.Session
quantize = _C.runtime._quantize
with_gradients = _C.runtime._with_gradients
with_weights = _C.runtime._with_weights
OPTIMIZERS = {"sgd": _C.runtime.sgd, "adamw": _C.runtime.adamw}
load_graph = _C.runtime.load_graph
load_npy = _C.runtime._load_npy
load_safetensors = _C.runtime._load_safetensors
save_npy = _C.runtime._save_npy
save_safetensors = _C.runtime._save_safetensors
take_graph = _C.runtime._take_graph

for _type in (Graph, Module, NodeTime, OpTime, Report, Session):
    _type.__module__ = "oploom.runtime"
