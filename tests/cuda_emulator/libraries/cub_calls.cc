// Host code in place of kernels/cuda/device/cub_calls.cu. It keeps to no more than CUB promises: it
// uses its working memory, spoils the spare buffers, and leaves its result in either buffer.

#include "kernels/cuda/device/cub_calls.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "emulator/controls.h"
#include "tests/cuda_emulator/poison.h"

namespace oploom::cuda {
namespace {

constexpr size_t kWorkBytes = 300;
constexpr int kBitsPerPass = 8;

template <class T>
void spoil(T* data, size_t count) {
  emulator::Filler<emulator::kPoison>::fill(reinterpret_cast<std::byte*>(data), count * sizeof(T));
}

template <class Body>
cudaError_t with_work(void* work, size_t& work_bytes, cudaStream_t stream, const Body& body) {
  if (work == nullptr) {
    work_bytes = kWorkBytes;
    return cudaSuccess;
  }
  if (work_bytes < kWorkBytes) return cudaErrorInvalidValue;
  return emulator::library_call(stream, [work, body] {
    spoil(static_cast<std::byte*>(work), kWorkBytes);
    body();
  });
}

}  // namespace

template <class Key>
cudaError_t cub_sort_pairs(void* work, size_t& work_bytes, DoubleBuffer<Key>& keys,
                           DoubleBuffer<int64_t>& values, int64_t count, int bits,
                           cudaStream_t stream) {
  constexpr int kKeyBits = 8 * sizeof(Key);
  if (bits <= 0 || bits > kKeyBits) return cudaErrorInvalidValue;
  const Key* given_keys = keys.current;
  const int64_t* given_values = values.current;
  if (work != nullptr && (bits - 1) / kBitsPerPass % 2 == 0) {
    std::swap(keys.current, keys.spare);
    std::swap(values.current, values.spare);
  }
  return with_work(work, work_bytes, stream, [=] {
    std::vector<std::pair<Key, int64_t>> pairs(count);
    for (int64_t i = 0; i < count; ++i) pairs[i] = {given_keys[i], given_values[i]};
    std::ranges::stable_sort(pairs, {}, [&](const auto& pair) {
      return static_cast<Key>(pair.first << (kKeyBits - bits));
    });
    for (int64_t i = 0; i < count; ++i) std::tie(keys.current[i], values.current[i]) = pairs[i];
    spoil(keys.spare, count);
    spoil(values.spare, count);
  });
}

template cudaError_t cub_sort_pairs(void*, size_t&, DoubleBuffer<uint32_t>&, DoubleBuffer<int64_t>&,
                                    int64_t, int, cudaStream_t);
template cudaError_t cub_sort_pairs(void*, size_t&, DoubleBuffer<uint64_t>&, DoubleBuffer<int64_t>&,
                                    int64_t, int, cudaStream_t);

cudaError_t cub_inclusive_sum(void* work, size_t& work_bytes, int64_t* values, int64_t count,
                              cudaStream_t stream) {
  return with_work(work, work_bytes, stream, [=] {
    for (int64_t i = 1; i < count; ++i) values[i] += values[i - 1];
  });
}

}  // namespace oploom::cuda
