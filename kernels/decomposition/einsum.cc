// einsum and tensordot. Each dim gets a label, and pairs of operands are contracted by batched
// matrix products, the pair with the smallest result first.

#include <algorithm>
#include <bitset>
#include <cmath>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

// The letters, in the order of an implicit result, and then the dims of an ellipsis.
constexpr int64_t kLetters = 52;
constexpr int64_t kLabels = 2 * kMaxRank;
constexpr int64_t kEllipsis = -1;

using LabelSet = std::bitset<kLabels>;

struct Operand {
  Tensor tensor;
  Dims labels;

  int64_t dim_of(int64_t label) const { return std::ranges::find(labels, label) - labels.begin(); }
};

LabelSet set_of(IntList labels) {
  LabelSet set;
  for (const int64_t label : labels) set.set(label);
  return set;
}

Dims only(IntList labels, const LabelSet& wanted) {
  Dims kept;
  for (const int64_t label : labels) {
    if (wanted[label]) kept.push_back(label);
  }
  return kept;
}

Dims joined(std::initializer_list<IntList> lists) {
  Dims all;
  for (const IntList list : lists) {
    for (const int64_t item : list) all.push_back(item);
  }
  return all;
}

Tensor ordered(const Operand& operand, IntList labels) {
  Dims order;
  for (const int64_t label : labels) order.push_back(operand.dim_of(label));
  return operand.tensor.permute(order);
}

Operand summed_down_to(const Operand& operand, const LabelSet& kept,
                       std::optional<ScalarType> dtype) {
  Dims dims;
  for (const int64_t label : only(operand.labels, ~kept)) dims.push_back(operand.dim_of(label));
  if (dims.empty()) return operand;
  return {operand.tensor.sum(dims, false, dtype), only(operand.labels, kept)};
}

Tensor product(const Tensor& a, const Tensor& b) {
  const bool is_logic = a.dtype() == kBool && b.dtype() == kBool;
  return is_logic ? a.to(kInt64).matmul(b.to(kInt64)).ne(0) : a.matmul(b);
}

class Contraction {
 public:
  /// A label that it has twice takes the diagonal.
  void add(const Tensor& tensor, IntList labels) {
    Operand operand{tensor, Dims(labels)};
    for (int64_t d = tensor.dim(); d-- > 0;) {
      const int64_t label = operand.labels[d];
      const int64_t size = operand.tensor.size(d);
      const int64_t first = operand.dim_of(label);
      const bool broadcasts = first == d && (size == 1 || sizes_[label] == 1);
      const int64_t other = first < d ? operand.tensor.size(first) : sizes_[label];
      if (!broadcasts && size != other) {
        fail<ValueError>("dim {} of operand {} has size {}, but the same index has {} elsewhere", d,
                         operands_.size(), size, other);
      }
      if (first == d) {
        if (size != 1) sizes_[label] = size;
        continue;
      }
      operand.tensor = operand.tensor.diagonal(0, first, d).movedim(-1, first);
      std::rotate(&operand.labels[d], &operand.labels[d] + 1, operand.labels.end());
      operand.labels.resize(operand.labels.size() - 1, 0);
    }
    operands_.push_back(std::move(operand));
  }

  Tensor result(IntList labels) {
    for (Operand& operand : operands_) drop_broadcast_dims(operand);
    while (operands_.size() > 1) contract_cheapest_pair(set_of(labels));
    return ordered(summed_down_to(operands_[0], set_of(labels), std::nullopt), labels);
  }

 private:
  Dims sizes_of(IntList labels) const {
    Dims sizes;
    for (const int64_t label : labels) sizes.push_back(sizes_[label]);
    return sizes;
  }

  void drop_broadcast_dims(Operand& operand) const {
    LabelSet whole;
    Dims dims;
    for (int64_t d = 0; d < operand.tensor.dim(); ++d) {
      whole[operand.labels[d]] = operand.tensor.size(d) == sizes_[operand.labels[d]];
      if (!whole[operand.labels[d]]) dims.push_back(d);
    }
    if (!dims.empty()) operand = {operand.tensor.squeeze(dims), only(operand.labels, whole)};
  }

  /// The labels that outlive a contraction of those two.
  LabelSet needed_after(size_t i, size_t j, LabelSet needed) const {
    for (size_t k = 0; k < operands_.size(); ++k) {
      if (k != i && k != j) needed |= set_of(operands_[k].labels);
    }
    return needed;
  }

  void contract_cheapest_pair(const LabelSet& output) {
    std::pair<size_t, size_t> best{0, 1};
    double least = INFINITY;
    // Past a dozen operands, the search would cost more than it saves.
    const size_t count = operands_.size() > 2 ? std::min<size_t>(operands_.size(), 12) : 0;
    for (size_t j = 1; j < count; ++j) {
      for (size_t i = 0; i < j; ++i) {
        const LabelSet left = (set_of(operands_[i].labels) | set_of(operands_[j].labels)) &
                              needed_after(i, j, output);
        double elements = 1;
        for (int64_t label = 0; label < kLabels; ++label) {
          if (left[label]) elements *= static_cast<double>(sizes_[label]);
        }
        if (elements < least) std::tie(least, best) = std::pair(elements, std::pair(i, j));
      }
    }
    const auto [i, j] = best;
    operands_[i] = contracted(operands_[i], operands_[j], needed_after(i, j, output));
    operands_.erase(operands_.begin() + static_cast<int64_t>(j));
  }

