#include "runtime/command/inputs.h"

#include <ostream>
#include <random>
#include <set>

#include "core/element.h"
#include "core/tensor_layout.h"
#include "oploom/runtime/files.h"
#include "runtime/command/named_entries.h"

namespace oploom::runtime::command {
namespace {

using NamedSizes = std::map<std::string, int64_t>;

/// Undefined where no file gives the input.
std::vector<Tensor> read_inputs(const std::vector<Input>& inputs,
                                const std::vector<TensorFile>& files) {
  std::vector<Tensor> tensors(inputs.size());
  const auto give = [&](size_t i, const Tensor& tensor) {
    if (tensors[i].defined()) fail<ValueError>("the input '{}' is given twice", inputs[i].name);
    tensors[i] = tensor;
  };
  std::vector<std::string> in_order;
  for (const TensorFile& file : files) {
    if (file.is_npy && file.name.empty()) {
      in_order.push_back(file.path);
    } else if (file.is_npy) {
      give(position_of(file.name, inputs, "input"), load_npy(file.path));
    } else {
      const NamedTensors stored = load_safetensors(file.path);
      bool used = false;
      for (const auto& [name, tensor] : stored) {
        const bool is_input = std::ranges::count(inputs, name, &Input::name) > 0;
        if (file.name.empty() ? is_input : (name == file.name || stored.size() == 1)) {
          give(position_of(file.name.empty() ? name : file.name, inputs, "input"), tensor);
          used = true;
        }
      }
      if (!used) {
        fail<ValueError>("{}: expected a tensor named as an input ({}), but there is none",
                         file.path, file.name.empty() ? names_of(inputs) : file.name);
      }
    }
  }
  for (const std::string& path : in_order) {
    const auto next = std::ranges::find(tensors, false, &Tensor::defined);
    if (next == tensors.end()) {
      fail<ValueError>("no input is left for '{}'; the graph has {}", path, names_of(inputs));
    }
    *next = load_npy(path);
  }
  return tensors;
}

/// Those of the flags, and those that the given tensors imply.
NamedSizes known_sizes(const std::vector<Input>& inputs, const std::vector<Tensor>& tensors,
                       const NamedSizes& chosen) {
  NamedSizes sizes = chosen;
  std::set<std::string> names;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::vector<Argument>& shape = inputs[i].shape;
    for (size_t d = 0; d < shape.size(); ++d) {
      const std::string* name = shape[d].text();
      if (name == nullptr) continue;
      names.insert(*name);
      if (!tensors[i].defined() || tensors[i].sizes().size() != shape.size()) continue;
      const int64_t size = tensors[i].sizes()[d];
      if (sizes.emplace(*name, size).first->second != size && chosen.contains(*name)) {
        fail<ValueError>("--dim makes '{}' {}, but the input '{}' has shape {}", *name,
                         chosen.at(*name), inputs[i].name, tensors[i].sizes());
      }
    }
  }
  for (const auto& [name, size] : chosen) {
    if (!names.contains(name)) fail<ValueError>("--dim: no input has a dim named '{}'", name);
  }
  return sizes;
}

/// The engine's bits are the same in every standard library, which its distributions' are not.
Tensor random_tensor(IntList sizes, ScalarType dtype, int64_t integers_below,
                     std::mt19937_64 engine) {
  const uint64_t bound = dtype == kBool ? 2 : integers_below;
  if (!is_floating(dtype) && !in_range(bound - 1, dtype)) {
    fail<ValueError>("--integers-below: {} cannot hold {}", dtype, bound - 1);
  }
  Tensor tensor = allocate_tensor(sizes, dtype, kCPU);
  for (int64_t i = 0; i < tensor.numel(); ++i) {
    const uint64_t bits = engine();
    const Scalar value = is_floating(dtype) ? Scalar(static_cast<double>(bits >> 11) * 0x1p-52 - 1)
                                            : Scalar(bits % bound);
    write_element(tensor.data_ptr() + i * item_size(dtype), dtype, value);
  }
  return tensor;
}

Tensor random_input(const Input& input, size_t position, const NamedSizes& named,
                    const RandomInputs& random) {
  Dims sizes;
  for (const Argument& dim : input.shape) {
    sizes.push_back(dim.number()                                ? dim.number()->int64()
                    : dim.text() && named.contains(*dim.text()) ? named.at(*dim.text())
                                                                : random.default_size);
  }
  // Each input has a stream of its own, so that giving one from a file does not change the others.
  std::seed_seq seeds{random.seed & UINT32_MAX, random.seed >> 32, uint64_t{position}};
  try {
    return random_tensor(sizes, input.dtype, random.integers_below, std::mt19937_64(seeds));
  } catch (Error& error) {
    error.add_context(format_text("the random input '{}'", input.name));
    throw;
  }
}

}  // namespace

std::vector<Tensor> gather_inputs(const Graph& graph, const Flags& flags, std::ostream& notes) {
  std::vector<Tensor> tensors = read_inputs(graph.inputs, flags.inputs);
  const NamedSizes sizes = known_sizes(graph.inputs, tensors, flags.random.named_sizes);
  for (size_t i = 0; i < tensors.size(); ++i) {
    const Input& input = graph.inputs[i];
    if (!tensors[i].defined()) {
      if (!flags.inputs.empty() && !flags.random.fill_missing) {
        fail<ValueError>("no file gives the input '{}'; add an --input, or --random", input.name);
      }
      tensors[i] = random_input(input, i, sizes, flags.random);
      notes << format_text("random input {}: {}{}\n", input.name, input.dtype, tensors[i].sizes());
    }
    tensors[i] = tensors[i].to(flags.device);
  }
  return tensors;
}

}  // namespace oploom::runtime::command
