// From a Graph to a Program. It goes on after a problem, so that all are reported at once.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/boxed_call.h"
#include "core/number_lists.h"
#include "runtime/graph/backward_op.h"
#include "runtime/graph/problems.h"
#include "runtime/graph/program.h"

namespace oploom::runtime {
namespace {

constexpr std::string_view kUnwanted = "_";

bool is_valid_name(std::string_view name) {
  const auto starts = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  };
  const auto continues = [&](char c) { return starts(c) || (c >= '0' && c <= '9') || c == '.'; };
  return !name.empty() && starts(name[0]) && std::ranges::all_of(name, continues);
}

std::string describe(const Argument& argument) {
  if (argument.number() != nullptr) return format_text("{}", *argument.number());
  if (argument.text() != nullptr) return format_text("'{}'", *argument.text());
  return argument.is_none() ? "None" : "a list";
}

class Compiler {
 public:
  Compiler(const Graph& graph, std::vector<Problem>& problems) : problems_(problems) {
    program_.graph = &graph;
  }

  Program run() {
    const Graph& graph = *program_.graph;
    for (const Input& input : graph.inputs) add_input(input);
    for (const StateVariable& variable : graph.state) {
      start(variable.line, "state");
      define(variable.name, Sort::Tensor);
      if (variable.name == kUnwanted) report("'_' cannot name a state variable");
      if (!state_keys_.insert(variable.public_name()).second) {
        report("two variables are called '{}'", variable.public_name());
      }
    }
    for (const Constant& constant : graph.constants) {
      start(constant.line, "");
      const ValueId value = define(constant.name, Sort::Tensor);
      program_.constants[value] = Value(constant.value);
      program_.is_constant[value] = true;
    }
    for (const Node& node : graph.nodes) add_node(node);
    for (const Output& output : graph.outputs) {
      start(output.line, "outputs");
      program_.outputs.push_back(use(output.name, Sort::Tensor, "an output").value);
    }
    for (const StateVariable& variable : graph.state) {
      start(variable.line, "state " + variable.name);
      const std::string& next = variable.next.empty() ? variable.name : variable.next;
      program_.outputs.push_back(use(next, Sort::Tensor, "its next value").value);
    }
    std::unordered_set<std::string_view> keys;
    for (const Parameter& parameter : graph.parameters) {
      start(parameter.line, "parameter " + parameter.key);
      use(parameter.value, Sort::Tensor, "its value");
      if (!keys.insert(parameter.key).second) report("the key is given twice");
    }
    if (graph.outputs.empty() && graph.state.empty())
      problems_.push_back({0, "the graph has no outputs"});
    return std::move(program_);
  }

 private:
  void start(int line, std::string subject) {
    line_ = line;
    subject_ = std::move(subject);
  }

  template <class... Args>
  void report(const char* text, const Args&... args) {
    problems_.push_back(
        {line_, (subject_.empty() ? "" : subject_ + ": ") + format_text(text, args...)});
  }

  ValueId define(std::string_view name, Sort sort) {
    const ValueId value = program_.add_value();
    sorts_.push_back(sort);
    if (name == kUnwanted) return value;
    if (!is_valid_name(name)) {
      report("'{}' cannot name a value: use letters, digits, '_' and '.', and start with a letter",
             name);
    }
    if (!values_.emplace(name, value).second) report("the value '{}' is defined twice", name);
    return value;
  }

  /// A name that stands for `wanted`, or for `also`.
  Term use(const std::string& name, Sort wanted, std::string_view what, Sort also = Sort::Unknown) {
    const auto found = values_.find(name);
    if (found == values_.end()) {
      report("undefined value '{}'", name);
      return {};
    }
    const Sort sort = sorts_[found->second];
    if (sort != wanted && sort != also && sort != Sort::Unknown && wanted != Sort::Unknown) {
      report("expected {} to be {}, but '{}' is {}", what, sort_name(wanted), name,
             sort_name(sort));
    }
    return {.value = found->second};
  }

  void add_input(const Input& input) {
    start(input.line, "input " + input.name);
    define(input.name, Sort::Tensor);
    if (std::ssize(input.shape) > kMaxRank) {
      report("expected at most {} dims, but got {}", kMaxRank, input.shape.size());
    }
    for (const Argument& size : input.shape) {
      const Scalar* number = size.number();
      if (number != nullptr ? number->dtype() != kInt64 || number->int64() < 0
                            : size.list() != nullptr) {
        report("expected a size, a name for one or None, but got {}", describe(size));
      }
    }
  }

