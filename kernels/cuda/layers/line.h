#pragma once

// Passes over a line, by a group of threads.

#include "kernels/cuda/tile/line_groups.h"
#include "kernels/math/vec.h"
#include "kernels/plan/line_plan.h"

/// For use at global scope: see kernels/shared/lines.h.
#define OPLOOM_DEFINE_LINE_KERNEL(name, Arithmetic)                 \
  namespace oploom::cuda {                                          \
  extern const LineKernel name{apply_to_lines<Arithmetic, float>,   \
                               apply_to_lines<Arithmetic, double>}; \
  }

namespace oploom::cuda {

/// LineArguments, as a kernel sees them. An array with no data is absent.
struct LineOperands {
  Lines input;
  Lines out;
  double scalar;
  TypedArray weight;
  TypedArray bias;
  TypedArray statistics[2];
  TypedArray paired;
};

struct LineKernel {
  void (*float32)(LineGroups groups, LineOperands operands);
  void (*float64)(LineGroups groups, LineOperands operands);
};

/// One thread's view of its line, with the members that kernels/shared/lines.h describes.
template <class W>
class Line {
 public:
  using V = math::Vec<W, 1>;

  __device__ __forceinline__ Line(const LineGroups& groups, const LineOperands& operands)
      : thread_(groups), length_(groups.length), operands_(operands) {}

  __device__ __forceinline__ int64_t length() const { return length_; }

  template <class F>
  __device__ __forceinline__ double sum(const F& f) const {
    return thread_.sum_of<double>([&](int64_t i) { return f(element(i))[0]; });
  }

  template <class F>
  __device__ __forceinline__ double max(const F& f) const {
    return thread_.max_of<W>([&](int64_t i) { return f(element(i))[0]; });
  }

  template <class F>
  __device__ __forceinline__ void write(const F& f) const {
    thread_.for_each([&](int64_t i) {
      W result = f(element(i))[0];
      if (operands_.weight.data != nullptr) result *= operands_.weight.get<W>(i);
      if (operands_.bias.data != nullptr) result += operands_.bias.get<W>(i);
      operands_.out.set(thread_.offset(LinePlan::kOut), i, result);
    });
  }

  __device__ __forceinline__ void set_statistic(int k, double value) const {
    if (operands_.statistics[k].data == nullptr || !thread_.leads()) return;
    operands_.statistics[k].set(thread_.offset(LinePlan::kNumber), value);
  }

  template <class F>
  __device__ __forceinline__ double sum_pairs(const F& f) const {
    return thread_.sum_of<double>([&](int64_t i) { return f(element(i), paired(i))[0]; });
  }

  template <class F>
  __device__ __forceinline__ void write_pairs(const F& f) const {
    thread_.for_each([&](int64_t i) {
      operands_.out.set(thread_.offset(LinePlan::kOut), i, f(element(i), paired(i))[0]);
    });
  }

 private:
  __device__ __forceinline__ V paired(int64_t i) const {
    const W value =
        operands_.paired.get<W>(thread_.offset(LinePlan::kOut) + i * operands_.out.step);
    return operands_.weight.data != nullptr ? value * operands_.weight.get<W>(i) : value;
  }

  __device__ __forceinline__ V element(int64_t i) const {
    return operands_.input.get<W>(thread_.offset(LinePlan::kInput), i);
  }

  LineThread<3> thread_;
  int64_t length_;
  const LineOperands& operands_;
};

template <class Arithmetic, class W>
__global__ void __launch_bounds__(kBlockThreads, kFewestResidentBlocks)
    apply_to_lines(const __grid_constant__ LineGroups groups, LineOperands operands) {
  Arithmetic::apply(Line<W>(groups, operands), operands.scalar);
}

}  // namespace oploom::cuda
