#pragma once

// What device code may use. The names are CUDA's.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)

#include <cstdint>
#include <type_traits>

#define __global__
#define __device__
#define __host__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
// A block's threads are fibers of one host thread. See shared_memory.h for why not `static`.
#define __shared__ thread_local

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1)
      : x(across), y(down), z(deep) {}
};

struct alignas(8) uint2 {
  unsigned x, y;
};

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

inline constexpr int warpSize = 32;

#pragma GCC visibility push(default)

extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;

namespace emulator {

enum class WarpOp : uint8_t { Sync, Ballot, Index, Up, Down, Xor };

/// Waits for the lanes of `mask`, and gives this lane's result.
uint64_t exchange(WarpOp op, unsigned mask, uint64_t value, unsigned operand, int width);
/// Waits for the whole block, which must come to the same line.
void barrier(int line);
/// Lets the block's other threads run.
void pause();

}  // namespace emulator

#pragma GCC visibility pop

namespace emulator {

template <class T>
auto shuffle(WarpOp op, unsigned mask, T value, unsigned operand, int width) {
  auto promoted = +value;
  static_assert(std::is_arithmetic_v<decltype(promoted)> && sizeof(promoted) <= 8);
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &promoted, sizeof(promoted));
  bits = exchange(op, mask, bits, operand, width);
  __builtin_memcpy(&promoted, &bits, sizeof(promoted));
  return promoted;
}

/// Only one thread runs at a time, so a plain update is atomic.
template <class T>
T replace(T* address, std::type_identity_t<T> value) {
  static_assert(std::is_integral_v<T> && sizeof(T) >= 4, "float atomics vary from run to run");
  const T old = *address;
  *address = value;
  return old;
}

}  // namespace emulator

inline void __syncthreads(int line = __builtin_LINE()) { emulator::barrier(line); }
inline void __threadfence() {}
inline void __nanosleep(unsigned /*nanoseconds*/) { emulator::pause(); }

inline void __syncwarp(unsigned mask = 0xffffffff) {
  emulator::exchange(emulator::WarpOp::Sync, mask, 0, 0, warpSize);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return static_cast<unsigned>(
      emulator::exchange(emulator::WarpOp::Ballot, mask, predicate != 0, 0, warpSize));
}

inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }

template <class T>
auto __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {
  return emulator::shuffle(emulator::WarpOp::Index, mask, value, lane, width);
}

template <class T>
auto __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return emulator::shuffle(emulator::WarpOp::Up, mask, value, delta, width);
}

template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return emulator::shuffle(emulator::WarpOp::Down, mask, value, delta, width);
}

template <class T>
auto __shfl_xor_sync(unsigned mask, T value, int lanes, int width = warpSize) {
  return emulator::shuffle(emulator::WarpOp::Xor, mask, value, lanes, width);
}

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return emulator::replace(address, *address + value);
}

template <class T>
T atomicMin(T* address, std::type_identity_t<T> value) {
  return emulator::replace(address, value < *address ? value : *address);
}

template <class T>
T atomicMax(T* address, std::type_identity_t<T> value) {
  return emulator::replace(address, value > *address ? value : *address);
}

template <class T>
T atomicOr(T* address, std::type_identity_t<T> value) {
  return emulator::replace(address, *address | value);
}

template <class T>
T atomicAnd(T* address, std::type_identity_t<T> value) {
  return emulator::replace(address, *address & value);
}

template <class T>
T atomicExch(T* address, std::type_identity_t<T> value) {
  return emulator::replace(address, value);
}

template <class T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return emulator::replace(address, *address == expected ? value : *address);
}

template <class T>
T __ldg(const T* address) {
  return *address;
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }

inline unsigned __umulhi(unsigned a, unsigned b) {
  return static_cast<unsigned>(static_cast<uint64_t>(a) * b >> 32);
}

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned long long>(static_cast<__uint128_t>(a) * b >> 64);
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
