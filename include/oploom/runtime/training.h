#pragma once

// Graphs that compute gradients, and graphs that train. See docs/training.md.

#include <array>
#include <string>
#include <vector>

#include "oploom/runtime/module.h"

namespace oploom::runtime {

/// A graph with further outputs: the gradient of the first output, or of its sum, for each of
/// `wrt`. Those are keys of the graph's parameters, or names of its inputs, state or constants.
OPLOOM_API Graph with_gradients(const Graph& graph, const std::vector<std::string>& wrt);

// The optimisers, with the options and the defaults of torch.optim.

struct Sgd {
  double lr = 1e-3;
  double momentum = 0;
  double dampening = 0;
  double weight_decay = 0;
  bool nesterov = false;
  bool maximize = false;
};

struct AdamW {
  double lr = 1e-3;
  std::array<double, 2> betas = {0.9, 0.999};
  double eps = 1e-8;
  double weight_decay = 1e-2;
  bool amsgrad = false;
  bool maximize = false;
};

/// A graph in which each run takes one step down its first output, on the parameters that require
/// gradients. Those become state, as do the moments, "optimizer.lr" and "optimizer.step".
OPLOOM_API Graph with_optimizer(const Graph& graph, const Sgd& options);
OPLOOM_API Graph with_optimizer(const Graph& graph, const AdamW& options);

/// A graph with copies of these values for its parameters and buffers, by key: for instance a model
/// in eval mode, with the state of a session that trained it. Keys that it lacks are passed over.
OPLOOM_API Graph with_weights(const Graph& graph, const NamedTensors& values);

}  // namespace oploom::runtime
