#include "python/src/indexing.h"

#include <forward_list>

#include "kernels/composite/subscript.h"
#include "python/src/copies.h"
#include "python/src/dlpack.h"
#include "python/src/gil.h"
#include "python/src/nested_lists.h"
#include "python/src/numbers.h"
#include "python/src/sequences.h"
#include "python/src/tensor_object.h"

namespace oploom::python {
namespace {

std::optional<int64_t> as_position(nb::handle item) {
  if (is_tensor(item) && contains(dtype_set(kBool, kUInt8), tensor_of(item).dtype()))
    return std::nullopt;
  try {
    return any_integer(item);
  } catch (const ValueError&) {
    fail<IndexError>("expected an index that fits in int64");
  }
}

Tensor as_index_array(nb::handle item) {
  const bool is_sequence = is_list_or_tuple(item) || PyRange_Check(item.ptr());
  if (!is_sequence && !is_array(item)) {
    const std::optional<Scalar> number = any_number(item);
    if (!number || number->dtype() != kBool) {
      fail<IndexError>(
          "expected an integer, a slice, None, ..., a bool, a list or a tensor as an index, but "
          "got {}",
          describe_type(item));
    }
  }
  Tensor array = is_array(item) ? as_tensor(item) : tensor_from_lists(item, std::nullopt);
  const bool narrow = array.dtype() == kInt8 || array.dtype() == kInt16;
  const bool widens = (is_sequence && array.numel() == 0) || (narrow && !is_tensor(item));
  return widens ? contiguous_copy(array, kInt64, array.device()) : array;
}

/// `arrays` keeps what the result borrows.
TensorIndex convert_item(nb::handle item, std::forward_list<Tensor>& arrays) {
  if (item.ptr() == Py_Ellipsis) return Ellipsis;
  if (item.is_none()) return None;
  if (PySlice_Check(item.ptr())) {
    Slice slice;
    if (PySlice_Unpack(item.ptr(), &slice.start, &slice.stop, &slice.step) < 0) {
      nb::raise_python_error();
    }
    return slice;
  }
  if (const std::optional<int64_t> position = as_position(item)) return *position;
  return arrays.emplace_front(as_index_array(item));
}

Subscript read_subscript(const Tensor& base, nb::handle index) {
  PyObject* single = index.ptr();
  const ArrayRef<PyObject*> objects =
      PyTuple_Check(single) ? ArrayRef<PyObject*>(PySequence_Fast_ITEMS(single), length_of(index))
                            : ArrayRef<PyObject*>(single);
  SmallVector<TensorIndex, 8> items;
  std::forward_list<Tensor> arrays;
  for (PyObject* object : objects) items.push_back(convert_item(object, arrays));
  return Subscript::of(base, items);
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param)
Tensor get_item(Tensor base, nb::handle index) {
  Subscript source = read_subscript(base, index);
  return source.indices.empty() ? std::move(source.view) : source.gather(dispatch_yielding);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
void set_item(Tensor base, nb::handle index, nb::handle value) {
  Subscript target = read_subscript(base, index);
  target.assign(is_array(value) ? as_tensor(value) : tensor_from_lists(value, base.dtype()),
                dispatch_yielding);
}

}  // namespace oploom::python
