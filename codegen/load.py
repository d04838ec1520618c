"""Reads YAML into a tree that keeps line numbers.

The tree is built from parser events, which lets us refuse repeated keys, runaway aliases and deep
nesting. Scalars stay text until a reader asks for a number, so `no` and `010` hold no surprises.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from .problems import InvalidError, Report, quoted, unknown

MAX_MEBIBYTES = 4
MAX_DEPTH = 32
MAX_ALIASED_SIZE = 200_000

_WORDS = {"": None, "~": None, "null": None, "none": None, "true": True, "false": False}
_FLOAT = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Text:
    line: int
    text: str
    is_quoted: bool


@dataclass(frozen=True)
class Items:
    line: int
    items: tuple["Node", ...]


@dataclass(frozen=True)
class Keys:
    line: int
    values: dict[str, "Node"]
    key_lines: dict[str, int]


Node = Text | Items | Keys


def load(path: Path, report: Report, max_mebibytes: int = MAX_MEBIBYTES) -> Node:
    """The file's one document. Raises InvalidError where the rest of the file cannot be read."""
    with path.open("rb") as file:
        data = file.read((max_mebibytes << 20) + 1)
    if len(data) > max_mebibytes << 20:
        raise InvalidError(f"the file is over {max_mebibytes} MiB; split it")
    try:
        source = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidError("this is not UTF-8; save the file as UTF-8", line) from None
    try:
        return _TreeBuilder(yaml.parse(source, Loader=yaml.SafeLoader), report).document()
    except yaml.MarkedYAMLError as error:
        message = f"invalid YAML: {error.problem}"
        if error.context and error.context_mark:
            message += f" ({error.context} on line {error.context_mark.line + 1})"
        message += "; use plain spaces, and quote text that has ': ' or starts with a symbol"
        raise InvalidError(
            message, error.problem_mark.line + 1 if error.problem_mark else 1
        ) from None
    except yaml.reader.ReaderError as error:
        line = source.count("\n", 0, error.position) + 1
        raise InvalidError(f"remove the control character U+{error.character:04X}", line) from None
    except (ValueError, OverflowError):
        raise InvalidError("invalid YAML: a \\U escape is past the end of Unicode") from None


class _TreeBuilder:
    def __init__(self, events: Iterator[yaml.Event], report: Report) -> None:
        self.events = events
        self.report = report
        self.anchors: dict[str, Node] = {}
        self.aliased_size = 0

    def document(self) -> Node:
        root: Node | None = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self.node(next(self.events), 0)
                if root is None:
                    root = node
                elif not (isinstance(node, Text) and node.text == ""):
                    self.report.add(_line(event), "a schema is one document; remove this '---'")
        return root or Items(1, ())

    def node(self, event: yaml.Event, depth: int) -> Node:
        line = _line(event)
        _check_depth(depth, line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InvalidError(f"define &{event.anchor} in full before this alias", line)
            self.charge(self.anchors[event.anchor], depth, line)
            return self.anchors[event.anchor]
        if tag := getattr(event, "tag", None):
            self.report.add(line, f"YAML reads {quoted(tag)} as a tag; remove it or quote the text")
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            if re.search("[\0\ud800-\udfff]", event.value):
                raise InvalidError("text cannot hold NUL or a surrogate; remove the escape", line)
            node = Text(line, event.value, event.style is not None)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Items(line, tuple(self.children(depth)))
        else:
            node = self.mapping(line, list(self.children(depth)))
        if anchor := getattr(event, "anchor", None):
            self.anchors[anchor] = node
        return node

    def children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.node(event, depth + 1)

    def mapping(self, line: int, children: list[Node]) -> Keys:
        keys = Keys(line, {}, {})
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Text):
                self.report.add(key.line, f"expected a name as the key, but got {describe(key)}")
            elif first := keys.key_lines.get(key.text):
                message = f"repeated key {quoted(key.text)} (first on line {first}); keep one"
                self.report.add(key.line, message)
            else:
                keys.values[key.text] = value
                keys.key_lines[key.text] = key.line
        return keys

    def charge(self, node: Node, depth: int, line: int) -> None:
        """Counts an aliased node as if it were written out."""
        _check_depth(depth, line)
        self.aliased_size += 1 + (len(node.text) // 16 if isinstance(node, Text) else 0)
        if self.aliased_size > MAX_ALIASED_SIZE:
            raise InvalidError(f"aliases expand to over {MAX_ALIASED_SIZE} values; use fewer", line)
        if not isinstance(node, Text):
            for child in node.items if isinstance(node, Items) else node.values.values():
                self.charge(child, depth + 1, line)


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


def _check_depth(depth: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise InvalidError(f"values nest more than {MAX_DEPTH} deep; flatten them", line)


def describe(node: Node) -> str:
    if isinstance(node, Text):
        return "the string " * node.is_quoted + quoted(node.text) if node.text else "nothing"
    return "a list" if isinstance(node, Items) else "a mapping"


def mismatch(node: Node, expected: str) -> InvalidError:
    return InvalidError(f"expected {expected}, but got {describe(node)}", node.line)


def as_text(node: Node, expected: str) -> str:
    if not isinstance(node, Text) or not node.text.strip():
        raise mismatch(node, expected)
    return node.text


def as_items(node: Node, expected: str) -> tuple[Node, ...]:
    if not isinstance(node, Items):
        raise mismatch(node, expected)
    return node.items


def as_keys(node: Node, expected: str) -> Keys:
    if not isinstance(node, Keys):
        raise mismatch(node, expected)
    return node


def as_choice(node: Node, what: str, choices: Iterable[str]) -> str:
    known = list(choices)
    word = as_text(node, f"a {what} ({', '.join(known)})")
    if word not in known:
        raise InvalidError(unknown(what, word, known), node.line)
    return word


def parse_plain(text: str) -> bool | int | float | str | None:
    """What unquoted text stands for: YAML 1.2's decimal numbers and words, and Python's None."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if re.fullmatch(r"[-+]?[0-9]{1,30}", text):
        return int(text)
    if re.fullmatch(r"[-+]?\.inf|\.nan", text.lower()):
        return float(text.replace(".", ""))
    return float(text) if _FLOAT.fullmatch(text) else text


def as_plain(node: Node, expected: str) -> bool | int | float | str | None:
    if not isinstance(node, Text):
        raise mismatch(node, expected)
    return node.text if node.is_quoted else parse_plain(node.text)
