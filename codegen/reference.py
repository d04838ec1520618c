"""An entry as a part of the op reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .derivatives import is_traced
from .escape import markdown
from .forms import Form
from .model import KINDS, Op
from .printing import dtypes_in_short, example_source

_PROMOTIONS = {
    "int_to_float": "bool and integers become float32",
    "int_to_int64": "bool and integers become int64",
}


@dataclass(frozen=True)
class Article:
    op: Op
    anchor: str
    facts: dict[str, str]
    examples: list[str]


def lower_sections(
    ops: Sequence[Op], forms: Mapping[str, tuple[Form, ...]]
) -> dict[str, list[Article]]:
    """The articles by kind, each kind's by name."""
    sections: dict[str, list[Article]] = {}
    for op in sorted(ops, key=lambda op: (KINDS.index(op.kind), op.name)):
        examples = [example_source(op, example) for example in op.examples]
        article = Article(
            op, op.name.replace(".", "").lower(), _facts(op, forms[op.name]), examples
        )
        sections.setdefault(op.kind, []).append(article)
    return sections


def _facts(op: Op, forms: tuple[Form, ...]) -> dict[str, str]:
    everywhere = op.kind == "view" or "Composite" in op.dispatch
    facts = {
        "Forms": ", ".join(f"`{'Tensor::' * form.is_method}{form.name}`" for form in forms),
        "Module": f"`{op.module}.{op.name_in_module}`" if op.module else "",
        "Dtypes": ", ".join(dtypes_in_short(op.dtypes)),
        "Promotion": _PROMOTIONS.get(op.promote, ""),
        "Result dtype": ", ".join(op.result),
        "Backends": "any" if everywhere else ", ".join(op.dispatch),
        "Reference": markdown(f"`` {op.ref} ``") if op.ref else "",
        "Error": f"at most {op.max_ulp:g} ULP" if op.max_ulp else "",
    }
    return {label: text for label, text in (facts | _gradient_facts(op)).items() if text}


def _gradient_facts(op: Op) -> dict[str, str]:
    rule = op.derivatives
    if rule is not None and rule.word == "none":
        return {"Gradients": "none"}
    if rule is None or rule.word:
        return {"Gradients": "from the ops that it calls" if is_traced(op) else ""}
    facts = {f"Gradient of `{name}`": source for name, source in rule.formulas.items()}
    facts |= {f"where `{name}` is": source for name, source in rule.let.items()}
    return {label: markdown(f"`` {source} ``") for label, source in facts.items()}
