#pragma once

#include <memory>

#include "core/context.h"

namespace oploom {

/// A list of bounded length in host scratch memory, where a std::vector would make every run of a
/// graph allocate.
template <class T>
class ScratchList {
 public:
  explicit ScratchList(size_t capacity)
      : items_(Context(kCPU).scratch<T>(static_cast<int64_t>(capacity))) {}
  ScratchList(const ScratchList&) = delete;
  ScratchList& operator=(const ScratchList&) = delete;
  ~ScratchList() { std::destroy_n(items_.data(), size_); }

  void push_back(T item) { std::construct_at(items_.data() + size_++, std::move(item)); }

  size_t size() const { return size_; }
  const T* data() const { return items_.data(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  const T& operator[](size_t i) const { return data()[i]; }

 private:
  Scratch<T> items_;
  size_t size_ = 0;
};

}  // namespace oploom
