"""Each mistake gives one error, on its line, that says what to do."""

from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codegen.lower import outputs
from codegen.problems import Problem, SchemaError
from codegen.schema import read_schema
from tests.codegen.sample_entries import POINTWISE, REDUCTION, STRUCTURED, VIEW, entry

Read = Callable[[str | bytes], object]
RICH = (Path(__file__).parent / "every_feature.yaml").read_text("utf-8")
FOUR_TENSORS = "Tensor a, Tensor b, Tensor c, Tensor d"
FOUR_VALUES = "[{self: 1, a: 1, b: 1, c: 1, d: 1, result: 1}]"


def rewriting(rewrite: str) -> str:
    return entry(variants="[out]", rewrites=f"[{rewrite}]")


def taking(params: str, base: dict[str, str] = STRUCTURED, **keys: str) -> str:
    return entry(base, func=f"twice(Tensor self, {params}) -> Tensor", **keys)


def named(name: str, **keys: str) -> str:
    return entry(func=f"{name}(Tensor self) -> Tensor", **keys)


def example(text: str) -> str:
    return entry(examples=f"[{text}]")


def with_mode(cases: str, param: str = "str? mode=None") -> str:
    return entry(func=f"twice(Tensor self, {param}) -> Tensor", cases=cases)


def alias_bomb() -> str:
    levels = [f"- &a{i + 1} [{', '.join([f'*a{i}'] * 10)}]" for i in range(12)]
    return "\n".join(["- &a0 [x]", *levels])


