#include "oploom/runtime/quantize.h"

#include <cmath>
#include <map>
#include <new>
#include <set>

#include "core/context.h"
#include "core/overlap.h"
#include "runtime/graph/expanded_tensors.h"
#include "runtime/transforms/graph_editing.h"
#include "runtime/transforms/quantizable_layers.h"

namespace oploom::runtime {
namespace {

int64_t bytes_of(const Tensor& tensor) { return tensor.numel() * item_size(tensor.dtype()); }

bool is_finite(const Tensor& tensor) {
  const Tensor dense = Context(kCPU).contiguous(tensor.to(kCPU));
  return visit_dtype(dense.dtype(), [&]<class T>() {
    const T* data = reinterpret_cast<const T*>(dense.data_ptr());
    return std::all_of(data, data + dense.numel(),
                       [](T x) { return std::isfinite(static_cast<double>(x)); });
  });
}

const Op& find_quantizer() {
  const auto ops = builtin_ops();
  return **std::ranges::find_if(ops, &Op::quantizer);
}

/// Constants that are tied, with the layers that read them.
struct TiedWeights {
  std::vector<ValueId> constants;
  std::vector<const QuantizableLayer*> layers;
  bool has_other_readers = false;
};

class Quantizer {
 public:
  Quantizer(const Program& program, const QuantizeOptions& options)
      : program_(program),
        options_(options),
        quantizer_(find_quantizer()),
        found_(find_quantizable_layers(program)),
        names_(program),
        graph_(*program.graph) {}

  Graph run(QuantizeReport& report) {
    const std::vector<TiedWeights> groups = group_constants();
    const auto total =
        std::ranges::count_if(groups, [](auto& each) { return !each.layers.empty(); });
    int64_t done = 0;
    for (const TiedWeights& group : groups) {
      report.weights.push_back(shrink(group));
      if (options_.progress && !group.layers.empty()) options_.progress(++done, total);
    }
    remove_originals();
    return std::move(graph_);
  }

 private:
  const Tensor& value_of(ValueId constant) const { return *program_.constants[constant].tensor(); }

  std::vector<TiedWeights> group_constants() const {
    std::vector<TiedWeights> groups;
    std::map<ValueId, size_t> group_of;
    std::map<const std::byte*, size_t> by_address;
    for (size_t i = 0; i < program_.graph->constants.size(); ++i) {
      const ValueId id = program_.first_constant() + static_cast<ValueId>(i);
      size_t index = by_address.emplace(value_of(id).data_ptr(), groups.size()).first->second;
      if (index == groups.size() ||
          !same_elements(value_of(groups[index].constants[0]), value_of(id))) {
        index = groups.size();
        groups.emplace_back();
      }
      groups[group_of[id] = index].constants.push_back(id);
    }
    // Every use of a constant or its view must be the making of a view, or a layer's weight.
    std::vector<int64_t> uses(groups.size());
    const auto use = [&](ValueId value) {
      const ValueId constant = found_.viewed_constants[value];
      if (constant != kNoValue) ++uses[group_of.at(constant)];
    };
    std::ranges::for_each(program_.outputs, use);
    for (const Instruction& instruction : program_.instructions) {
      if (!makes_view_of_constant(instruction)) instruction.for_each_use(use);
    }
    for (const QuantizableLayer& layer : found_.layers) {
      groups[group_of.at(layer.constant)].layers.push_back(&layer);
    }
    for (size_t i = 0; i < groups.size(); ++i) {
      groups[i].has_other_readers = uses[i] > std::ssize(groups[i].layers);
    }
    return groups;
  }

  bool makes_view_of_constant(const Instruction& instruction) const {
    return !instruction.results.empty() &&
           found_.viewed_constants[instruction.results[0]] != kNoValue;
  }

  std::string reason_to_leave(const TiedWeights& group) const {
    const Tensor& value = value_of(group.constants[0]);
    if (group.layers.empty()) return "not the weight of a linear layer or an embedding";
    if (group.has_other_readers) return "also read by another kind of node";
    if (!contains(quantizer_.dtypes, value.dtype()))
      return format_text("of dtype {}", value.dtype());
    const auto is_repeated = [](const QuantizableLayer* layer) {
      return is_expanded(layer->matrix);
    };
    if (std::ranges::any_of(group.layers, is_repeated)) return "too small to shrink";
    return is_finite(value) ? "" : "not finite";
  }

