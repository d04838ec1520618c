#include "tests/op_checks/growth.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace oploom::test {
namespace {

/// Gives the example with something in it repeated `factor` times.
using Growth = std::function<Arguments(int64_t factor)>;

Growth tiling(const Arguments& example, uint32_t subset, bool last_dim) {
  return [=](int64_t factor) {
    Arguments result = example;
    for (Tensor* tensor : tensors_in(result, subset)) {
      if (tensor->dim() > 0) *tensor = tiled(*tensor, last_dim ? tensor->dim() - 1 : 0, factor);
    }
    return result;
  };
}

Growth scaling(const Arguments& example, size_t index) {
  return [=](int64_t factor) {
    Arguments result = example;
    OwnedArg& value = result.values[index];
    if (auto* sizes = std::get_if<Shape>(&value); sizes != nullptr && !sizes->empty()) {
      sizes->back() *= factor;
    } else if (auto* number = std::get_if<Scalar>(&value)) {
      if (number->is_floating()) *number = number->float64() * static_cast<double>(factor);
      if (number->dtype() == kInt64) *number = number->int64() * factor;
    }
    return result;
  };
}

/// The most elements in a tensor of the call, or 0 if it is refused.
int64_t extent_of_call(const Subject& subject, const Arguments& arguments) {
  const std::optional<Tensors> results = attempt(subject, arguments);
  if (!results) return 0;
  int64_t most = 0;
  for (const Tensor& tensor : *results) most = std::max(most, tensor.numel());
  for (const Tensor& tensor : arguments.tensors()) most = std::max(most, tensor.numel());
  return most;
}

struct LinearGrowth {
  Growth growth;
  double elements_per_factor;
};

/// Adds the first candidate that the op accepts, and under which it grows in proportion.
void add_first_linear(const Subject& subject, const std::vector<Growth>& candidates,
                      std::vector<LinearGrowth>& found) {
  constexpr int64_t kStep = 8;
  for (const Growth& growth : candidates) {
    const int64_t once = extent_of_call(subject, growth(kStep));
    const int64_t twice = extent_of_call(subject, growth(2 * kStep));
    if (once > 0 && twice > once && twice <= 3 * once) {
      return found.push_back({growth, static_cast<double>(twice - once) / kStep});
    }
  }
}

/// Whether the work is the size of the first tensor times that of another, which the result hides.
bool multiplies_sizes(const Op& op, bool last_dim) {
  const std::string_view name = op.name;
  return op.channels_last || name.starts_with("index_fill") ||
         (last_dim && name.find("embedding_bag") != std::string_view::npos);
}

std::vector<LinearGrowth> growths_of(const Subject& subject, const Arguments& example) {
  const Tensors tensors = example.tensors();
  const bool has_matrix = std::ranges::any_of(tensors, [](const Tensor& t) { return t.dim() > 1; });
  std::vector<LinearGrowth> found;
  for (const bool last_dim : {false, true}) {
    if (last_dim && !has_matrix) break;
    std::vector<Growth> tilings;
    for (const uint32_t subset : tensor_param_subsets(subject.op)) {
      if (subset == 1 || !multiplies_sizes(subject.op, last_dim))
        tilings.push_back(tiling(example, subset, last_dim));
    }
    add_first_linear(subject, tilings, found);
  }
  if (found.empty() && !tensors.empty() && computes(subject.op)) {
    // An argument may restate the size of the batch.
    std::vector<Growth> both;
    both.reserve(example.values.size());
    for (size_t i = 0; i < example.values.size(); ++i) {
      both.emplace_back(
          [=](int64_t factor) { return scaling(tiling(example, 1, false)(factor), i)(factor); });
    }
    add_first_linear(subject, both, found);
  }
  if (tensors.empty()) {
    std::vector<Growth> scalings;
    scalings.reserve(example.values.size() + 1);
    for (size_t i = 0; i < example.values.size(); ++i) scalings.push_back(scaling(example, i));
    // The first argument may be the side of a square.
    scalings.emplace_back([side = scaling(example, 0)](int64_t factor) {
      return side(std::lround(std::sqrt(factor)));
    });
    add_first_linear(subject, scalings, found);
  }
  return found;
}

}  // namespace

std::vector<uint32_t> tensor_param_subsets(const Op& op) {
  std::vector<uint32_t> subsets;
  for (size_t i = 0; i < op.params.size(); ++i) {
    if (!holds_tensors(op.params[i])) continue;
    const size_t known = subsets.size();
    for (size_t s = 0; s < known; ++s) subsets.push_back(subsets[s] | (1U << i));
    if (known == 0) subsets.push_back(1U << i);
  }
  std::ranges::stable_sort(subsets, std::greater(), std::popcount<uint32_t>);
  return subsets;
}

std::vector<Tensor*> tensors_in(Arguments& arguments, uint32_t subset) {
  std::vector<Tensor*> chosen;
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    if (((subset >> i) & 1) == 0) continue;
    if (auto* tensor = std::get_if<Tensor>(&arguments.values[i])) chosen.push_back(tensor);
    if (auto* list = std::get_if<Tensors>(&arguments.values[i])) {
      for (Tensor& tensor : *list) chosen.push_back(&tensor);
    }
  }
  return chosen;
}

Samples grown(const Subject& subject, const Arguments& example, int64_t elements) {
  Random random;
  Samples samples;
  for (const auto& [growth, elements_per_factor] : growths_of(subject, example)) {
    const auto factor = static_cast<int64_t>(static_cast<double>(elements) / elements_per_factor);
    Arguments sample = growth(factor + 3);
    for (Tensor* tensor : sample.tensors()) *tensor = jittered(random, *tensor);
    // The numbers of a factory may have outgrown a narrow dtype.
    if (takes_tensors(subject.op) || attempt(subject, sample)) samples.push_back(sample);
  }
  return samples;
}

Samples emptied(const Subject& subject, const Arguments& example) {
  Samples samples;
  for (const LinearGrowth& way : growths_of(subject, example)) samples.push_back(way.growth(0));
  // A view's own arguments may pin its shape, but it must still judge an empty input.
  if (samples.empty()) samples.push_back(tiling(example, ~0U, false)(0));
  return samples;
}

}  // namespace oploom::test
