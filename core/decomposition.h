#pragma once

// A decomposition has no shape rule or kernel: it returns what other ops give, which may be views
// of its arguments. A gradient tape sees only those other ops.

#include <tuple>

#include "core/op.h"

namespace oploom {

/// The work of dispatch().
void run_decomposition(const Op& op, Form form, const Arg* args, Tensor* const* outs);
/// The work of dispatch_view(), for one that returns a list.
void run_decomposition(const Op& op, const Arg* args, std::vector<Tensor>& list);

// A graph runs one as it does a dynamic op, with these as its rule and its kernel.
inline void no_shape_rule(Call& /*call*/) {}
void run_decomposition_into_new_memory(Call& call);

// What generated code stores a function's results with.
inline void set_results(Tensor* results, std::vector<Tensor>* /*list*/, Tensor&& result) {
  results[0] = std::move(result);
}
inline void set_results(Tensor* /*results*/, std::vector<Tensor>* list, std::vector<Tensor>&& all) {
  *list = std::move(all);
}
template <class... Tensors>
void set_results(Tensor* results, std::vector<Tensor>* /*list*/, std::tuple<Tensors...>&& all) {
  std::apply([&](auto&... each) { ((*results++ = std::move(each)), ...); }, all);
}
void set_results(Tensor* results, std::vector<Tensor>* list, bool result);

}  // namespace oploom
