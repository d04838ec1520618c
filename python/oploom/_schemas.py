"""What the op table says of each op, loaded packs included. The types are in the stub."""

from oploom import _C

Layout = _C.schemas.Layout
Parameter = _C.schemas.Parameter
Schema = _C.schemas.Schema
find = _C.schemas.find
gradients_of = _C.schemas.gradients_of
tensors_to_save = _C.schemas.tensors_to_save
