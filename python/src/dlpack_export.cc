#include <memory>
#include <type_traits>

#include "core/shape.h"
#include "python/src/copies.h"
#include "python/src/dlpack.h"
#include "python/src/func.h"

namespace oploom::python {
namespace {

/// Holds no Python object, so the consumer may free it on any thread, with or without the GIL.
template <class Managed>
struct Export {
  Managed managed;
  Tensor tensor;
  Dims sizes;
  Dims strides;
};

template <class Managed>
void free_if_unused(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, Managed::kName) == 0) return;
  const nb::error_scope set_aside;  // The owner of imported memory may run Python code.
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName));
  managed->deleter(managed);
}

/// The strides, with a plain one for each that is never stepped.
Dims strides_to_export(const Tensor& tensor) {
  Dims strides = contiguous_strides(tensor.sizes());
  for (size_t d = 0; d < strides.size() && tensor.numel() > 0; ++d) {
    if (tensor.sizes()[d] > 1) strides[d] = tensor.strides()[d];
  }
  return strides;
}

bool has_negative_stride(const Tensor& tensor) {
  for (const int64_t stride : strides_to_export(tensor)) {
    if (stride < 0) return true;
  }
  return false;
}

/// A producer cannot tell who is asking. PyTorch aborts the process on a negative stride, and
/// ignores the read-only flag, so that its writes to a copy made in silence would be lost.
void refuse_unshareable(const Tensor& tensor) {
  if (has_negative_stride(tensor)) {
    fail<BufferError>(
        "__dlpack__: the tensor has a negative stride; pass copy=True, or use numpy()");
  }
  if (is_aligned_copy(tensor)) {
    fail<BufferError>("__dlpack__: the tensor is a copy of misaligned data; pass copy=True");
  }
}

/// oploom can read pinned and managed memory, but cannot allocate it.
Device destination(IntPair dl_device) {
  const auto [type, index] = dl_device;
  const Device device = from_dlpack_device(type, index);
  if (to_dlpack_device(device).device_type != type) {
    fail<BufferError>("__dlpack__: oploom cannot allocate on the DLPack device ({}, {})", type,
                      index);
  }
  return device;
}

template <class Managed>
nb::object make_capsule(const Tensor& tensor, uint64_t flags) {
  auto owner = std::make_unique<Export<Managed>>();
  owner->tensor = tensor;
  owner->sizes.assign(tensor.sizes());
  owner->strides = strides_to_export(tensor);
  Managed& managed = owner->managed;
  managed.layout = {.data = tensor.data_ptr(),
                    .device = to_dlpack_device(tensor.device()),
                    .ndim = static_cast<int32_t>(tensor.dim()),
                    .dtype = dlpack::describe(tensor.dtype()),
                    .shape = owner->sizes.data(),
                    .strides = owner->strides.data()};
  managed.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->context); };
  if constexpr (std::is_same_v<Managed, dlpack::Versioned>) managed.flags = flags;
  nb::object capsule = checked(PyCapsule_New(&managed, Managed::kName, free_if_unused<Managed>));
  managed.context = owner.release();
  return capsule;
}

}  // namespace

nb::object export_capsule(const Tensor& tensor, nb::handle stream,
                          std::optional<IntPair> max_version, std::optional<IntPair> dl_device,
                          std::optional<bool> copy) {
  refuse_traced(tensor);
  const Device device = dl_device ? destination(*dl_device) : tensor.device();
  const bool asked_to_copy = copy.value_or(false);
  const bool moves = device != tensor.device();
  if (moves && copy == false) {
    fail<BufferError>("__dlpack__: the tensor is on another device, so exporting it needs a copy");
  }
  const bool copied = asked_to_copy || moves;
  if (!copied) refuse_unshareable(tensor);
  const bool versioned = max_version && max_version->first >= dlpack::kMajorVersion;
  if (!versioned && !copied && tensor.is_read_only()) {
    fail<BufferError>("__dlpack__: a read-only tensor needs max_version=(1, 0), or copy=True");
  }
  const Tensor exported = copied ? contiguous_copy(tensor, tensor.dtype(), device) : tensor;
  // A copy to the host is complete, whichever stream the consumer names.
  if (!moves || !device.is_cpu()) hand_over_to_stream(exported, stream);
  if (!versioned) return make_capsule<dlpack::Legacy>(exported, 0);
  // A copy that nobody asked for is read-only, so that a write meant for the tensor is not lost.
  const bool read_only = copied ? !asked_to_copy : tensor.is_read_only();
  return make_capsule<dlpack::Versioned>(
      exported, (read_only ? dlpack::kReadOnly : 0) | (copied ? dlpack::kIsCopied : 0));
}

}  // namespace oploom::python
