#include "runtime/transforms/backward_pass.h"

#include "core/dispatch.h"
#include "runtime/graph/list_ops.h"

namespace oploom::runtime {
namespace {

class BackwardPass {
 public:
  BackwardPass(const Program& program, Graph& graph, ValueNames& names, NodeWriter& writer)
      : program_(program),
        graph_(graph),
        names_(names),
        writer_(writer),
        facts_(program.value_count()) {}

  Value::List run(ArrayRef<ValueId> wrt) {
    for (const ValueId value : wrt) facts_[value].is_active = true;
    for (const Instruction& instruction : program_.instructions) {
      program_.on_behalf_of(instruction, [&] { follow(instruction); });
    }
    const ValueId output = resolved(program_.outputs[0]);
    writer_.set_stem("grad");
    if (facts_[output].is_active) {
      facts_[output].gradient = serve(writer_, Service::FirstGradient, {symbol_for(output)});
    }
    for (auto at = program_.instructions.rbegin(); at != program_.instructions.rend(); ++at) {
      if (at->op != nullptr) program_.on_behalf_of(*at, [&] { pull_through(*at); });
    }
    Value::List gradients;
    for (const ValueId value : wrt) gradients.push_back(facts_[value].gradient);
    return gradients;
  }

 private:
  struct Facts {
    const Instruction* maker = nullptr;
    /// It depends on `wrt` through arguments that pass a gradient.
    bool is_active = false;
    /// The value that it is, if it was only taken out of a list again.
    ValueId same_as = kNoValue;
    /// Of a list that an op made: the values that were taken out of it, and from where.
    std::vector<std::pair<int64_t, ValueId>> items;
    Value symbol;
    Value gradient;
  };

  ValueId resolved(ValueId value) const {
    return facts_[value].same_as != kNoValue ? facts_[value].same_as : value;
  }

  /// The items of a list, if the graph spells them out.
  const std::vector<Term>* items_of(const Term& term) const {
    if (term.is_list) return &term.items;
    const Instruction* maker =
        term.value != kNoValue ? facts_[resolved(term.value)].maker : nullptr;
    return maker != nullptr && maker->native == &list_packing_op() ? &maker->args : nullptr;
  }

  bool is_active(const Term& term) const {
    if (const std::vector<Term>* items = items_of(term)) {
      return std::ranges::any_of(*items, [&](const Term& item) { return is_active(item); });
    }
    return term.value != kNoValue && facts_[resolved(term.value)].is_active;
  }

  static const Op& entry_of(const Instruction& instruction) {
    std::array<Arg, kMaxArguments> literals;
    std::ranges::transform(instruction.args, literals.begin(), &Term::literal);
    return select_case(*instruction.op, literals.data());
  }

  Needs needs_for(const Instruction& instruction) const {
    const Op& op = entry_of(instruction);
    const Arg dtype = op.dtype_arg >= 0 ? instruction.args[op.dtype_arg].literal : Arg();
    if (!dtype.is_none() && !is_floating(dtype.dtype())) return {};
    uint32_t active = 0;
    for (size_t i = 0; i < op.params.size(); ++i)
      active |= is_active(instruction.args[i]) ? 1U << i : 0;
    return needs_of(op, active);
  }

  void follow(const Instruction& instruction) {
    for (const ValueId result : instruction.results) facts_[result].maker = &instruction;
    if (instruction.op == nullptr) return follow_native(instruction);
    const uint32_t active = needs_for(instruction).results;
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      facts_[instruction.results[i]].is_active = (active >> (instruction.unpacks ? 0 : i) & 1) != 0;
    }
  }

  /// As in PyTorch, a number has no gradient.
  void follow_native(const Instruction& instruction) {
    const NativeOp& op = *instruction.native;
    const auto is_any_active = [&](const Term& term) { return is_active(term); };
    if (&op == &list_packing_op() || op.result == Sort::Number || op.compute == lists::sizes ||
        op.results == NativeOp::Results::None ||
        std::ranges::none_of(instruction.args, is_any_active)) {
      return;
    }
    const bool takes_one = op.compute == lists::get && instruction.args[1].literal.is_number();
    if (!takes_one && !instruction.unpacks) {
      fail<NotImplementedError>("no gradient flows through this node, whose choice is not fixed");
    }
    const Term& list = instruction.args[0];
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      const ValueId result = instruction.results[i];
      const int64_t index =
          takes_one ? instruction.args[1].literal.integer() : static_cast<int64_t>(i);
      const std::vector<Term>* items = items_of(list);
      if (items == nullptr) {
        facts_[result].is_active = true;
        facts_[resolved(list.value)].items.emplace_back(index, result);
      } else if (const size_t place = index < 0 ? index + items->size() : index;
                 place < items->size() && (*items)[place].value != kNoValue) {
        facts_[result].same_as = resolved((*items)[place].value);
      }
    }
  }

