#pragma once

// Gradients of functions of tensors, as in torch.func. See docs/training.md.

#include <functional>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "oploom/tensor.h"

namespace oploom {

/// While it lives, no gradient flows through the ops of this thread.
class OPLOOM_API NoGradGuard {
 public:
  NoGradGuard();
  NoGradGuard(const NoGradGuard&) = delete;
  NoGradGuard& operator=(const NoGradGuard&) = delete;
  ~NoGradGuard();

 private:
  size_t paused_before_;
};

namespace func {
namespace detail {

using Tensors = std::vector<Tensor>;

/// One recorded call of a function from tensors to tensors.
class OPLOOM_API Recording {
 public:
  /// One that `is_kept` copies what others could overwrite, and may be pulled many times.
  Recording(const std::function<Tensors(const Tensors&)>& function, TensorList primals,
            bool is_kept);

  const Tensors& outputs() const { return outputs_; }
  /// The gradient for each primal. An undefined cotangent stands for zeros.
  Tensors pull(TensorList cotangents) const;
  /// The same, for one output of one element.
  Tensors pull_one() const;

 private:
  struct Trace;
  std::shared_ptr<Trace> trace_;
  Tensors outputs_;
};

/// Visits each tensor of a tree: a Tensor, or a tuple, pair, vector, array or map of trees.
template <class Tree, class Visit>
void for_each_leaf(Tree& tree, const Visit& visit) {
  if constexpr (std::is_same_v<Tree, Tensor>) {
    visit(tree);
  } else if constexpr (requires { typename Tree::mapped_type; }) {
    for (auto& entry : tree) for_each_leaf(entry.second, visit);
  } else if constexpr (requires { tree.begin(); }) {
    for (auto& item : tree) for_each_leaf(item, visit);
  } else {
    std::apply([&](auto&... items) { (for_each_leaf(items, visit), ...); }, tree);
  }
}

template <class Tree>
Tensors leaves_of(Tree tree) {
  Tensors leaves;
  for_each_leaf(tree, [&](Tensor& leaf) { leaves.push_back(std::move(leaf)); });
  return leaves;
}

template <class Tree>
Tree with_leaves(Tree tree, const Tensors& leaves) {
  auto next = leaves.begin();
  for_each_leaf(tree, [&](Tensor& leaf) { leaf = *next++; });
  return tree;
}

}  // namespace detail

/// From a function that returns one number, a function that returns the pair of its gradient and
/// its value. The gradient is for the first argument, a tensor or a tree of them, and has its type.
template <class Function>
auto grad_and_value(Function function) {
  return [function]<class Tree>(const Tree& first, const auto&... others) {
    const auto flat = [&](const detail::Tensors& leaves) {
      return detail::Tensors{function(detail::with_leaves(first, leaves), others...)};
    };
    const detail::Recording recording(flat, detail::leaves_of(first), false);
    return std::pair(detail::with_leaves(first, recording.pull_one()), recording.outputs()[0]);
  };
}

/// As grad_and_value(), without the value.
template <class Function>
auto grad(Function function) {
  return [both = grad_and_value(std::move(function))](const auto&... args) {
    return both(args...).first;
  };
}

/// The pair of `function(primals...)` and its pullback, which takes a cotangent like that result,
/// and returns a tuple with the gradient for each primal. Results and primals may be trees.
template <class Function, class... Trees>
auto vjp(const Function& function, const Trees&... primals) {
  using Result = std::decay_t<decltype(function(primals...))>;
  const std::tuple<Trees...> all(primals...);
  Result result;
  const auto flat = [&](const detail::Tensors& leaves) {
    result = std::apply(function, detail::with_leaves(all, leaves));
    return detail::leaves_of(result);
  };
  const auto pullback = [all, recording = detail::Recording(flat, detail::leaves_of(all), true)](
                            const Result& cotangent) {
    return detail::with_leaves(all, recording.pull(detail::leaves_of(cotangent)));
  };
  return std::pair(std::move(result), pullback);
}

}  // namespace func
}  // namespace oploom
