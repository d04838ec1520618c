#include "python/src/nested_lists.h"

#include <utility>
#include <vector>

#include "core/element.h"
#include "core/tensor_layout.h"
#include "python/src/copies.h"
#include "python/src/dlpack.h"
#include "python/src/dtype_and_device.h"
#include "python/src/func.h"
#include "python/src/numbers.h"
#include "python/src/sequences.h"
#include "python/src/tensor_object.h"

namespace oploom::python {
namespace {

using namespace nb::literals;

void check_signals() {
  if (PyErr_CheckSignals() < 0) nb::raise_python_error();
}

/// Reads the data once, since reading may run Python code that changes it, and holds the values
/// until the last of them has settled the dtype.
class ListReader {
 public:
  explicit ListReader(std::optional<ScalarType> dtype) : requested_(dtype) {}

  void read(nb::handle data, size_t depth) {
    if (PyFloat_CheckExact(data.ptr())) {
      add_number(PyFloat_AS_DOUBLE(data.ptr()), kFloat32, depth);
    } else if (PyLong_Check(data.ptr())) {
      read_integer(data, depth);
    } else if (is_list_or_tuple(data)) {
      read_list(data, depth);
    } else if (PyRange_Check(data.ptr())) {
      read_list(checked(PySequence_Tuple(data.ptr())), depth);
    } else if (is_array(data)) {
      read_array(as_tensor(data), depth);
    } else if (const std::optional<Scalar> number = any_number(data)) {
      add_number(*number, dtype_of_scalar(data, *number), depth);
    } else {
      fail<TypeError>("expected numbers, tensors or lists of them, but got {}",
                      describe_type(data));
    }
  }

  Tensor finish() const {
    const ScalarType dtype = requested_.value_or(inferred_.value_or(kFloat32));
    Tensor tensor = allocate_tensor(sizes_, dtype, kCPU);
    int64_t position = 0;
    auto number = numbers_.begin();
    const auto write_numbers_until = [&](int64_t end) {
      for (; position < end; ++position, ++number) {
        if (!is_floating(dtype)) check_in_range(*number, dtype, "each value");
        write_element(tensor.data_ptr() + position * item_size(dtype), dtype, *number);
      }
    };
    for (const auto& [start, array] : arrays_) {
      write_numbers_until(start);
      copy_into(reshaped(tensor, array.sizes(), start), array);
      position += array.numel();
    }
    write_numbers_until(tensor.numel());
    return tensor;
  }

 private:
  /// As in PyTorch, a NumPy scalar keeps its dtype.
  static ScalarType dtype_of_scalar(nb::handle data, Scalar number) {
    const ScalarType plain = number.is_floating() ? kFloat32 : number.dtype();
    if (!nb::hasattr(data, "dtype")) return plain;
    return parse_dtype(utf8_of(checked(PyObject_Str(data.attr("dtype").ptr())))).value_or(plain);
  }

  void read_integer(nb::handle data, size_t depth) {
    int overflow = 0;
    PyLong_AsLongLongAndOverflow(data.ptr(), &overflow);
    const bool as_float = overflow != 0 && requested_ && is_floating(*requested_);
    const Scalar number = *builtin_number(as_float ? checked(PyNumber_Float(data.ptr())) : data);
    add_number(number, number.dtype(), depth);
  }

  void read_list(nb::handle list, size_t depth) {
    check_signals();
    const size_t length = length_of(list);
    expect_size(depth, static_cast<int64_t>(length));
    if (length == 0) expect_rank(depth + 1);
    for (size_t i = 0; i < length; ++i) read(item_of(list, i), depth + 1);
  }

  void read_array(Tensor array, size_t depth) {
    for (const int64_t size : array.sizes()) expect_size(depth++, size);
    expect_rank(depth);
    include(array.dtype());
    const int64_t start = std::exchange(count_, count_ + array.numel());
    arrays_.emplace_back(start, std::move(array));
  }

