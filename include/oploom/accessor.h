#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace oploom {

/// Typed elements, by one index for each dim. It checks no bounds.
template <class T, size_t Rank>
requires(Rank > 0) class Accessor {
 public:
  Accessor(T* data, const int64_t* sizes, const int64_t* strides) : data_(data) {
    for (size_t d = 0; d < Rank; ++d) {
      sizes_[d] = sizes[d];
      strides_[d] = strides[d];
    }
  }

  int64_t size(size_t dim) const { return sizes_[dim]; }

  decltype(auto) operator[](int64_t index) const {
    T* first = data_ + index * strides_[0];
    if constexpr (Rank == 1) {
      return *first;
    } else {
      return Accessor<T, Rank - 1>(first, &sizes_[1], &strides_[1]);
    }
  }

 private:
  T* data_;
  std::array<int64_t, Rank> sizes_;
  std::array<int64_t, Rank> strides_;
};

}  // namespace oploom