  void add_node(const Node& node) {
    start(node.line, "");
    Instruction instruction{.node = &node};
    if (node.op.starts_with(kNativePrefix) && !node.op.starts_with(kBackwardPrefix)) {
      instruction.native = find_native_op(node.op);
      if (instruction.native == nullptr) report("there is no op '{}'", node.op);
    } else {
      instruction.op = find_table_op(node.op);
    }
    subject_ = node.op;
    if (instruction.native != nullptr) return add_native(instruction);
    if (instruction.op != nullptr) return add_call(instruction);
    for (const std::string& name : node.results) define(name, Sort::Unknown);
  }

  const Op* find_table_op(const std::string& name) {
    try {
      if (name.starts_with(kBackwardPrefix)) return &find_backward_op(name);
      const OpForm found = find_op(name);
      if (found.op->is_decomposition() && found.op->returns_list) {
        report("a graph cannot call '{}', since it could not tell the list's length", name);
        return nullptr;
      }
      if (found.form == Form::Functional) return found.op;
      report("'{}' writes in place, which a graph cannot; use '{}'", name, found.op->name);
    } catch (const Error& error) {
      report("{}", error.what());
    }
    return nullptr;
  }

  void add_native(Instruction& instruction) {
    const Node& node = *instruction.node;
    const NativeOp& op = *instruction.native;
    if (!node.keywords.empty()) report("its arguments have no names; give them in order");
    if (op.params != nullptr && node.args.size() != op.param_count) {
      report("expected {} arguments, but got {}", op.param_count, node.args.size());
    }
    for (size_t i = 0; i < node.args.size(); ++i) {
      const Sort sort = i < op.param_count ? op.params[i] : Sort::Unknown;
      instruction.args.push_back(
          native_term(node.args[i], sort, format_text("argument {}", i + 1)));
    }
    instruction.unpacks = op.results == NativeOp::Results::EachItem;
    if (!instruction.unpacks) expect_results(node, op.results == NativeOp::Results::One ? 1 : 0);
    append(instruction, op.result);
  }

  Term native_term(const Argument& given, Sort sort, const std::string& what) {
    if (given.text() != nullptr) {
      return sort == Sort::Text ? Term{Arg(*given.text())} : use(*given.text(), sort, what);
    }
    if (given.list() != nullptr && sort == Sort::List) {
      Term list{.is_list = true};
      for (const Argument& item : *given.list()) {
        list.items.push_back(native_term(item, Sort::Unknown, "an item of " + what));
      }
      return list;
    }
    if (given.number() != nullptr && (sort == Sort::Number || sort == Sort::Unknown)) {
      return {Arg(*given.number())};
    }
    if (!given.is_none() || sort != Sort::Unknown) {
      report("expected {} to be {}, but got {}", what, sort_name(sort), describe(given));
    }
    return {};
  }

  void refuse_writes(const Instruction& instruction) {
    const Op& op = *instruction.op;
    if (op.writes_when_arg >= 0) {
      const Arg& flag = instruction.args[op.writes_when_arg].literal;
      if (flag.is_number() && flag.real() == 0) return;
    }
    for (size_t i = 0; i < op.params.size(); ++i) {
      const Term& term = instruction.args[i];
      if (!op.params[i].written || (term.value == kNoValue && !term.is_list)) continue;
      report("the op writes to its argument {}, which a graph cannot allow", op.params[i].name);
    }
  }

  void add_call(Instruction& instruction) {
    const Node& node = *instruction.node;
    const Op& op = *instruction.op;
    const std::vector<const Argument*> given = match_arguments(node, op);
    for (size_t i = 0; i < op.params.size(); ++i) {
      const Param& param = op.params[i];
      if (given[i] == nullptr && !param.has_default)
        report("the argument {} is missing", param.name);
      instruction.args.push_back(given[i] != nullptr ? term(*given[i], param)
                                                     : Term{param.default_value});
    }
    refuse_writes(instruction);
    if (op.returns_list) {
      instruction.unpacks = node.results.size() != 1;
      return append(instruction, instruction.unpacks ? Sort::Tensor : Sort::List);
    }
    if (node.results.size() != 1 || op.results.size() == 1) {
      expect_results(node, op.results.size());
      return append(instruction, Sort::Tensor);
    }
    Instruction packing{.native = &list_packing_op(), .node = &node};
    for (size_t i = 0; i < op.results.size(); ++i) {
      instruction.results.push_back(define(kUnwanted, Sort::Tensor));
      packing.args.push_back({.value = instruction.results.back()});
    }
    program_.instructions.push_back(std::move(instruction));
    append(packing, Sort::List);
  }

