#pragma once

// Line-wise ops, written once for both backends. docs/adding-an-op.md has an example.
//
// The op's body declares a kernel with OPLOOM_DECLARE_LINE_KERNEL(name), and calls map_lines().
// A *_loops.cc file in this folder defines it with OPLOOM_DEFINE_LINE_KERNEL(name, Arithmetic).
// `Arithmetic::apply(line, scalar)` makes passes over one line, each with a function from Vec to
// Vec:
//
//   line.sum(f), line.max(f)   the sum or the maximum of f(x), as a double; max passes over NaN
//   line.write(f)              writes f(x) * weight + bias. It is last, as it may overwrite x.
//   line.length()              the number of elements
//   line.set_statistic(k, s)   writes the line's element of LineArguments::statistics[k]
//   line.sum_pairs(f)          the sum of f(x, g), where g is LineArguments::paired times the
//   weight line.write_pairs(f)        writes f(x, g)
//
// x has double lanes for float64 results, and float lanes otherwise. On CUDA the threads of a block
// make each pass together, so the choice of passes must not depend on the line's values.

#include "kernels/shared/backend.h"
#include OPLOOM_FAMILY(layers)

namespace oploom::OPLOOM_BACKEND {

/// Runs the kernel on each line of `input` that spans the dims from `begin` to `end`.
inline void map_lines(const Context& context, const LineKernel& kernel, const Tensor& input,
                      int64_t begin, int64_t end, const Tensor& out,
                      const LineArguments& arguments = {}) {
  if (out.numel() == 0) return;
  std::optional<LinePlan> plan = plan_lines(input, begin, end, out);
  if (!plan) {
    copy_elements(out, input);
    plan = plan_lines(out, begin, end, out);
  }
  run_lines(context, kernel, *plan, arguments);
}

/// The same, for the lines along `dim`, which may be negative.
inline void map_lines(const Context& context, const LineKernel& kernel, const Tensor& input,
                      int64_t dim, const Tensor& out, const LineArguments& arguments = {}) {
  dim = wrap_dim(dim, input.dim());
  map_lines(context, kernel, input, dim, input.dim() > 0 ? dim + 1 : dim, out, arguments);
}

}  // namespace oploom::OPLOOM_BACKEND
