// What surrounds a formula: broadcasting and promotion are undone here, so that formulas stay as
// short as the mathematics.

#include "runtime/gradients/interpreter.h"

#include <algorithm>
#include <bit>

#include "core/boxed_call.h"
#include "core/packs.h"
#include "runtime/gradients/formula_run.h"
#include "runtime/graph/backward_op.h"

namespace oploom::runtime {
namespace {

bool has_bit(uint32_t bits, size_t index) { return (bits >> index & 1) != 0; }

const Derivatives* rule_of(const Op& op) {
  const OpPack* pack = find_pack(namespace_of(op.name));
  const ArrayRef<Derivatives> rules = pack != nullptr ? pack->derivatives() : builtin_derivatives();
  const std::string_view name = op.name;
  const auto* found =
      std::ranges::lower_bound(rules.begin(), rules.end(), name, {}, &Derivatives::op);
  return found != rules.end() && found->op == name ? found : nullptr;
}

uint32_t results_that_may_be_floats(const Op& op) {
  const bool has_floats =
      !op.checks_dtypes || op.promote == Promote::IntToFloat || (op.dtypes & kFloats) != 0;
  uint32_t results = 0;
  for (size_t i = 0; i < op.results.size(); ++i) {
    const std::optional<ScalarType> dtype = op.results[i].dtype;
    const bool may = dtype ? is_floating(*dtype) : has_floats && op.promote != Promote::ToBool;
    results |= may ? 1U << i : 0;
  }
  return results;
}

/// An argument as formulas see it: a list of numbers is always a list, of its full length.
Value normalised(const Param& param, const Value& given) {
  Value value = given.plain() != nullptr ? owned_value(*given.plain()) : given;
  if (!param.takes_single() || value.is_none()) return value;
  const Value::List* items = value.list();
  const bool is_symbolic_list =
      value.symbol() != nullptr && value.symbol()->sort != Symbol::OfNumber;
  if (is_symbolic_list || (items != nullptr && items->size() != 1)) return value;
  return Value(Value::List(param.length, items != nullptr ? (*items)[0] : value));
}

class Differentiation {
 public:
  Differentiation(Evaluator& evaluator, const ForwardCall& call)
      : evaluator_(evaluator),
        call_(call),
        op_(call.op),
        run_(evaluator, [this](int name) { return variable(name); }) {
    for (size_t i = 0; i < call.gradients.size(); ++i) {
      arrived_ |= call.gradients[i].is_none() ? 0 : 1U << i;
    }
  }

  Value::List by_rule(const Derivatives& rule, uint32_t wanted) {
    Value::List gradients(op_.params.size());
    // The first argument's is usually needed next, so it comes last, while it is in the cache.
    for (size_t i = op_.params.size(); i-- > 0;) {
      for (const DerivativeTerm& term : rule.terms) {
        if (term.argument != i || !has_bit(wanted, i) || (term.gradients & arrived_) == 0) continue;
        const Value value = evaluate(term);
        gradients[i] =
            gradients[i].is_none() ? value : ask(Service::AddGradients, {gradients[i], value});
      }
      if (!gradients[i].is_none()) gradients[i] = fitted(gradients[i], call_.args[i]);
    }
    return gradients;
  }

  Value::List by_tracing(uint32_t wanted) {
    Value::List args{op_.returns_list ? call_.gradients[0] : Value(call_.gradients),
                     Value(Arg(wanted))};
    args.insert(args.end(), call_.args.begin(), call_.args.end());
    Value::List tensors;
    for (size_t i = 0; i < op_.params.size(); ++i) {
      const Value::List* items = call_.args[i].list();
      for (const Value& item : items != nullptr ? *items : Value::List{call_.args[i]}) {
        if (has_bit(wanted, i) && item.is_tensor()) tensors.push_back(item);
      }
    }
    const Value pieces = ask(Service::SplitGradients, {evaluator_.call(backward_op_of(op_), args),
                                                       Value(std::move(tensors))});
    int64_t next = 0;
    const auto piece_for = [&](const Value& like) {
      return like.is_tensor() ? with_dtype_of(like, item_of(pieces, next++)) : Value();
    };
    Value::List gradients(op_.params.size());
    for (size_t i = 0; i < op_.params.size(); ++i) {
      if (has_bit(wanted, i)) gradients[i] = map_tensors(call_.args[i], piece_for);
    }
    return gradients;
  }

 private:
  Value ask(Service service, Value::List args) {
    return serve(evaluator_, service, std::move(args));
  }
  Value sizes_of(const Value& tensor) { return run_.compute("graph::sizes", {tensor}); }
  Value item_of(const Value& list, int64_t index) {
    return run_.compute("graph::get", {list, Value(Arg(index))});
  }

  template <class Change>
  static Value map_tensors(const Value& value, const Change& change) {
    if (value.list() == nullptr) return change(value);
    Value::List items;
    items.reserve(value.list()->size());
    for (const Value& item : *value.list()) items.push_back(change(item));
    return Value(std::move(items));
  }

  bool is_reduction() const { return op_.kind == "reduction"; }
  bool has_several_tensors() const {
    return std::ranges::count_if(call_.args, &Value::is_tensor) > 1;
  }

  Value evaluate(const DerivativeTerm& term) {
    Value value = run_.evaluate(*term.formula);
    if (!term.scales || !std::has_single_bit(term.gradients) || !evaluator_.keeps_zeros())
      return value;
    const Formula gradient{Formula::Kind::Variable,
                           kFirstGradient + std::countr_zero(term.gradients)};
    return ask(Service::KeepZeros, {value, run_.evaluate(gradient)});
  }

