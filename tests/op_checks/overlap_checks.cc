// Shared memory: an output on top of an input acts as if the input had been copied first, outputs
// on top of each other are refused, and views share their base's elements.

#include <algorithm>
#include <cstring>

#include "core/tensor_layout.h"
#include "tests/op_checks/samples.h"

namespace oploom::test {
namespace {

int64_t bytes_in(const Tensor& tensor) { return tensor.numel() * item_size(tensor.dtype()); }

/// The contiguous `tensor` with every stride negated, over the same elements.
Tensor backwards(const Tensor& tensor) {
  Shape strides;
  for (const int64_t stride : contiguous_strides(tensor.sizes())) strides.push_back(-stride);
  return strided_view(tensor, tensor.sizes(), strides, std::max<int64_t>(tensor.numel() - 1, 0));
}

struct SharedMemory {
  Tensor input;
  Tensor out;
};

/// A copy of `input`, and an out like `result` that starts `shift` of its elements later.
SharedMemory overlapping(const Tensor& input, const Tensor& result, int64_t shift) {
  constexpr int64_t kStart = 64;
  const int64_t size = 2 * kStart + std::max(bytes_in(input), bytes_in(result));
  const Tensor host = blank(size, kUInt8, Layout::Contiguous, kCPU);
  std::memcpy(host.data_ptr() + kStart, fetch(copy_of(input)).data_ptr(), bytes_in(input));
  const Tensor memory = place(host);
  const auto view_like = [&](const Tensor& like, int64_t start) {
    return view_of_bytes(memory, start, like.dtype(), like.sizes(),
                         contiguous_strides(like.sizes()));
  };
  return {view_like(input, kStart), view_like(result, kStart + shift * item_size(result.dtype()))};
}

void expect_out_over_input(const Subject& subject, const Arguments& sample, const Tensors& expected,
                           size_t input, size_t output) {
  struct Placement {
    int64_t shift;
    bool reversed;
  };
  for (const auto [shift, reversed] : {Placement{0, false}, {1, false}, {-1, false}, {0, true}}) {
    SCOPED_TRACE(testing::Message() << "with out " << output << " over tensor " << input
                                    << ", shifted by " << shift << (reversed ? ", reversed" : ""));
    Arguments shared = sample;
    Tensor& tensor = *shared.tensors()[input];
    const SharedMemory memory = overlapping(tensor, expected[output], shift);
    tensor = memory.input;
    Tensors given = blanks_for(expected);
    given[output] = reversed ? backwards(memory.out) : memory.out;
    Tensors outs = given;
    run_out(subject, outs, shared);
    expect_same_values(subject, sample, given, expected);
  }
}

bool has_out_and_inputs(const Op& op) { return op.has_out && takes_tensors(op); }

void out_overlaps_input(const Subject& subject) {
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    const Tensors expected = run(subject, sample);
    for (size_t input = 0; input < sample.tensors().size(); ++input) {
      for (size_t output = 0; output < expected.size(); ++output) {
        expect_out_over_input(subject, sample, expected, input, output);
      }
    }
  });
}

bool has_other_input_in_place(const Op& op) {
  return op.has_inplace && op.any_out && tensor_param_count(op) > 1;
}

/// Views of the contiguous `self` with the sizes of `other`.
Tensors aliases_of(const Tensor& self, const Tensor& other) {
  const Tensor same = reshaped(self, other.sizes());
  return {same, backwards(same), expanded(strided_view(self, {}, {}), other.sizes())};
}

void self_overlaps_input(const Subject& subject) {
  int compared = 0;
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    const Tensors inputs = sample.tensors();
    for (size_t i = 1; i < inputs.size(); ++i) {
      if (inputs[i].dtype() != inputs[0].dtype() || inputs[i].numel() > inputs[0].numel()) continue;
      for (size_t alias = 0; alias < aliases_of(inputs[0], inputs[i]).size(); ++alias) {
        Arguments shared = sample;
        const Tensor self = without_zeros(inputs[0]);
        shared.values[0] = self;
        *shared.tensors()[i] = aliases_of(self, inputs[i])[alias];
        SCOPED_TRACE("as " + describe(subject.op, shared));
        const Tensor expected = run(subject, with_copies(shared))[0];
        if (!can_cast(expected.dtype(), self.dtype()) || expected.sizes() != self.sizes()) continue;
        run_in_place(subject, shared);
        EXPECT_TRUE(same_values(self, cast_to(expected, self.dtype())));
        ++compared;
      }
    }
  });
  EXPECT_GT(compared, 0) << "no sample has an input that could share the memory of self";
}

bool has_several_outs(const Op& op) {
  // By definition, all but its first are empty.
  if (op.name == std::string_view("_native_batch_norm_legit_no_training")) return false;
  return op.has_out && op.results.size() > 1;
}

void overlapping_outs_are_refused(const Subject& subject) {
  int refused = 0;
  for_each_sample(subject, examples_of(subject), [&](const Arguments& sample) {
    const Tensors results = run(subject, sample);
    for (size_t i = 1; i < results.size(); ++i) {
      if (results[0].numel() == 0 || results[i].numel() == 0) continue;
      Tensors outs = blanks_for(results);
      const SharedMemory memory = overlapping(outs[0], outs[i], 0);
      outs[0] = memory.input;
      outs[i] = memory.out;
      expect_refused(subject, Form::Out, "ValueError", sample, outs);
      ++refused;
    }
  });
  EXPECT_GT(refused, 0) << "no example has two results with elements";
}

std::vector<const std::byte*> addresses_of(const Tensor& tensor) {
  std::vector<const std::byte*> addresses;
  for (const int64_t offset : offsets_of(tensor.sizes(), tensor.strides())) {
    addresses.push_back(tensor.data_ptr() + offset * item_size(tensor.dtype()));
  }
  return addresses;
}

void views_alias_their_base(const Subject& subject) {
  int64_t elements = 0;
  for_each_sample(subject, examples_of(subject), [&](Arguments sample) {
    for (const bool frozen : {false, true}) {
      for (Tensor* input : sample.tensors()) {
        *input = in_layout(*input, Layout::Offset);
        if (frozen) *input = read_only(*input);
      }
      const bool has_base_for_each = subject.op.params[0].type == ArgType::TensorList;
      size_t next = 0;
      for (const Tensor& view : run(subject, sample)) {
        const Tensor base = *sample.tensors()[has_base_for_each ? next++ : 0];
        if (subject.op.may_copy && view.dtype() != base.dtype()) continue;
        const std::vector<const std::byte*> own = addresses_of(base);
        // Sharing the storage is what keeps the memory alive once the base is gone.
        EXPECT_EQ(TensorAccess::storage(view).get(), TensorAccess::storage(base).get());
        EXPECT_EQ(view.is_read_only(), frozen);
        for (const std::byte* address : addresses_of(view)) {
          EXPECT_TRUE(std::ranges::binary_search(own, address));
        }
        elements += view.numel();
      }
    }
  });
  EXPECT_GT(elements, 0) << "no example has a view with elements";
}

}  // namespace

std::vector<Check> overlap_checks() {
  return {
      {"OutOverlapsInput", has_out_and_inputs, out_overlaps_input},
      {"SelfOverlapsInput", has_other_input_in_place, self_overlaps_input},
      {"OverlappingOutsAreRefused", has_several_outs, overlapping_outs_are_refused},
      {"ViewsAliasTheirBase", is_view, views_alias_their_base},
  };
}

}  // namespace oploom::test
