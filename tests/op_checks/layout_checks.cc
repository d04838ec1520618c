// Strides change nothing but where the elements are.

#include <algorithm>

#include "core/tensor_layout.h"
#include "tests/op_checks/samples.h"

namespace oploom::test {
namespace {

/// The tensors take the layouts from `first` on, `step` apart.
Arguments in_layouts(Arguments sample, size_t first, size_t step) {
  for (Tensor* tensor : sample.tensors()) {
    *tensor = in_layout(*tensor, kEveryLayout[first % kEveryLayout.size()]);
    first += step;
  }
  return sample;
}

/// Returns whether there were results, since a view may refuse strides that cannot express it.
bool expect_results(const Subject& subject, const Arguments& strided, const Tensors& expected) {
  SCOPED_TRACE("as " + describe(subject.op, strided));
  const Tensors inputs = strided.tensors();
  const bool dense = std::ranges::all_of(inputs, &Tensor::is_contiguous);
  if (is_view(subject.op) && !subject.op.may_copy && !dense && !attempt(subject, strided)) {
    expect_refused(subject, Form::Functional, "ValueError", strided);
    return false;
  }
  expect_same_values(subject, strided, run(subject, strided), expected);
  return true;
}

void strided_input(const Subject& subject) {
  int compared = 0;
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    const Tensors expected = run(subject, sample);
    for (size_t layout = 1; layout < kEveryLayout.size(); ++layout) {
      compared += expect_results(subject, in_layouts(sample, layout, 0), expected) ? 1 : 0;
      if (sample.tensors().size() > 1) {
        expect_results(subject, in_layouts(sample, layout, 2), expected);
      }
    }
  });
  EXPECT_GT(compared, 0);
}

void zero_strides(const Subject& subject) {
  int repeated = 0;
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    for (const bool last_dim : {false, true}) {
      Arguments strided = sample;
      for (Tensor* tensor : strided.tensors()) {
        if (tensor->dim() == 0 || tensor->numel() == 0) continue;
        const int64_t dim = last_dim ? tensor->dim() - 1 : 0;
        repeated += tensor->size(dim) > 1 ? 1 : 0;
        *tensor = expanded(narrowed(*tensor, dim, 0, 1), tensor->sizes());
      }
      expect_results(subject, strided, run(subject, with_copies(strided)));
    }
  });
  EXPECT_GT(repeated, 0) << "no sample has a dim to repeat";
}

void strided_out(const Subject& subject) {
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    const Tensors expected = run(subject, sample);
    for (size_t i = 1; i < kEveryLayout.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "into the layout " << kEveryLayout[i]);
      // Inputs laid out like the out, and unlike it, take different paths.
      for (const Arguments& input : {sample, in_layouts(sample, i, 0)}) {
        const Tensors given = blanks_for(expected, kEveryLayout[i]);
        Tensors outs = given;
        run_out(subject, outs, input);
        expect_same_values(subject, sample, given, expected);
        for (const Tensor& out : given) EXPECT_TRUE(gaps_untouched(out));
      }
    }
  });
}

void strided_in_place(const Subject& subject) {
  int compared = 0;
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    const Tensor result = run(subject, sample)[0];
    const auto& self = std::get<Tensor>(sample.values[0]);
    if (result.dtype() != self.dtype() || result.sizes() != self.sizes()) return;
    for (const Layout layout : kEveryLayout) {
      SCOPED_TRACE(testing::Message() << "in the layout " << layout);
      Arguments strided = sample;
      const Tensor memory = in_layout(self, layout);
      strided.values[0] = memory;
      run_in_place(subject, strided);
      expect_same_values(subject, sample, {memory}, {result});
      EXPECT_TRUE(gaps_untouched(memory));
      ++compared;
    }
  });
  EXPECT_GT(compared, 0) << "no sample could be computed in place";
}

/// An op that addresses the storage itself depends on the layout by definition.
bool reads_elements(const Op& op) {
  const auto is_offset = [](const Param& p) {
    return std::string_view(p.name) == "storage_offset";
  };
  return takes_tensors(op) && !reads_bytes(op) && std::ranges::none_of(op.params, is_offset);
}

bool keeps_dtype_in_place(const Op& op) {
  return op.has_inplace && (!op.results[0].dtype || contains(op.dtypes, *op.results[0].dtype));
}

}  // namespace

std::vector<Check> layout_checks() {
  return {
      {"StridedInput", reads_elements, strided_input},
      {"ZeroStrides", reads_elements, zero_strides},
      {"StridedOut", has_out, strided_out},
      {"StridedInPlace", keeps_dtype_in_place, strided_in_place},
  };
}

}  // namespace oploom::test
