// An optimiser is pointwise nodes at the end of the graph, and the weights are its state. The
// planner fuses those nodes, and runs them in place: see runtime/plan/state_commit.cc.

#include <cmath>
#include <new>

#include "core/backend.h"
#include "core/random_stream.h"
#include "core/tensor_layout.h"
#include "oploom/runtime/training.h"
#include "runtime/graph/expanded_tensors.h"
#include "runtime/transforms/backward_pass.h"

namespace oploom::runtime {
namespace {

constexpr std::string_view kPrefix = "optimizer.";

Value number(double value) { return Value(Arg(value)); }

void check_option(const char* name, double value, double below = INFINITY) {
  if (value >= 0 && value < below) return;
  fail<ValueError>("expected {} to be at least 0 and below {}, but got {}", name, below, value);
}

class Trainer {
 public:
  /// A parameter that the loss depends on.
  struct Weight {
    std::string key;
    /// Its position in the graph's state.
    size_t variable;
    Value value;
    Value gradient;
  };

  Trainer(const Graph& graph, double lr)
      : program_(compile_whole(graph)), graph_(graph), names_(program_), writer_(graph_, names_) {
    check_option("lr", lr);
    for (const StateVariable& variable : graph.state) {
      if (!variable.public_name().starts_with(kPrefix)) continue;
      fail<ValueError>("the graph has an optimiser already: '{}'", variable.public_name());
    }
    find_weights();
    writer_.set_stem("update");
    rate_ = add_state("lr", lr, kFloat64);
    count("step", 0);
    if (std::ranges::any_of(program_.instructions, &Instruction::is_random)) seed_random_ops();
  }

  const std::vector<Weight>& weights() const { return weights_; }
  Value ask(Service service, Value::List args) { return serve(writer_, service, std::move(args)); }

  Value add_state(const std::string& name, Scalar first, ScalarType dtype, IntList sizes = {}) {
    const Tensor one = allocate_tensor(Dims(sizes.size(), 1), dtype, kCPU);
    fill_elements(one, first);
    const std::string key = std::string(kPrefix) + name;
    return writer_.symbol(
        graph_.add_state(names_.fresh("optimizer"), expanded_like(one, sizes), key));
  }

  /// Zeros at first. Its name is that which torch.optim gives it.
  Value add_moment(const Weight& weight, const char* name) {
    const Tensor like = graph_.state[weight.variable].first;
    return add_state(weight.key + "." + name, 0, like.dtype(), like.sizes());
  }

  Value update(const Value& state, const Value& next) {
    graph_.update(writer_.name_of(state), writer_.name_of(next));
    return next;
  }

  /// `state = decay * state + weight * other * factor`.
  Value accumulate(const Value& state, double decay, double weight, const Value& other,
                   const Value& factor = number(1)) {
    return update(state, like(state, ask(Service::MovingSum,
                                         {state, other, factor, number(decay), number(weight)})));
  }

  void descend(const Weight& weight, const Value& direction, double decay) {
    const Value next = ask(Service::Descend, {weight.value, direction, rate_, number(decay)});
    graph_.state[weight.variable].next = writer_.name_of(like(weight.value, next));
  }

  Graph finish() { return std::move(graph_); }

 private:
  /// The optimiser's own numbers are float64, which would promote a tensor that has no dims.
  Value like(const Value& model, const Value& tensor) {
    return ask(Service::UndoPromotion, {tensor, model});
  }

  void find_weights() {
    std::vector<const Parameter*> parameters;
    std::vector<ValueId> values;
    for (const Parameter& parameter : program_.graph->parameters) {
      const ValueId value = names_.find(parameter.value);
      if (!parameter.requires_grad || std::ranges::count(values, value) > 0) continue;
      parameters.push_back(&parameter);
      values.push_back(value);
    }
    const Value::List gradients = append_backward_pass(program_, graph_, names_, writer_, values);
    for (size_t i = 0; i < values.size(); ++i) {
      // As in PyTorch, a parameter that gets no gradient does not decay either.
      if (gradients[i].is_none()) continue;
      const size_t index = as_state(*parameters[i]);
      const StateVariable& variable = graph_.state[index];
      weights_.push_back({parameters[i]->key, index,
                          writer_.symbol(variable.next.empty() ? variable.name : variable.next),
                          gradients[i]});
    }
    if (weights_.empty()) {
      fail<ValueError>("the first output depends on no parameter that requires a gradient");
    }
  }