  void add_number(Scalar number, ScalarType dtype, size_t depth) {
    expect_rank(depth);
    include(dtype);
    // All at once, so that lists that repeat each other to an absurd size fail early.
    if (count_++ == 0) numbers_.reserve(checked_numel(sizes_));
    numbers_.push_back(number);
  }

  void include(ScalarType dtype) {
    inferred_ = inferred_ && *inferred_ != dtype ? promote_types(*inferred_, dtype) : dtype;
  }

  /// The first path to a leaf sets the shape, and all others must agree.
  void expect_size(size_t depth, int64_t size) {
    if (!shape_known_) {
      if (depth == kMaxRank) fail<ValueError>("expected at most {} dims in the data", kMaxRank);
      sizes_.push_back(size);
    } else if (depth >= sizes_.size()) {
      fail<ValueError>("expected a number at depth {}, but got a sequence", depth);
    } else if (sizes_[depth] != size) {
      fail<ValueError>("expected length {} at dim {}, but got {}", sizes_[depth], depth, size);
    }
  }

  void expect_rank(size_t depth) {
    if (!std::exchange(shape_known_, true)) checked_numel(sizes_);
    if (depth != sizes_.size()) {
      fail<ValueError>("expected a sequence of length {} at dim {}", sizes_[depth], depth);
    }
  }

  std::optional<ScalarType> requested_;
  std::optional<ScalarType> inferred_;
  Dims sizes_;
  bool shape_known_ = false;
  int64_t count_ = 0;
  std::vector<Scalar> numbers_;
  /// Each with the position of its first element.
  std::vector<std::pair<int64_t, Tensor>> arrays_;
};

nb::object lists_from(const Tensor& tensor, int64_t dim, int64_t offset) {
  const ScalarType dtype = tensor.dtype();
  if (dim == tensor.dim()) {
    return to_python(read_element(tensor.data_ptr() + offset * item_size(dtype), dtype));
  }
  check_signals();
  const int64_t size = tensor.sizes()[dim];
  nb::object list = checked(PyList_New(size));
  // Until it is full the list has null items, which Python code must not reach through `gc`.
  PyObject_GC_UnTrack(list.ptr());
  for (int64_t i = 0; i < size; ++i) {
    nb::object item = lists_from(tensor, dim + 1, offset + i * tensor.strides()[dim]);
    PyList_SET_ITEM(list.ptr(), i, item.release().ptr());
  }
  PyObject_GC_Track(list.ptr());
  return list;
}

Tensor make_tensor(nb::handle data, nb::handle dtype_value, nb::handle device_value,
                   bool requires_grad) {
  if (requires_grad)
    fail<NotImplementedError>("a Tensor has no requires_grad: {}", kGradientAdvice);
  try {
    const std::optional<ScalarType> dtype = optional_dtype(dtype_value);
    const std::optional<Device> device = optional_device(device_value);
    if (!is_array(data)) return tensor_from_lists(data, dtype).to(device.value_or(kCPU));
    const Tensor array = as_tensor(data);
    return contiguous_copy(array, dtype.value_or(array.dtype()), device.value_or(array.device()));
  } catch (Error& error) {
    error.add_context("tensor");
    throw;
  }
}

}  // namespace

Tensor tensor_from_lists(nb::handle data, std::optional<ScalarType> dtype) {
  ListReader reader(dtype);
  reader.read(data, 0);
  return reader.finish();
}

nb::object tensor_to_lists(const Tensor& tensor) { return lists_from(tensor.to(kCPU), 0, 0); }

void bind_nested_lists(nb::module_& module) {
  module.def("tensor", make_tensor, "data"_a.none(), nb::kw_only(), "dtype"_a = nb::none(),
             "device"_a = nb::none(), "requires_grad"_a = false,
             "A new tensor with a copy of a number, nested lists, a tensor or an array.");
}

}  // namespace oploom::python