  QuantizeReport::Weight shrink(const TiedWeights& group) {
    const int64_t bytes = bytes_of(without_repeats(value_of(group.constants[0])));
    QuantizeReport::Weight weight{names_[group.constants[0]], 0, reason_to_leave(group), bytes,
                                  bytes};
    if (!weight.reason.empty()) return weight;
    const bool gives_output = std::ranges::any_of(group.layers, &QuantizableLayer::gives_output);
    const int64_t bits =
        gives_output ? std::max(options_.bits, options_.output_bits) : options_.bits;

    // A layer shares the blocks of the first one that views the weight as it does.
    const auto first_like = [&](const QuantizableLayer* layer) {
      return *std::ranges::find_if(group.layers, [&](const QuantizableLayer* other) {
        return same_elements(other->matrix, layer->matrix);
      });
    };
    std::map<const QuantizableLayer*, Constant> made;
    int64_t new_bytes = 0;
    for (const QuantizableLayer* layer : group.layers) {
      if (first_like(layer) != layer) continue;
      made[layer].value = call(quantizer_.name, {layer->matrix, bits})[0];
      new_bytes += bytes_of(made[layer].value);
    }
    if (new_bytes >= bytes) {
      weight.reason = "too small to shrink";
      return weight;
    }
    for (const QuantizableLayer* layer : group.layers) {
      Constant& blocks = made.at(first_like(layer));
      if (blocks.name.empty()) {
        blocks.name = names_.fresh(format_text("{}.q{}", weight.name, bits));
        graph_.constants.push_back(blocks);
      }
      replace_node(*layer, blocks.name);
    }
    replaced_.insert(group.constants.begin(), group.constants.end());
    return {weight.name, bits, bits != options_.bits ? "gives an output" : "", bytes, new_bytes};
  }

  void replace_node(const QuantizableLayer& layer, const std::string& blocks) {
    const Op& op = *layer.replacement;
    Node& node = graph_.nodes[layer.instruction->node - program_.graph->nodes.data()];
    node = {op.name, {}, {}, node.results, node.line};
    for (int i = 0; i < std::ssize(op.params); ++i) {
      const std::string_view name = op.params[i].name;
      const int bound = layer.rewrite->args[i]->name;
      Argument argument;
      if (i == op.packed_arg) {
        argument = blocks;
      } else if (name == "activation_bits") {
        // The inputs of an output layer have outliers that 8 bits cannot follow.
        argument = layer.gives_output ? 16 : 8;
      } else if (name == "out_dtype") {
        argument = layer.matrix.dtype();
      } else if (bound != kNoName && layer.bindings[bound]) {
        argument = names_.argument_for(*layer.bindings[bound]);
      }
      node.args.push_back(std::move(argument));
    }
  }

  void remove_originals() {
    std::set<std::string> gone;
    for (size_t id = 0; id < program_.value_count(); ++id) {
      if (replaced_.contains(found_.viewed_constants[id]))
        gone.insert(names_[static_cast<ValueId>(id)]);
    }
    std::erase_if(graph_.constants, [&](const Constant& each) { return gone.contains(each.name); });
    std::erase_if(graph_.parameters,
                  [&](const Parameter& each) { return gone.contains(each.value); });
    std::vector<Node> kept;
    std::vector<bool> is_gone(graph_.nodes.size());
    for (const Instruction& instruction : program_.instructions) {
      is_gone[instruction.node - program_.graph->nodes.data()] =
          makes_view_of_constant(instruction) &&
          replaced_.contains(found_.viewed_constants[instruction.results[0]]);
    }
    for (size_t i = 0; i < is_gone.size(); ++i) {
      if (!is_gone[i]) kept.push_back(std::move(graph_.nodes[i]));
    }
    graph_.nodes = std::move(kept);
  }

  const Program& program_;
  const QuantizeOptions& options_;
  const Op& quantizer_;
  QuantizableLayers found_;
  ValueNames names_;
  Graph graph_;
  std::set<ValueId> replaced_;
};

}  // namespace

Graph quantize(const Graph& graph, const QuantizeOptions& options, QuantizeReport* report) try {
  for (const auto& [name, bits] :
       {std::pair("bits", options.bits), {"output_bits", options.output_bits}}) {
    if (bits != 4 && bits != 8)
      fail<ValueError>("expected {} to be 4 or 8, but got {}", name, bits);
  }
  const Program program = compile_whole(graph);
  QuantizeReport made;
  Graph result = Quantizer(program, options).run(made);
  if (report != nullptr) *report = std::move(made);
  return result;
} catch (const std::bad_alloc&) {
  throw OutOfMemoryError("out of host memory while quantizing a graph");
}

std::string QuantizeReport::text() const {
  const auto megabytes = [](int64_t bytes) {
    return format_text("{:.2f} MB", static_cast<double>(bytes) / 1e6);
  };
  std::map<std::pair<int64_t, std::string>, std::vector<const Weight*>> outcomes;
  for (const Weight& weight : weights) outcomes[{-weight.bits, weight.reason}].push_back(&weight);
  std::string text;
  Weight all;
  for (const auto& [outcome, members] : outcomes) {
    Weight sum = *members[0];
    for (size_t i = 1; i < members.size(); ++i) {
      sum.bytes_before += members[i]->bytes_before;
      sum.bytes_after += members[i]->bytes_after;
    }
    all.bytes_before += sum.bytes_before;
    all.bytes_after += sum.bytes_after;
    text += sum.bits > 0 ? format_text("{} bits", sum.bits) : "left";
    if (!sum.reason.empty()) text += format_text(" ({})", sum.reason);
    text += ": " + sum.name;
    if (members.size() > 1) text += format_text(" and {} more", members.size() - 1);
    text += ", " + megabytes(sum.bytes_before);
    text += sum.bits > 0 ? format_text(" -> {}\n", megabytes(sum.bytes_after)) : "\n";
  }
  return text +
         format_text("total: {} -> {}\n", megabytes(all.bytes_before), megabytes(all.bytes_after));
}

}  // namespace oploom::runtime