FILES = [
    ("", 1, "has no ops"),
    ("func: f", 1, "expected a list of entries"),
    ("- text", 1, "starts with '- func: '"),
    (entry(doc="a: b"), 2, "invalid YAML"),
    (entry(doc="`code` first"), 2, "quote text"),
    (entry().replace("  kind", "\tkind"), 3, "use plain spaces"),
    (entry(doc="bell\a"), 2, "control character U+0007"),
    (entry(doc='"\\ud800"'), 2, "surrogate"),
    (entry(doc='"\\UFFFFFFFF"'), 1, "past the end of Unicode"),
    (entry(doc="café").encode("latin-1"), 2, "save the file as UTF-8"),
    (entry().encode("utf-16"), 1, "save the file as UTF-8"),
    (entry() + "---\n" + entry(), 6, "one document"),
    (entry(doc="!!python/name:os.system x"), 2, "as a tag"),
    (entry() + "  [a]: b", 6, "a name as the key"),
    ("- &loop [*loop]", 1, "define &loop"),
    ("[" * 100_000, 1, "more than 32 deep"),
    (f"- &a {'[' * 20}{']' * 20}\n- {'[' * 20}*a{']' * 20}", 2, "more than 32 deep"),
    (alias_bomb(), 6, "aliases expand"),
]
KEYS = [
    (entry(derivatives="{slef: grad}"), 6, "unknown Tensor argument 'slef'; did you mean 'self'?"),
    (entry(derivatives="{self: grad * reslt}"), 6, "did you mean 'result'?"),
    (entry(derivatives="{self: tahn(grad)}"), 6, "unknown op 'tahn'"),
    (entry(derivatives="{self: self * 2}"), 6, "it does not use 'grad'"),
    (entry(derivatives="{self: grad.numel()}"), 6, "to give Tensor, not number"),
    (entry(derivatives="{self: grad if self else 0}"), 6, "is no condition; use where()"),
    (entry(derivatives="{self: grad +}"), 6, "a Python expression"),
    (entry(derivatives="{self: where(self > 0, grad, 0)}"), 6, "quote the formula"),
    (entry(derivatives="\n    let: {a: grad}\n    self: cumsum(a)"), 8, "does not fit 'cumsum("),
    (entry(derivatives="traced"), 6, "only a composite or a view can be traced"),
    (entry(module="nn.functionl"), 6, "did you mean 'nn.functional'?"),
    (entry(STRUCTURED, func="twice(Tensor self) -> bool"), 1, "only a decomposition returns bool"),
    (entry(varients="[out]"), 6, "unknown key 'varients'; did you mean 'variants'?"),
    (entry(kind="", knd="pointwise"), 5, "did you mean 'kind'?"),
    (entry(zzz="1"), 6, "use one of: func, doc"),
    (entry() + "  doc: Again.", 6, "repeated key 'doc' (first on line 2)"),
    (entry(doc=""), 1, "has no 'doc'"),
    (entry(doc="[a]"), 2, "expected a sentence"),
    (entry(kind="Pointwise"), 3, "did you mean 'pointwise'?"),
    (entry(dtypes="[float23]"), 6, "did you mean 'float32'?"),
    (entry(dtypes="[]"), 6, "expected a dtype"),
    (entry(variants="out"), 6, "a list such as [out, inplace, method]"),
    (entry(variants="[out, out]"), 6, "repeated variant 'out'"),
    (entry(max_ulp=".nan"), 6, "expected a number"),
    (entry(dispatch="{cpu: Twice}"), 4, "did you mean 'CPU'?"),
    (entry(dispatch="{CPU: math::Twice}"), 4, "no namespace"),
    (entry(dispatch="{CPU: twice}"), 4, "capital letter"),
    (entry(dispatch=""), 1, "add 'dispatch: {CPU: Functor}'"),
    (entry(dispatch="{CUDA: Twice}"), 4, "no CPU kernel"),
    (entry(dispatch="{Composite: Twice}"), 4, "runs a functor"),
    (entry(STRUCTURED, dispatch="{CPU: a, Composite: a}"), 4, "serves every device"),
    (entry(STRUCTURED, kind="composite"), 4, "needs 'dispatch: {Composite"),
    (entry(STRUCTURED, kind="decomposition"), 4, "needs 'dispatch: {Composite"),
    (entry(rule="other"), 6, "'rule' does not apply to kind pointwise"),
    (entry(STRUCTURED, promote="common"), 6, "'promote' does not apply to kind structured"),
    (entry(VIEW, dispatch="{CPU: same}"), 4, "'dispatch' does not apply to kind view"),
    (entry(traits="[any_out]"), 6, "is for kind structured"),
]
SIGNATURES = [
    (entry(func="twice(Tensor self)"), 1, "bad signature: expected '->'"),
    (taking("Tenser other"), 1, "unknown type 'Tenser'; did you mean 'Tensor'?"),
    (taking("double p"), 1, "did you mean 'float'?"),
    (taking("str[] p"), 1, "unsupported type 'str[]'"),
    (taking("bool[2] p=[True]"), 1, "expected 2 items, but got 1"),
    (taking("bool[] p=[1]"), 1, "expected true or false"),
    (taking("float[] p=[1e999]"), 1, "expected a finite number"),
    (taking("int?[] p"), 1, "unsupported type 'int?[]'"),
    (taking("int self"), 1, "repeated argument or result 'self'"),
    (taking("int result"), 1, "rename the argument"),
    (taking("Tensor(a!) out"), 1, "use 'variants: [out, inplace]'"),
    (taking("int a=1, int b"), 1, "'b' follows a default"),
    (taking("int a=1.5"), 1, "default of 'a': expected an integer"),
    (taking("int a=None"), 1, "not optional"),
    (taking("int a=9223372036854775808"), 1, "fits in int64"),
    (taking("float a=1e999"), 1, "a finite number"),
    (taking("bool a=1"), 1, "true or false"),
    (taking("str a=word"), 1, "a quoted string"),
    (taking("Tensor a=1"), 1, "expected None"),
    (taking(", ".join(f"int a{i}" for i in range(16))), 1, "at most 16 arguments"),
    (entry(func="twice(Tensor self) -> int"), 1, "unsupported result type 'int'"),
    (entry(func="twice(Tensor self) -> ()"), 1, "1 to 4 results"),
    (named("twice_"), 1, "use 'variants: [inplace]'"),
    (named("twice.default"), 1, "remove '.default'"),
    (entry() + entry(), 6, "repeated op 'twice' (first on line 1)"),
]
KINDS = [
    (entry(VIEW, variants="[out]"), 5, "a view has no out form"),
    (entry(REDUCTION, variants="[inplace]"), 6, "kind reduction has no in-place form"),
    (entry(VIEW, func="same(Tensor self) -> Tensor"), 1, "a view takes a 'Tensor(a)'"),
    (entry(func="twice(Tensor(a) self) -> Tensor(a)"), 1, "use 'kind: view'"),
    (entry(STRUCTURED, func="f(Tensor self) -> Tensor[]"), 1, "only a view returns Tensor[]"),
    *(
        (entry(func="f(Tensor x) -> Tensor", examples="[{x: 1, result: 1}]", variants=v), 6, text)
        for v, text in (("[method]", "remove 'method'"), ("[inplace]", "remove 'inplace'"))
    ),
    (entry(func="f(Tensor self, int n=1) -> Tensor"), 1, "cannot take 'int n=1'"),
    (taking(", ".join(f"Scalar a{i}=1" for i in range(8)), POINTWISE), 1, "at most 8 operands"),
    (taking(FOUR_TENSORS, POINTWISE, examples=FOUR_VALUES), 1, "at most 4 Tensor operands"),
    (taking("bool on=True", POINTWISE, roles="{on: operand}"), 6, "a bool is always a mask"),
    (taking("Tensor(a!)? state=None", kind="dynamic"), 1, "kind dynamic cannot write to"),
    (entry(roles="{slef: divisor}"), 6, "did you mean 'self'?"),
    (entry(roles="{self: mask}"), 6, "leave one argument as an operand"),
    (entry(func="f(Tensor self, Scalar m=1) -> Tensor", roles="{m: mask}"), 6, "mask is a Tensor"),
    (entry(result="int64"), 6, "a pointwise result is bool"),
    (taking("int dims=0", REDUCTION), 1, "did you mean 'dim'?"),
    (taking("bool dim=False", REDUCTION), 1, "expected 'dim' to be int or"),
    (entry(kind="scan"), 1, "needs an argument 'int dim'"),
    (entry(REDUCTION, result="[same, int64]"), 6, "for each of 1 results"),
    (with_mode(""), 1, "nothing reads 'str? mode=None'"),
    (with_mode("{mode: {a: twise}}"), 6, "unknown op 'twise'; did you mean 'twice'?"),
    (with_mode("{mode: {a: twice}}"), 6, "a pointwise op with no cases"),
    (with_mode("{mode: {a: f}}", "str mode='a'") + named("f"), 6, "remove that case"),
]
EXAMPLES = [
    (entry(examples="[]"), 5, "expected a list of examples"),
    (example("1"), 5, "expected an example"),
    (example("{self: 1}"), 5, "has no 'result'"),
    (example("{result: 1}"), 5, "has no 'self'"),
    (example("{slef: 1, result: 1}"), 5, "did you mean 'self'?"),
    (example("{self: [[1], [1, 2]], result: 1}"), 5, "differ in length"),
    (example("{self: [nan], result: 1}"), 5, ".nan"),
    (example("{self: ['1'], result: 1}"), 5, "but got the string '1'"),
    (example("{self: {dtype: uint8, values: 256}, result: 1}"), 5, "uint8 cannot hold 256"),
    (example("{self: {dtype: int8, values: 0.5}, result: 1}"), 5, "int8 cannot hold 0.5"),
    (example("{self: {value: 1}, result: 1}"), 5, "did you mean 'values'?"),
    (example("{self: {values: [1], shape: [2]}, result: 1}"), 5, "expected 2 values"),
    (example("{self: {shape: [-1]}, result: 1}"), 5, "expected a shape"),
    (example("{self: 1, result: {shape: [2]}}"), 5, "add its 'values'"),
    (entry(STRUCTURED, func="f(Tensor self) -> (Tensor, Tensor)"), 5, "a list of 2 tensors"),
]
CLASHES = [
    (named("and"), 1, "'and' is a keyword"),
    (taking("int new=1"), 1, "'new' is a keyword"),
    (entry(STRUCTURED, rule="int"), 6, "'int' is a keyword"),
    (taking("int out=1"), 1, "already have a parameter 'out'"),
    (taking("int context=1"), 1, "already have a parameter 'context'"),
    (named("cpu"), 1, "'oploom::cpu' is taken"),
    (named("numel", variants="[method]"), 6, "Tensor already has 'numel'"),
    (named("a.b") + named("a_b"), 6, "also a C++ name of a.b (line 1)"),
    (named("a") + named("a_params"), 6, "also a C++ name of a (line 1)"),
    (named("a") + named("a.b"), 6, "'a(const Tensor&)' would also call a (line 1); change"),
    (taking("int n=1") + named("twice.b"), 6, "put this first"),
    (entry() + entry(REDUCTION, func="f(Tensor self) -> Tensor"), 9, "the pointwise functor of"),
    (entry(STRUCTURED) + entry(VIEW, rule="twice"), 10, "returns TensorSpec for twice"),
]
OPTIONS = [
    (entry(prepack="{self: tile}"), 6, "'prepack' does not apply to kind pointwise"),
    (entry(STRUCTURED, prepack="{weight: tile}"), 6, "one Tensor argument to prepack, of: self"),
    (entry(STRUCTURED, prepack="tile"), 6, "a mapping such as {argument: function}"),
    (entry(STRUCTURED, prepack="{self: a.b}"), 6, "a C++ name with no namespace, but got 'a.b'"),
    (taking("int n=1", prepack_args="[n]"), 6, "add 'prepack'"),
    (taking("int n=1", prepack="{self: f}", prepack_args="[self]"), 7, "other argument 'self'"),
    (entry(STRUCTURED, unpack="untile"), 6, "there is nothing to undo; add 'prepack'"),
    (entry(operator="plus"), 6, "unknown quoted operator 'plus'"),
    (entry(rewrites="[{match: twice(self)}]"), 6, "one result and an out form"),
    (rewriting("{shapes: {}}"), 7, "the rewrite has no 'match'"),
    (rewriting("{match: twice(self), lets: {}}"), 7, "did you mean 'let'?"),
    (rewriting("{match: self}"), 7, "each formula of 'match' to be a call"),
    (rewriting("{match: twize(self)}"), 7, "unknown op 'twize'; did you mean 'twice'?"),
    (rewriting("{match: 'twice(self, 1)'}"), 7, "does not fit 'twice(Tensor self) -> Tensor'"),
    (rewriting("{match: self + self}"), 7, "no entry with \"operator: '+'\""),
    (rewriting("{match: 'twice(self[0])'}"), 7, "but got 'self[0]'"),
    (rewriting("{match: twice(x)}"), 7, "nothing gives 'self'"),
    (rewriting("{match: twice(x), args: {self: y}}"), 7, "unknown name in 'args' 'y'"),
    (rewriting("{match: twice(self), shapes: {x: [n]}}"), 7, "unknown name in 'shapes' 'x'"),
    (rewriting("{match: twice(self), shapes: {self: [n, ...]}}"), 7, "or a leading ..."),
    (rewriting("{match: a, let: {a: twice(b), b: twice(self)}}"), 7, "'b' is used before 'let'"),
    (entry(inherits="twice"), 6, "unknown earlier op 'twice'"),
    (entry(STRUCTURED, func="f(Tensor(a!) self) -> Tensor"), 5, "then the written tensors"),
    (entry(ref="self +"), 6, "expected a Python expression, but got 'self +'"),
    (entry(ref="import os"), 6, "expected a Python expression, but got 'import os'"),
    (entry(STRUCTURED, ref="self", traits="[random]"), 6, "no reference can give"),
    (entry(inplace_overload="Tensor"), 6, "there is no in-place form to name"),
    (
        named("twice.a", variants="[inplace]")
        + taking("int n=0", variants="[inplace]", inplace_overload="a"),
        13,
        "'twice_.a' is also the in-place form of twice.a (line 1)",
    ),
]
MISTAKES = FILES + KEYS + SIGNATURES + KINDS + EXAMPLES + CLASHES + OPTIONS


