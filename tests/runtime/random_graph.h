#pragma once

#include "tests/runtime/graphs.h"

namespace oploom::test {

/// A seeded graph on two inputs of shape [n, width], with a second, eager way to run it.
class RandomGraph {
 public:
  RandomGraph(uint64_t seed, int64_t width);

  const Graph& graph() const { return graph_; }
  Tensors make_inputs(Random& random, int64_t rows) const;
  /// By one call of the public API for each node.
  Tensors run_eagerly(const Tensors& inputs) const;

 private:
  /// Tensors of the graph by shape: [n, width], [width, n] and [n, 1].
  enum Family : uint8_t { kTall, kWide, kColumn };

  std::string any(Family family);
  void add(Family family, const std::string& op, const std::vector<Argument>& args);
  void add_pointwise(Family family);
  void add_view_or_copy();
  void add_other();

  Random random_;
  int64_t width_;
  Graph graph_;
  std::vector<std::string> values_[3];
  std::string rows_;
};

}  // namespace oploom::test
