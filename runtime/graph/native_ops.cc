#include "runtime/graph/native_ops.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/fail.h"
#include "runtime/graph/list_ops.h"
#include "runtime/graph/size_arithmetic.h"

namespace oploom::runtime {
namespace {

using Args = Value::List;

Scalar number(const Value& value) { return value.plain()->scalar(); }
Value of(Scalar number) { return Value(Arg(number)); }
bool is_true(Scalar number) { return number.float64() != 0; }

template <Scalar (*Function)(Scalar, Scalar)>
Value binary(const Args& args) {
  return of(Function(number(args[0]), number(args[1])));
}

template <class Compare>
Scalar compare(Scalar a, Scalar b) {
  return a.is_floating() || b.is_floating() ? Compare()(a.float64(), b.float64())
                                            : Compare()(a.int64(), b.int64());
}

Scalar smaller(Scalar a, Scalar b) { return is_true(compare<std::less<>>(b, a)) ? b : a; }
Scalar larger(Scalar a, Scalar b) { return is_true(compare<std::less<>>(a, b)) ? b : a; }
Scalar both(Scalar a, Scalar b) { return is_true(a) && is_true(b); }
Scalar either(Scalar a, Scalar b) { return is_true(a) || is_true(b); }

template <Rounding Mode>
Value rounded(const Args& args) {
  return of(to_integer(number(args[0]), Mode));
}

Value square_root(const Args& args) {
  const double value = number(args[0]).float64();
  if (value < 0) fail<ValueError>("expected a number of 0 or more, but got {}", value);
  return of(std::sqrt(value));
}

Value check(const Args& args) {
  if (!is_true(number(args[0]))) fail<ValueError>("{}", args[1].plain()->string());
  return {};
}

Value choose_list(const Args& args) { return args[is_true(number(args[0])) ? 1 : 2]; }

/// A plan keeps no list from one segment to the next, unless it knows the node to make one.
Value choose(const Args& args) { return (*lists::pack({choose_list(args)}).list())[0]; }

constexpr Sort kNumbers[] = {Sort::Number, Sort::Number};
constexpr Sort kTensorAndDim[] = {Sort::Tensor, Sort::Number};
constexpr Sort kListAndIndex[] = {Sort::List, Sort::Number};
constexpr Sort kConditionAndText[] = {Sort::Number, Sort::Text};
constexpr Sort kLists[] = {Sort::List, Sort::List};
constexpr Sort kListAndBounds[] = {Sort::List, Sort::Number, Sort::Number};
constexpr Sort kListAndAny[] = {Sort::List, Sort::Unknown, Sort::Unknown};
constexpr Sort kConditionAndAny[] = {Sort::Number, Sort::Unknown, Sort::Unknown};
constexpr Sort kConditionAndLists[] = {Sort::Number, Sort::List, Sort::List};

constexpr NativeOp on_numbers(std::string_view name, size_t count, Value (*compute)(const Args&)) {
  return {name, kNumbers, count, Sort::Number, compute};
}

constexpr NativeOp kNativeOps[] = {
    {"graph::pack", nullptr, 0, Sort::List, lists::pack},
    {"graph::unpack", kListAndIndex, 1, Sort::Unknown, [](const Args& args) { return args[0]; },
     NativeOp::Results::EachItem},
    {"graph::get", kListAndIndex, 2, Sort::Unknown, lists::get},
    {"graph::len", kLists, 1, Sort::Number, lists::length},
    {"graph::prod", kLists, 1, Sort::Number, lists::product},
    {"graph::range", kNumbers, 2, Sort::List, lists::range},
    {"graph::slice", kListAndBounds, 3, Sort::List, lists::slice},
    {"graph::join", kLists, 2, Sort::List, lists::join},
    {"graph::replace", kListAndAny, 3, Sort::List, lists::replace},
    {"graph::choose", kConditionAndAny, 3, Sort::Unknown, choose},
    {"graph::choose_list", kConditionAndLists, 3, Sort::List, choose_list},
    {"graph::sizes", kTensorAndDim, 1, Sort::List, lists::sizes},
    {"graph::is_floating_point", kTensorAndDim, 1, Sort::Number,
     [](const Args& args) { return of(is_floating(args[0].tensor()->dtype())); }},
    {"graph::size", kTensorAndDim, 2, Sort::Number,
     [](const Args& args) { return of(args[0].tensor()->size(lists::integer(args[1], "dim"))); }},
    {"graph::numel", kTensorAndDim, 1, Sort::Number,
     [](const Args& args) { return of(args[0].tensor()->numel()); }},
    {"graph::item", kTensorAndDim, 1, Sort::Number,
     [](const Args& args) { return of(args[0].tensor()->item()); }, NativeOp::Results::One, true},
    // The executor gives the number to the random ops that follow.
    {"graph::seed", kTensorAndDim, 1, Sort::Unknown, [](const Args& /*args*/) { return Value(); },
     NativeOp::Results::None, true},
    {"graph::check", kConditionAndText, 2, Sort::Unknown, check, NativeOp::Results::None},
    on_numbers("graph::add", 2, binary<plus>),
    on_numbers("graph::sub", 2, binary<minus>),
    on_numbers("graph::mul", 2, binary<times>),
    on_numbers("graph::floordiv", 2, binary<floor_quotient>),
    on_numbers("graph::truediv", 2, binary<true_quotient>),
    on_numbers("graph::mod", 2, binary<modulo>),
    on_numbers("graph::pow", 2, binary<power>),
    on_numbers("graph::min", 2, binary<smaller>),
    on_numbers("graph::max", 2, binary<larger>),
    on_numbers("graph::eq", 2, binary<compare<std::equal_to<>>>),
    on_numbers("graph::ne", 2, binary<compare<std::not_equal_to<>>>),
    on_numbers("graph::lt", 2, binary<compare<std::less<>>>),
    on_numbers("graph::le", 2, binary<compare<std::less_equal<>>>),
    on_numbers("graph::gt", 2, binary<compare<std::greater<>>>),
    on_numbers("graph::ge", 2, binary<compare<std::greater_equal<>>>),
    on_numbers("graph::and", 2, binary<both>),
    on_numbers("graph::or", 2, binary<either>),
    on_numbers("graph::neg", 1, [](const Args& args) { return of(times(-1, number(args[0]))); }),
    on_numbers("graph::not", 1, [](const Args& args) { return of(!is_true(number(args[0]))); }),
    on_numbers("graph::floor", 1, rounded<Rounding::Down>),
    on_numbers("graph::ceil", 1, rounded<Rounding::Up>),
    on_numbers("graph::trunc", 1, rounded<Rounding::TowardZero>),
    on_numbers("graph::round", 1, rounded<Rounding::HalfToEven>),
    on_numbers("graph::sqrt", 1, square_root),
    on_numbers("graph::float", 1, [](const Args& args) { return of(number(args[0]).float64()); }),
};

bool is_of_sort(const Value& value, Sort sort) {
  return sort == Sort::Tensor   ? value.tensor() != nullptr
         : sort == Sort::List   ? value.list() != nullptr
         : sort == Sort::Number ? value.is_number()
                                : true;
}

}  // namespace

const NativeOp* find_native_op(std::string_view name) {
  const auto* found = std::ranges::find(kNativeOps, name, &NativeOp::name);
  return found != std::end(kNativeOps) ? found : nullptr;
}

const NativeOp& list_packing_op() { return kNativeOps[0]; }

const char* sort_name(Sort sort) {
  constexpr const char* kNames[] = {"a tensor", "a number", "a list", "text", "a value"};
  return kNames[static_cast<int>(sort)];
}

Value evaluate(const NativeOp& op, const Value::List& args) {
  for (size_t i = 0; i < op.param_count; ++i) {
    if (!is_of_sort(args[i], op.params[i])) {
      fail<TypeError>("expected argument {} to be {}, but got {}", i + 1, sort_name(op.params[i]),
                      args[i].description());
    }
  }
  return op.compute(args);
}

}  // namespace oploom::runtime