  size_t as_state(const Parameter& parameter) {
    const auto constant = std::ranges::find(graph_.constants, parameter.value, &Constant::name);
    if (constant != graph_.constants.end()) {
      graph_.add_state(constant->name, constant->value,
                       parameter.key == constant->name ? "" : parameter.key);
      graph_.constants.erase(constant);
    }
    const auto found = std::ranges::find(graph_.state, parameter.value, &StateVariable::name);
    if (found == graph_.state.end()) {
      fail<ValueError>("the parameter '{}' cannot be trained, since it is a view", parameter.key);
    }
    return found - graph_.state.begin();
  }

  Value count(const std::string& name, int64_t first) {
    Value state = add_state(name, first, kInt64);
    update(state, ask(Service::AddGradients, {state, Value(Arg(1))}));
    return state;
  }

  /// So that a saved state decides what dropout draws next.
  void seed_random_ops() {
    const RandomStream stream = next_random_stream();
    const Value seed =
        count("seed", static_cast<int64_t>((stream.seed + (stream.call << 40)) >> 1));
    writer_.compute(*find_native_op("graph::seed"), {seed}, Symbol::OfNumber);
    std::ranges::rotate(graph_.nodes, graph_.nodes.end() - 1);
  }

  Program program_;
  Graph graph_;
  ValueNames names_;
  NodeWriter writer_;
  std::vector<Weight> weights_;
  Value rate_;
};

Graph trained_by(const Graph& graph, const Sgd& options) {
  check_option("momentum", options.momentum);
  check_option("weight_decay", options.weight_decay);
  if (options.nesterov && (options.momentum == 0 || options.dampening != 0)) {
    fail<ValueError>("nesterov needs a momentum, and no dampening");
  }
  Trainer trainer(graph, options.lr);
  const auto sum_of = [&](const Value& a, double a_weight, const Value& b, double b_weight) {
    return trainer.ask(Service::MovingSum, {a, b, number(1), number(a_weight), number(b_weight)});
  };
  // The first step is not dampened.
  const Value share =
      options.dampening != 0 ? trainer.add_state("gradient_share", 1, kFloat64) : number(1);
  for (const Trainer::Weight& weight : trainer.weights()) {
    Value direction = weight.gradient;
    if (options.maximize || options.weight_decay != 0) {
      direction = sum_of(direction, options.maximize ? -1 : 1, weight.value, options.weight_decay);
    }
    if (options.momentum != 0) {
      const Value velocity = trainer.accumulate(trainer.add_moment(weight, "momentum_buffer"),
                                                options.momentum, 1, direction, share);
      direction = options.nesterov ? sum_of(direction, 1, velocity, options.momentum) : velocity;
    }
    trainer.descend(weight, direction, 0);
  }
  if (options.dampening != 0) trainer.accumulate(share, 0, 1 - options.dampening, number(1));
  return trainer.finish();
}

Graph trained_by(const Graph& graph, const AdamW& options) {
  const auto [first, second] = options.betas;
  for (const double beta : options.betas) check_option("each of betas", beta, 1);
  check_option("eps", options.eps);
  check_option("weight_decay", options.weight_decay);
  Trainer trainer(graph, options.lr);
  // `1 - beta ** step`, as the moving mean of ones.
  const auto correction = [&](const char* name, double beta) {
    return trainer.accumulate(trainer.add_state(name, 0, kFloat64), beta, 1 - beta, number(1));
  };
  const Value mean_weight = correction("bias_correction1", first);
  const Value square_weight = correction("bias_correction2", second);
  for (const Trainer::Weight& weight : trainer.weights()) {
    const Value mean =
        trainer.accumulate(trainer.add_moment(weight, "exp_avg"), first,
                           options.maximize ? first - 1 : 1 - first, weight.gradient);
    Value square = trainer.accumulate(trainer.add_moment(weight, "exp_avg_sq"), second, 1 - second,
                                      weight.gradient, weight.gradient);
    if (options.amsgrad) {
      const Value highest = trainer.add_moment(weight, "max_exp_avg_sq");
      square = trainer.update(highest, trainer.ask(Service::RunningMaximum, {highest, square}));
    }
    trainer.descend(weight,
                    trainer.ask(Service::AdamDirection,
                                {mean, square, mean_weight, square_weight, number(options.eps)}),
                    options.weight_decay);
  }
  return trainer.finish();
}

template <class Options>
Graph with_typed_errors(const Graph& graph, const Options& options) try {
  return trained_by(graph, options);
} catch (const std::bad_alloc&) {
  throw OutOfMemoryError("out of host memory while adding an optimiser to a graph");
}

}  // namespace

Graph with_optimizer(const Graph& graph, const Sgd& options) {
  return with_typed_errors(graph, options);
}

Graph with_optimizer(const Graph& graph, const AdamW& options) {
  return with_typed_errors(graph, options);
}

}  // namespace oploom::runtime
