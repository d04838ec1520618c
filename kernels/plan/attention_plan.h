#pragma once

// Attention as a batch of heads, each a few matrices.

#include <optional>

#include "kernels/plan/matrix.h"

namespace oploom {

struct AttentionPlan {
  enum Slot : uint8_t { kQuery, kKey, kValue, kMask };

  int64_t queries;
  int64_t keys;
  /// The length of a query or a key, and of a value.
  int64_t depth;
  int64_t width;
  /// Those of the first head.
  Matrix query;
  Matrix key;
  Matrix value;
  Matrix mask;
  double scale;
  bool causal;
  /// Dim -3 of the result, and the dims before it.
  LoopDim heads;
  LoopNest batch;
  /// How many neighbouring heads share one of the key, and one of the value.
  int64_t key_group;
  int64_t value_group;
};

/// `out` is not empty.
OPLOOM_API AttentionPlan plan_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                                        const std::optional<Tensor>& mask, bool causal,
                                        std::optional<double> scale, const Tensor& out);

}  // namespace oploom
