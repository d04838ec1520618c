#pragma once

// What generated code is written in: typed arguments into the dispatcher, and out again to typed
// shape rules and kernels.

#include <tuple>
#include <utility>

#include "core/context.h"
#include "core/dispatch.h"

namespace oploom {

using Args = std::initializer_list<Arg>;

inline Tensor run_functional(const Op& op, Args args) {
  Tensor result;
  Tensor* outs[] = {&result};
  dispatch(op, Form::Functional, args.begin(), outs);
  return result;
}

template <class Tuple>
Tuple run_functional(const Op& op, Args args) {
  Tuple results;
  const auto outs = std::apply([](auto&... each) { return std::array{&each...}; }, results);
  dispatch(op, Form::Functional, args.begin(), outs.data());
  return results;
}

inline bool run_predicate(const Op& op, Args args) { return run_functional(op, args).item<bool>(); }

inline Tensor& run_into(const Op& op, Form form, Tensor& out, Args args) {
  Tensor* outs[] = {&out};
  dispatch(op, form, args.begin(), outs);
  return out;
}

template <class... Tensors>
std::tuple<Tensors&...> run_into(const Op& op, Form form, std::tuple<Tensors&...> outs, Args args) {
  const auto pointers = std::apply([](auto&... each) { return std::array{&each...}; }, outs);
  dispatch(op, form, args.begin(), pointers.data());
  return outs;
}

inline Tensor run_view(const Op& op, Args args) {
  Tensor view;
  dispatch_view(op, args.begin(), &view, nullptr);
  return view;
}

inline std::vector<Tensor> run_views(const Op& op, Args args) {
  std::vector<Tensor> views;
  dispatch_view(op, args.begin(), nullptr, &views);
  return views;
}

/// The value of an optional argument, read with the given accessor of Arg.
template <auto Read>
auto optional_arg(const Arg& arg) {
  using Value = std::decay_t<decltype((arg.*Read)())>;
  using Optional =
      std::conditional_t<std::is_same_v<Value, IntList>, OptionalIntList, std::optional<Value>>;
  return arg.is_none() ? Optional(std::nullopt) : Optional((arg.*Read)());
}

/// An `int[N]`, in which one integer stands for N of it.
inline Dims repeated_integers(const Arg& arg, size_t length) {
  const IntList given = arg.integers();
  return given.size() == 1 ? Dims(length, given[0]) : Dims(given);
}

/// A `float[N]` or `bool[N]`, which must have N items.
template <class T>
ArrayRef<T> fixed_list(ArrayRef<T> list, size_t length, const char* name) {
  if (list.size() != length) {
    fail<ValueError>("expected {} to have {} items, but got {}", name, length, list.size());
  }
  return list;
}

inline void set_specs(Call& call, TensorSpec&& spec) { call.specs[0] = std::move(spec); }

template <size_t Count>
void set_specs(Call& call, TensorSpecs<Count>&& specs) {
  for (size_t i = 0; i < Count; ++i) call.specs[i] = std::move(specs[i]);
}

}  // namespace oploom