def problems_of(read: Read, source: str | bytes) -> list[Problem]:
    with pytest.raises(SchemaError) as error:
        read(source)
    return error.value.problems


@pytest.mark.parametrize(("source", "line", "text"), MISTAKES, ids=[m[2] for m in MISTAKES])
def test_one_mistake_gives_one_error(read: Read, source: str | bytes, line: int, text: str) -> None:
    [problem] = problems_of(read, source)
    assert text in problem.message
    assert problem.line == line


def test_all_mistakes_come_at_once_in_line_order(read: Read) -> None:
    source = (
        named("or", dtypes="flaoting", examples="[{self: x, result: y}]")  # Lines 1 to 6.
        + entry(func="f(Tenser a, int a) -> Tensor", colour="red")  # Lines 7 to 12.
        + entry(VIEW, variants="[out, inplace]")  # Lines 13 to 17.
        + named("or", kind="")
    )
    lines = [problem.line for problem in problems_of(read, source)]
    assert lines == [1, 5, 5, 6, 7, 7, 12, 17, 17, 18, 18]


def test_an_error_stays_on_one_line(read: Read) -> None:
    with pytest.raises(SchemaError) as error:
        read(entry(kind='"a\\nb\\e[31m"'))
    assert str(error.value).isprintable()


@settings(deadline=None, max_examples=150, derandomize=True, database=None)
@given(
    st.integers(0, len(RICH)),
    st.integers(0, 12),
    st.text("[]{}()*&?!:,.=-'\"\\ \n#a1é", max_size=3),
)
def test_a_damaged_schema_is_lowered_or_refused(
    tmp_path_factory: pytest.TempPathFactory, start: int, length: int, insert: str
) -> None:
    source = RICH[:start] + insert + RICH[start + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(source, "utf-8")
    try:
        assert list(outputs(read_schema(path)))
    except SchemaError as error:
        assert all(1 <= problem.line <= source.count("\n") + 1 for problem in error.problems)
