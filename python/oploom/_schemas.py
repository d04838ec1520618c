"""What the op table says of each op, loaded packs included. The types are in the stub."""

from oploom import _C

Layout = _C.schemas.Layout
Parameter = _C.schemas.Parameter
Schema = _C.schemas.Schema
find = _C.schemas.find