  Operand contracted(const Operand& first, const Operand& second, const LabelSet& needed) const {
    const LabelSet shared = set_of(first.labels) & set_of(second.labels);
    const Operand a = summed_down_to(first, needed | shared, first.tensor.dtype());
    const Operand b = summed_down_to(second, needed | shared, second.tensor.dtype());
    const Dims batch = only(a.labels, shared & needed);
    const Dims depth = only(a.labels, shared & ~needed);
    const Dims rows = only(a.labels, ~shared);
    const Dims columns = only(b.labels, ~shared);
    const auto as_matrices = [&](const Operand& operand, IntList down, IntList across) {
      const Dims matrix{checked_numel(sizes_of(down)), checked_numel(sizes_of(across))};
      return ordered(operand, joined({batch, down, across}))
          .reshape(joined({sizes_of(batch), matrix}));
    };
    const Tensor left = as_matrices(a, rows, depth);
    const Tensor right = as_matrices(b, depth, columns);
    const Dims labels = joined({batch, rows, columns});
    return {(depth.empty() ? left.mul(right) : product(left, right)).reshape(sizes_of(labels)),
            labels};
  }

  std::vector<Operand> operands_;
  Dims sizes_ = Dims(kLabels, 1);
};

/// With kEllipsis for `...`.
Dims parse_labels(std::string_view text) {
  Dims labels;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter >= 'A' && letter <= 'Z') {
      labels.push_back(letter - 'A');
    } else if (letter >= 'a' && letter <= 'z') {
      labels.push_back(letter - 'a' + kLetters / 2);
    } else if (text.substr(i).starts_with("...") && std::ranges::count(labels, kEllipsis) == 0) {
      labels.push_back(kEllipsis);
      i += 2;
    } else if (letter != ' ') {
      fail<ValueError>("expected letters and at most one '...', but got '{}'", text);
    }
  }
  return labels;
}

/// The dims of an ellipsis line up from the last, as in broadcasting.
Dims with_ellipsis_of(IntList labels, int64_t length) {
  Dims all;
  for (const int64_t label : labels) {
    if (label != kEllipsis) all.push_back(label);
    for (int64_t d = length; d-- > 0 && label == kEllipsis;) all.push_back(kLetters + d);
  }
  return all;
}

}  // namespace

Tensor decomposition::einsum(std::string_view equation, TensorList tensors) {
  const size_t arrow = equation.find("->");
  std::string_view terms = equation.substr(0, arrow);
  if (std::ranges::count(terms, ',') + 1 != std::ssize(tensors)) {
    fail<ValueError>("expected an operand for each term of '{}', but got {}", terms,
                     tensors.size());
  }
  Contraction contraction;
  Dims uses(kLabels, 0);
  int64_t longest = 0;
  for (const Tensor& tensor : tensors) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    const Dims parsed = parse_labels(term);
    const int64_t length = std::max<int64_t>(tensor.dim() - std::ssize(parsed) + 1, 0);
    const Dims labels = with_ellipsis_of(parsed, length);
    if (std::ssize(labels) != tensor.dim()) {
      fail<ValueError>("the term '{}' does not fit shape {}", term, tensor.sizes());
    }
    if (std::ranges::count(parsed, kEllipsis) > 0) longest = std::max(longest, length);
    for (const int64_t label : labels) ++uses[label];
    contraction.add(tensor, labels);
  }

  Dims output{kEllipsis};
  for (int64_t label = 0; label < kLetters; ++label) {
    if (uses[label] == 1) output.push_back(label);
  }
  if (arrow != std::string_view::npos) output = parse_labels(equation.substr(arrow + 2));
  output = with_ellipsis_of(output, longest);
  if (set_of(output).count() < output.size() ||
      std::ranges::count(output, 0, [&](int64_t label) { return uses[label]; }) > 0) {
    fail<ValueError>("expected the result of '{}' to have the operands' letters, each once",
                     equation);
  }
  return contraction.result(output);
}

Tensor decomposition::tensordot(const Tensor& self, const Tensor& other, IntList dims_self,
                                IntList dims_other) {
  check_same_dtype(other, self, "other");
  if (dims_self.size() != dims_other.size()) {
    fail<ValueError>("expected a dim for each of {}, but got {}", dims_self, dims_other);
  }
  Dims left;
  Dims right;
  for (int64_t d = 0; d < self.dim(); ++d) left.push_back(d);
  for (int64_t d = 0; d < other.dim(); ++d) right.push_back(kMaxRank + d);
  LabelSet summed;
  for (size_t i = 0; i < dims_self.size(); ++i) {
    check_least_rank(self, 1, "self");
    check_least_rank(other, 1, "other");
    const int64_t label = wrap_dim(dims_self[i], self.dim());
    int64_t& partner = right[wrap_dim(dims_other[i], other.dim())];
    if (summed[label] || partner < kMaxRank) {
      fail<ValueError>("expected no dim twice, but got {} and {}", dims_self, dims_other);
    }
    summed.set(partner = label);
  }
  Contraction contraction;
  contraction.add(self, left);
  contraction.add(other, right);
  return contraction.result(only(joined({left, right}), ~summed));
}

Tensor decomposition::tensordot(const Tensor& self, const Tensor& other, int64_t dims) {
  if (dims < 0 || dims > std::min(self.dim(), other.dim())) {
    fail<ValueError>("cannot sum {} dims of shapes {} and {}", dims, self.sizes(), other.sizes());
  }
  Dims last;
  Dims first;
  for (int64_t d = 0; d < dims; ++d) {
    last.push_back(d - dims);
    first.push_back(d);
  }
  return decomposition::tensordot(self, other, last, first);
}

}  // namespace oploom