  Value variable(int name) {
    if (name >= kFirstResult) return with_reduced_dims(call_.results[name - kFirstResult]);
    if (name >= kFirstGradient) return with_reduced_dims(gradient_or_zeros(name - kFirstGradient));
    const Param& param = op_.params[name];
    Value value = normalised(param, call_.args[name]);
    const bool is_promoted = param.role == Role::Operand || param.role == Role::Divisor;
    if (!is_promoted || !value.is_tensor() || !has_several_tensors()) return value;
    return with_dtype_of(call_.results[0], value);
  }

  Value gradient_or_zeros(size_t result) {
    int64_t index = 0;
    const bool is_list = call_.gradients[result].list() != nullptr;
    return map_tensors(call_.gradients[result], [&](const Value& gradient) {
      const int64_t place = index++;
      if (!gradient.is_none()) return gradient;
      const Value& like = call_.results[result];
      return ask(Service::ZeroGradient, {is_list ? item_of(like, place) : like});
    });
  }

  /// A reduction's formula sees its results as with `keepdim`, so that they broadcast.
  Value with_reduced_dims(const Value& tensor) {
    if (!is_reduction() || op_.dim_arg < 0) return tensor;
    const Value dims = normalised(op_.params[op_.dim_arg], call_.args[op_.dim_arg]);
    if (dims.is_none() || (dims.list() != nullptr && dims.list()->empty())) return tensor;
    const Value kept =
        run_.compute("graph::replace", {sizes_of(call_.args[0]), dims, Value(Arg(1))});
    return ask(Service::RestoreDims, {tensor, kept});
  }

  Value with_dtype_of(const Value& like, const Value& tensor) {
    return ask(Service::UndoPromotion, {tensor, like});
  }

  Value fitted(const Value& gradient, const Value& arg) {
    if (arg.list() != nullptr) {
      int64_t next = 0;
      return map_tensors(arg, [&](const Value& like) {
        const int64_t place = next++;
        return like.is_tensor() ? with_dtype_of(like, item_of(gradient, place)) : Value();
      });
    }
    if (is_reduction())
      return ask(Service::Broadcast, {with_dtype_of(arg, gradient), sizes_of(arg)});
    if (op_.is_view() && !has_several_tensors()) return gradient;
    if (op_.is_pointwise() && !has_several_tensors()) return with_dtype_of(arg, gradient);
    return gradient_of_copy(evaluator_, gradient, arg);
  }

  Evaluator& evaluator_;
  const ForwardCall& call_;
  const Op& op_;
  FormulaRun run_;
  /// A bit for each result that has a gradient.
  uint32_t arrived_ = 0;
};

}  // namespace

bool is_traced(const Op& op) { return can_be_traced(op) && rule_of(op) == nullptr; }

Needs needs_of(const Op& op, uint32_t arguments) {
  const Derivatives* rule = rule_of(op);
  Needs needs;
  const uint32_t floats = results_that_may_be_floats(op);
  for (size_t i = 0; i < op.params.size() && floats != 0; ++i) {
    if (!has_bit(arguments, i)) continue;
    if (rule == nullptr || !has_bit(rule->arguments, i)) {
      if (op.params[i].layout_only) continue;
      needs.arguments |= 1U << i;
      needs.results |= floats;
      needs.reads |= is_traced(op) ? (1U << kMaxArguments) - 1 : 0;
      continue;
    }
    for (const DerivativeTerm& term : rule->terms) {
      if (term.argument != i) continue;
      needs.arguments |= 1U << i;
      needs.results |= term.gradients;
      needs.reads |= term.reads;
    }
  }
  return needs;
}

Value::List input_gradients(Evaluator& evaluator, const ForwardCall& call, uint32_t wanted) {
  const Op& op = call.op;
  const Derivatives* rule = rule_of(op);
  wanted = needs_of(op, wanted).arguments;
  for (size_t i = 0; i < op.params.size() && !is_traced(op); ++i) {
    if (!has_bit(wanted, i) || (rule != nullptr && has_bit(rule->arguments, i))) continue;
    fail<NotImplementedError>("{} has no gradient for {}; detach that{}", op.name,
                              op.params[i].name,
                              rule == nullptr ? ", or give the op's entry 'derivatives'" : "");
  }
  if (wanted == 0) return Value::List(op.params.size());
  try {
    Differentiation differentiation(evaluator, call);
    return rule != nullptr ? differentiation.by_rule(*rule, wanted)
                           : differentiation.by_tracing(wanted);
  } catch (Error& error) {
    error.add_context(format_text("the gradient of {}", op.name));
    throw;
  }
}

Value gradient_of_copy(Evaluator& evaluator, const Value& gradient, const Value& source) {
  const Value sizes = FormulaRun(evaluator, nullptr).compute("graph::sizes", {source});
  const Value summed = serve(evaluator, Service::UndoBroadcast, {gradient, sizes});
  return serve(evaluator, Service::UndoPromotion, {summed, source});
}

const Op& op_for(Service service) {
  return *find_op(builtin_services()[static_cast<size_t>(service)]).op;
}

Value serve(Evaluator& evaluator, Service service, Value::List args) {
  const Op& op = op_for(service);
  args.reserve(op.params.size());
  while (args.size() < op.params.size()) args.emplace_back(op.params[args.size()].default_value);
  return evaluator.call(op, args);
}

}  // namespace oploom::runtime
