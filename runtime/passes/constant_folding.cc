// Computes once what depends on constants alone, without keeping more memory than the results need.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/backend.h"
#include "core/tensor_layout.h"
#include "runtime/graph/call_arguments.h"
#include "runtime/graph/expanded_tensors.h"

namespace oploom::runtime {
namespace {

// A result of this size is not stored if it mostly repeats the elements of an expanded argument.
constexpr int64_t kLargeResultBytes = int64_t{1} << 20;
constexpr int64_t kMostGrowth = 8;

int64_t bytes_of(const Tensor& tensor) { return tensor.numel() * item_size(tensor.dtype()); }

const detail::Storage* storage_of(const Tensor& tensor) {
  return TensorAccess::storage(tensor).get();
}

template <class Visit>
void for_each_tensor(ArrayRef<Value> values, const Visit& visit) {
  for (const Value& value : values) {
    if (value.tensor() != nullptr) visit(*value.tensor());
    if (value.list() != nullptr) for_each_tensor(*value.list(), visit);
  }
}

/// `value`, with a copy in place of each view of `storage`.
Value copied_out_of(const detail::Storage* storage, const Value& value) {
  if (value.list() != nullptr) {
    Value::List items;
    for (const Value& item : *value.list()) items.push_back(copied_out_of(storage, item));
    return Value(std::move(items));
  }
  if (value.tensor() == nullptr || storage_of(*value.tensor()) != storage) return value;
  const Tensor view = without_repeats(*value.tensor());
  const Tensor copy = allocate_tensor(view.sizes(), view.dtype(), view.device(), &view);
  copy_elements(copy, view);
  return Value(expanded_like(copy, value.tensor()->sizes()));
}

bool materialises_repeats(const Value::List& args, const Value::List& results) {
  bool has_expanded = false;
  int64_t read = 0;
  int64_t written = 0;
  for_each_tensor(args, [&](const Tensor& tensor) {
    has_expanded = has_expanded || is_expanded(tensor);
    read += bytes_of(without_repeats(tensor));
  });
  for_each_tensor(results,
                  [&](const Tensor& tensor) { written += bytes_of(without_repeats(tensor)); });
  return has_expanded && written >= kLargeResultBytes && written / kMostGrowth >= read;
}

bool can_fold(const Instruction& instruction, const std::vector<bool>& is_known) {
  bool known = true;
  instruction.for_each_use([&](ValueId value) { known = known && is_known[value]; });
  return known && !instruction.is_random();
}

class ConstantFolder {
 public:
  explicit ConstantFolder(Program& program) : program_(program), uses_(program.value_count()) {
    std::vector<bool> is_known = program.is_constant;
    for (const Instruction& instruction : program.instructions) {
      const bool foldable = can_fold(instruction, is_known);
      for (const ValueId value : instruction.results) is_known[value] = foldable;
    }
    for (const ValueId value : program.outputs) uses_[value].in_runs = true;
    for (auto at = program.instructions.rbegin(); at != program.instructions.rend(); ++at) {
      note_uses_by(*at, can_fold(*at, is_known));
    }
  }

  void run() {
    std::vector<Instruction> kept;
    for (Instruction& instruction : program_.instructions) {
      bool folded = false;
      if (can_fold(instruction, program_.is_constant)) {
        program_.on_behalf_of(instruction, [&] { folded = fold(instruction); });
      }
      if (!folded) kept.push_back(std::move(instruction));
    }
    program_.instructions = std::move(kept);
    while (!bases_.empty()) compact(bases_.begin()->first);
  }

 private:
  struct Uses {
    /// By the foldable instructions that are still to come.
    int64_t in_folding = 0;
    bool in_runs = false;
    bool has_view_in_runs = false;
    bool needs_storage = false;
  };

  /// Memory that folding has made. The graph keeps its own constants alive, so copying out of
  /// those would free nothing.
  struct Base {
    std::unordered_set<ValueId> viewers;
    /// The views that folding has yet to use.
    int64_t pending = 0;
  };

  template <class Test>
  bool any_result(const Instruction& instruction, const Test& test) const {
    return std::ranges::any_of(instruction.results, test, [&](ValueId v) { return uses_[v]; });
  }

  bool runs_see_a_result(const Instruction& instruction) const {
    return any_result(instruction, [](Uses uses) { return uses.in_runs || uses.has_view_in_runs; });
  }

  void note_uses_by(const Instruction& instruction, bool foldable) {
    const bool is_view = instruction.is_native();
    const bool needs_storage = instruction.addresses_storage() ||
                               (is_view && any_result(instruction, &Uses::needs_storage));
    const bool has_view_in_runs = is_view && runs_see_a_result(instruction);
    instruction.for_each_use([&](ValueId value) {
      Uses& uses = uses_[value];
      uses.in_folding += foldable ? 1 : 0;
      uses.in_runs |= !foldable;
      uses.has_view_in_runs |= has_view_in_runs;
      uses.needs_storage |= needs_storage;
    });
  }

  /// On the program's own device, whose math library may round unlike the CPU's.
  bool fold(const Instruction& instruction) {
    const Value::List args =
        argument_values(instruction, [&](ValueId value) { return program_.constants[value]; });
    const Value::List results = evaluate_eagerly(instruction, args, program_.device);
    if (runs_see_a_result(instruction) && materialises_repeats(args, results)) return false;

    std::unordered_set<const detail::Storage*> given;
    for_each_tensor(args, [&](const Tensor& arg) { given.insert(storage_of(arg)); });
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      const ValueId value = instruction.results[i];
      program_.constants[value] = results[i];
      program_.is_constant[value] = true;
      for_each_tensor(results[i], [&](const Tensor& result) {
        if (given.contains(storage_of(result)) && !bases_.contains(storage_of(result))) return;
        Base& base = bases_[storage_of(result)];
        base.viewers.insert(value);
        ++base.pending;
      });
    }
    instruction.for_each_use([&](ValueId value) {
      if (--uses_[value].in_folding == 0) finish_with(value);
    });
    for (const ValueId value : instruction.results) {
      if (uses_[value].in_folding == 0) finish_with(value);
    }
    return true;
  }

  void finish_with(ValueId id) {
    const Value value = program_.constants[id];
    if (!uses_[id].in_runs) program_.constants[id] = {};
    for_each_tensor(value, [&](const Tensor& tensor) {
      const auto base = bases_.find(storage_of(tensor));
      if (base != bases_.end() && --base->second.pending == 0) compact(base->first);
    });
  }

  /// Frees a base of which runs need at most half, by copying the views that they need.
  void compact(const detail::Storage* storage) {
    const Base base = std::move(bases_.extract(storage).mapped());
    auto spare_bytes = static_cast<int64_t>(storage->bytes) / 2;
    for (const ValueId id : base.viewers) {
      for_each_tensor(program_.constants[id], [&](const Tensor& view) {
        if (storage_of(view) != storage || spare_bytes < 0) return;
        spare_bytes = uses_[id].needs_storage ? -1 : spare_bytes - bytes_of(without_repeats(view));
      });
    }
    if (spare_bytes < 0) return;
    // The originals stay until the end, so that no copy can get the address of `storage`.
    Value::List originals;
    for (const ValueId id : base.viewers) {
      program_.constants[id] =
          copied_out_of(storage, originals.emplace_back(program_.constants[id]));
    }
  }

  Program& program_;
  std::vector<Uses> uses_;
  std::unordered_map<const detail::Storage*, Base> bases_;
};

}  // namespace

void fold_constants(Program& program) { ConstantFolder(program).run(); }

}  // namespace oploom::runtime
