#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "oploom/accessor.h"
#include "oploom/array_ref.h"
#include "oploom/detail/small_vector.h"
#include "oploom/detail/storage.h"
#include "oploom/device.h"
#include "oploom/scalar.h"
#include "oploom/scalar_type.h"

namespace oploom {

inline constexpr int64_t kMaxRank = 64;

class Indexed;
class Tensor;
class TensorIndex;
using TensorList = ArrayRef<Tensor>;

namespace detail {
struct TensorAccess;
}

/// A strided view of shared memory. Copying a Tensor copies its sizes and strides and shares its
/// elements; up to rank 8, neither a copy nor a view allocates.
class OPLOOM_API Tensor {
 public:
  /// An undefined tensor. As an `out` argument it receives the result; as an input it is refused.
  Tensor() {}  // NOLINT(modernize-use-equals-default): see SmallVector().
  Tensor(const Tensor& other) = default;
  /// Leaves `other` undefined.
  Tensor(Tensor&& other) noexcept { *this = std::move(other); }
  /// If this throws, the tensor is as it was.
  Tensor& operator=(const Tensor& other) { return *this = Tensor(other); }
  Tensor& operator=(Tensor&& other) noexcept {
    data_ = std::exchange(other.data_, nullptr);
    numel_ = std::exchange(other.numel_, 0);
    dtype_ = std::exchange(other.dtype_, kFloat32);
    device_ = std::exchange(other.device_, kCPU);
    contiguous_ = std::exchange(other.contiguous_, true);
    sizes_ = std::move(other.sizes_);
    strides_ = std::move(other.strides_);
    storage_ = std::move(other.storage_);
    return *this;
  }
  ~Tensor() = default;

  bool defined() const { return storage_.get() != nullptr; }
  int64_t dim() const { return static_cast<int64_t>(sizes_.size()); }
  int64_t numel() const { return numel_; }
  IntList sizes() const { return sizes_; }
  /// In elements. They may be zero or negative.
  IntList strides() const { return strides_; }
  /// A negative `dim` counts from the end.
  int64_t size(int64_t dim) const;
  int64_t stride(int64_t dim) const;
  ScalarType dtype() const { return dtype_; }
  Device device() const { return device_; }
  /// Whether the elements lie in row-major order with no gaps.
  bool is_contiguous() const { return contiguous_; }
  bool is_read_only() const { return defined() && storage_->read_only; }

  /// The address of the first element, on the tensor's device, with no checks.
  std::byte* data_ptr() const { return data_; }
  /// The first element. Throws TypeError unless T is the dtype's type.
  template <class T>
  const T* data() const {
    return static_cast<const T*>(checked_data(dtype_of<T>(), false));
  }
  /// As data(), and throws ValueError on read-only memory.
  template <class T>
  T* mutable_data() const {
    return static_cast<T*>(checked_data(dtype_of<T>(), true));
  }

  /// The elements of a contiguous CPU tensor. With a const T, it may be read-only.
  template <class T>
  std::span<T> span() const {
    check_host_access(-1);
    return {typed_data<T>(), static_cast<size_t>(numel_)};
  }
  /// The elements of a CPU tensor of any strides, as `a[i][j]`. It borrows this tensor's memory.
  template <class T, size_t Rank>
  Accessor<T, Rank> accessor() const {
    check_host_access(Rank);
    return {typed_data<T>(), sizes_.data(), strides_.data()};
  }

  /// As in Python: `x[0]`, `x[mask]`, `x[{Ellipsis, Slice(1, 3), None}]`. See oploom/indexing.h.
  Indexed operator[](const TensorIndex& index) const;
  Indexed operator[](std::initializer_list<TensorIndex> indices) const;

  /// The value of a tensor with one element.
  Scalar item() const;
  template <class T>
  T item() const {
    return item().to<T>();
  }
  /// Every element in row-major order, cast to T.
  template <class T>
  std::vector<T> to_vector() const {
    // std::vector<bool> has no array of bools to write to.
    std::vector<std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>> values(numel_);
    copy_to_host(values.data(), dtype_of<T>());
    if constexpr (std::is_same_v<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

  /// This tensor if it already has that dtype or device, else a copy that does.
  Tensor to(ScalarType dtype) const { return to(device_, dtype); }
  Tensor to(Device device) const { return to(device, dtype_); }
  Tensor to(Device device, ScalarType dtype) const;

  // The core and the kernels compile without the methods, which changes no layout. So they cannot
  // call a public op, and a new op does not rebuild them.
#ifndef OPLOOM_WITHOUT_OPS
#include "oploom/tensor_methods.inc"
#endif

 private:
  friend struct detail::TensorAccess;

  template <class T>
  T* typed_data() const {
    return static_cast<T*>(checked_data(dtype_of<std::remove_const_t<T>>(), !std::is_const_v<T>));
  }
  /// A negative rank asks for a contiguous tensor of any rank.
  void check_host_access(int64_t rank) const;
  void* checked_data(ScalarType dtype, bool writing) const;
  void copy_to_host(void* destination, ScalarType dtype) const;

  detail::StorageRef storage_;
  std::byte* data_ = nullptr;
  int64_t numel_ = 0;
  ScalarType dtype_ = kFloat32;
  Device device_;
  bool contiguous_ = true;
  detail::Dims sizes_;
  detail::Dims strides_;
};

/// The elements laid out as PyTorch prints them. Past 1,000 elements, only the edges of each dim.
OPLOOM_API std::string to_string(const Tensor& tensor);
OPLOOM_API std::ostream& operator<<(std::ostream& stream, const Tensor& tensor);
/// As `[2, 3]` and `cuda:0`.
OPLOOM_API std::ostream& operator<<(std::ostream& stream, Device device);
OPLOOM_API std::ostream& operator<<(std::ostream& stream, IntList sizes);

}  // namespace oploom