  /// A result that the graph left unnamed gets a name.
  std::string name_of(ValueId value) {
    if (names_[value] != "_") return names_[value];
    const Instruction* maker = facts_[value].maker;
    const auto place = std::ranges::find(maker->results, value) - maker->results.begin();
    std::vector<std::string>& given =
        graph_.nodes[maker->node - program_.graph->nodes.data()].results;
    if (given.size() == maker->results.size()) return given[place] = names_.fresh("kept");
    if (given[0] == "_") given[0] = names_.fresh("kept");
    const Value::List args{writer_.symbol(given[0], Symbol::OfTensors), Value(Arg(place))};
    return writer_.name_of(writer_.compute(*find_native_op("graph::get"), args, Symbol::OfTensor));
  }

  Symbol::Sort sort_of(ValueId value, const Param* param) const {
    const Instruction* maker = facts_[value].maker;
    if (maker == nullptr) return Symbol::OfTensor;
    const bool of_tensors =
        maker->op != nullptr || (param != nullptr && param->type <= ArgType::TensorList);
    if (maker->makes_list()) return of_tensors ? Symbol::OfTensors : Symbol::OfNumbers;
    if (maker->op != nullptr) return Symbol::OfTensor;
    if (maker->native->result == Sort::Number) return Symbol::OfNumber;
    return of_tensors || param == nullptr ? Symbol::OfTensor : Symbol::OfNumber;
  }

  const Value& symbol_for(ValueId given, const Param* param = nullptr) {
    const ValueId value = resolved(given);
    Value& symbol = facts_[value].symbol;
    if (symbol.is_none()) symbol = writer_.symbol(name_of(value), sort_of(value, param));
    return symbol;
  }

  Value value_of(const Term& term, const Param& param) {
    if (const std::vector<Term>* items = items_of(term)) {
      Value::List values;
      for (const Term& item : *items) values.push_back(value_of(item, param));
      return Value(std::move(values));
    }
    return term.value != kNoValue ? symbol_for(term.value, &param) : Value(term.literal);
  }

  void add_gradient(Value& total, const Value& gradient) {
    total = total.is_none() ? gradient : serve(writer_, Service::AddGradients, {total, gradient});
  }

  void hand_on(const Term& term, const Value& gradient) {
    if (gradient.is_none() || !is_active(term)) return;
    if (const std::vector<Term>* items = items_of(term)) {
      for (size_t i = 0; i < items->size(); ++i) hand_on((*items)[i], (*gradient.list())[i]);
    } else if (symbol_for(term.value).is_tensor()) {
      add_gradient(facts_[resolved(term.value)].gradient, gradient);
    } else {
      fail<NotImplementedError>("a gradient needs the items of a list by name; unpack it first");
    }
  }

  /// The list's length is not known, so the same view of zeros gives the other items.
  Value gradient_of_whole_list(const Instruction& instruction, const Value::List& args) {
    const NativeOp& get = *find_native_op("graph::get");
    Value::List zeros = args;
    zeros[0] = serve(writer_, Service::ZeroGradient, {args[0]});
    Value list = writer_.call(*instruction.op, zeros);
    for (const auto& [index, item] : facts_[instruction.results[0]].items) {
      if (facts_[item].gradient.is_none()) continue;
      Value total = writer_.compute(get, {list, Value(Arg(index))}, Symbol::OfTensor);
      add_gradient(total, facts_[item].gradient);
      list = writer_.compute(*find_native_op("graph::replace"), {list, Value(Arg(index)), total},
                             Symbol::OfTensors);
    }
    return list;
  }

  bool has_gradient(ValueId value) const {
    const auto of_item = [&](const auto& item) { return has_gradient(item.second); };
    return !facts_[value].gradient.is_none() || std::ranges::any_of(facts_[value].items, of_item);
  }

  void pull_through(const Instruction& instruction) {
    const auto arrived = [&](ValueId value) { return has_gradient(value); };
    const Needs needs = needs_for(instruction);
    if (needs.arguments == 0 || std::ranges::none_of(instruction.results, arrived)) return;
    const ValueId named = *std::ranges::find_if(instruction.results, arrived);
    writer_.set_stem("grad." + names_[named]);
    ForwardCall call{entry_of(instruction), {}, {}, {}};
    for (size_t i = 0; i < call.op.params.size(); ++i) {
      call.args.push_back(value_of(instruction.args[i], call.op.params[i]));
    }
    for (const ValueId result : instruction.results) {
      call.results.push_back(symbol_for(result));
      call.gradients.push_back(facts_[result].gradient);
    }
    if (instruction.unpacks) {
      call.results = {Value(call.results)};
      call.gradients = {Value(call.gradients)};
    } else if (instruction.makes_list()) {
      call.gradients = {gradient_of_whole_list(instruction, call.args)};
    }
    const Value::List gradients = input_gradients(writer_, call, needs.arguments);
    for (size_t i = gradients.size(); i-- > 0;) hand_on(instruction.args[i], gradients[i]);
  }

  const Program& program_;
  Graph& graph_;
  ValueNames& names_;
  NodeWriter& writer_;
  /// By ValueId.
  std::vector<Facts> facts_;
};

}  // namespace

Value::List append_backward_pass(const Program& program, Graph& graph, ValueNames& names,
                                 NodeWriter& writer, ArrayRef<ValueId> wrt) {
  if (graph.outputs.empty()) fail<ValueError>("the graph has no output to take the gradient of");
  return BackwardPass(program, graph, names, writer).run(wrt);
}

}  // namespace oploom::runtime