  /// The node's arguments in the order of the op's parameters; null for those left out.
  std::vector<const Argument*> match_arguments(const Node& node, const Op& op) {
    std::vector<const Argument*> given(op.params.size());
    if (node.args.size() > given.size()) {
      report("expected at most {} arguments, but got {}", given.size(), node.args.size());
    }
    for (size_t i = 0; i < std::min(given.size(), node.args.size()); ++i) given[i] = &node.args[i];
    for (const auto& [name, argument] : node.keywords) {
      size_t i = 0;
      while (i < given.size() && op.params[i].name != name) ++i;
      if (i == given.size()) {
        report("unknown argument '{}'; the signature is {}", name, op.signature);
      } else if (std::exchange(given[i], &argument) != nullptr) {
        report("the argument {} is given twice", name);
      }
    }
    return given;
  }

  Term term(const Argument& given, const Param& param) {
    if (given.text() != nullptr) return text_term(*given.text(), param);
    if (const auto type = item_type(param.type); type && given.list() != nullptr) {
      const std::string name = format_text("an item of {}", param.name);
      const Param item_param{name.c_str(), *type, param.has_holes};
      Term list{.is_list = true};
      for (const Argument& item : *given.list()) list.items.push_back(term(item, item_param));
      return list;
    }
    const Arg literal = given.number() != nullptr ? Arg(*given.number()) : Arg();
    if (given.list() != nullptr || !accepts(param, literal)) {
      report("expected {} to be {}, but got {}", param.name, type_name(param), describe(given));
    }
    return {literal};
  }

  Term text_term(const std::string& text, const Param& param) {
    switch (param.type) {
      case ArgType::String:
        return {Arg(text)};
      case ArgType::ScalarType:
        if (!parse_dtype(text)) report("expected {} to be a dtype, but got '{}'", param.name, text);
        return {Arg(parse_dtype(text))};
      case ArgType::Device:
        try {
          return {Arg(Device(text))};
        } catch (const Error& error) {
          report("{}", error.what());
          return {};
        }
      case ArgType::Tensor:
        return use(text, Sort::Tensor, param.name,
                   param.role != Role::None ? Sort::Number : Sort::Unknown);
      case ArgType::TensorList:
      case ArgType::IntList:
      case ArgType::FloatList:
      case ArgType::BoolList:
        return use(text, Sort::List, param.name,
                   param.takes_single() ? Sort::Number : Sort::Unknown);
      default:
        return use(text, Sort::Number, param.name);
    }
  }

  void expect_results(const Node& node, size_t count) {
    if (node.results.size() != count) {
      report("it has {} results, but {} are named", count, node.results.size());
    }
  }

  void append(Instruction& instruction, Sort sort) {
    for (const std::string& name : instruction.node->results) {
      instruction.results.push_back(define(name, sort));
    }
    program_.instructions.push_back(std::move(instruction));
  }

  Program program_;
  std::vector<Problem>& problems_;
  std::unordered_map<std::string_view, ValueId> values_;
  std::unordered_set<std::string_view> state_keys_;
  std::vector<Sort> sorts_;
  int line_ = 0;
  std::string subject_;
};

}  // namespace

Program compile(const Graph& graph, std::vector<Problem>& problems) {
  return Compiler(graph, problems).run();
}

Program compile_whole(const Graph& graph) {
  std::vector<Problem> problems;
  Program program = compile(graph, problems);
  for (const Constant& constant : graph.constants) {
    if (constant.value.defined()) continue;
    problems.push_back({constant.line, format_text("the constant {} has no value", constant.name)});
  }
  for (const StateVariable& variable : graph.state) {
    if (variable.first.defined()) continue;
    problems.push_back({variable.line, format_text("the state {} has no value", variable.name)});
  }
  refuse_problems(graph.source, std::move(problems));
  return program;
}

std::vector<Problem> find_problems(const Graph& graph) {
  std::vector<Problem> problems;
  compile(graph, problems);
  return problems;
}

std::string result_names(const Node& node) {
  std::string names;
  for (const std::string& name : node.results) names.append(names.empty() ? "" : ", ").append(name);
  return names;
}

std::string Program::describe(const Instruction& instruction) const {
  const Node& node = *instruction.node;
  const std::string place = node.line > 0 ? format_text("{}:{}: ", graph->source, node.line) : "";
  return place + (node.results.empty() ? "" : result_names(node) + " = ") + node.op;
}

}  // namespace oploom::runtime
