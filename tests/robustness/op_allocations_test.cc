// Each form of each op, with each of its allocations failing.

#include <algorithm>
#include <cstring>

#include "core/boxed_call.h"
#include "core/dispatch.h"
#include "oploom/from_memory.h"
#include "tests/op_checks/samples.h"
#include "tests/robustness/failure_sweep.h"

namespace oploom::test {
namespace {

/// Of contiguous tensors. The tests' general comparisons would take most of the time here.
bool same_bytes(const Tensor& a, const Tensor& b) {
  if (a.sizes() != b.sizes() || a.dtype() != b.dtype()) return false;
  if (!a.is_contiguous() || !b.is_contiguous()) return static_cast<bool>(same_bits(a, b));
  return a.numel() == 0 ||
         std::memcmp(a.data_ptr(), b.data_ptr(), a.numel() * item_size(a.dtype())) == 0;
}

bool all_same_bytes(const Tensors& a, const Tensors& b) {
  return std::ranges::equal(a, b, same_bytes);
}

Tensor duplicate(const Tensor& tensor) { return call("clone", {tensor})[0]; }

/// The exception that docs/guarantees.md states.
bool may_allocate_while_writing(const Op& op) {
  return op.kind == "structured" || op.kind == "composite";
}

/// `before` holds what the destinations start as: nothing, the outs, or `self`.
void sweep_form(const Subject& subject, Form form, const Arguments& sample, const Tensors& before,
                const Tensors& expected) {
  const Op& op = subject.op;
  SCOPED_TRACE(form_name(op, form));
  std::vector<Arg> args = sample.boxed();
  Tensors outs;
  Trial trial;
  trial.set_up = [&] {
    outs = Tensors(op.returns_list ? 0 : op.results.size());
    std::ranges::transform(before, outs.begin(), duplicate);
    if (form == Form::InPlace) args[0] = outs[0];
  };
  // The typed forms are thin wrappers of these, but the tests' own way to them allocates.
  trial.act = [&] {
    reseed();
    if (op.returns_list) outs.clear();
    if (op.is_view() || op.returns_list) return dispatch_view(op, args.data(), outs.data(), &outs);
    Tensor* pointers[kMaxResults] = {};
    for (size_t i = 0; i < outs.size(); ++i) pointers[i] = &outs[i];
    dispatch(op, form, args.data(), pointers);
  };
  trial.expect_done = [&] { EXPECT_TRUE(all_same_bytes(settled(op, outs), expected)); };
  trial.expect_nothing_changed = [&] {
    if (form == Form::Out && may_allocate_while_writing(op)) return;
    EXPECT_TRUE(before.empty() || all_same_bytes(outs, before)) << "it wrote, and then threw";
  };
  trial.tear_down = [&] { outs = Tensors(); };
  fail_each_allocation(trial);
}

void sweep_forms(const Subject& subject, const Arguments& sample) {
  const std::optional<Tensors> results = attempt(subject, sample);
  if (!results) return;
  sweep_form(subject, Form::Functional, sample, {}, *results);
  if (subject.op.has_out) sweep_form(subject, Form::Out, sample, blanks_for(*results), *results);
  if (!subject.op.has_inplace) return;
  const Tensor& self = std::get<Tensor>(sample.values[0]);
  if (self.sizes() == (*results)[0].sizes() && self.dtype() == (*results)[0].dtype()) {
    sweep_form(subject, Form::InPlace, sample, {self}, *results);
  }
}

/// Past 8 dims, shapes are on the heap. The op may refuse these arguments.
Arguments with_ten_dims(Arguments arguments) {
  for (Tensor* tensor : arguments.tensors()) {
    if (!tensor->defined()) continue;
    Shape sizes = shape_of(*tensor);
    sizes.resize(10, 1);
    *tensor = with_shape(*tensor, sizes);
  }
  return arguments;
}

Samples samples_for(const Subject& subject) {
  Samples samples = examples_of(subject);
  for (const Arguments& example : examples_of(subject)) samples.push_back(with_ten_dims(example));
  // Views and pointwise ops allocate alike at any size, but for their result.
  // A decomposition leaves that to the ops that it calls.
  const Op& op = subject.op;
  if (is_view(op) || is_pointwise(op) || op.is_decomposition()) return samples;
  for (const ScalarType dtype : {kFloat32, kFloat16, kInt64}) {
    if (!contains(subject.op.dtypes, dtype)) continue;
    if (dtype == kInt64 && contains(subject.op.dtypes, kFloat32)) continue;
    if (dtype == kFloat16 && subject.op.dynamic) continue;
    const Samples large = large_samples(subject, dtype);
    const size_t most = dtype == kFloat16 ? 1 : 2;
    for (size_t i = 0; i < large.size(); i += (large.size() + most - 1) / most) {
      samples.push_back(large[i]);
    }
  }
  return samples;
}

const std::vector<OpCase>& all_cases() {
  static const std::vector<OpCase> cases = op_cases();
  return cases;
}

class OpAllocations : public testing::TestWithParam<size_t> {};

TEST_P(OpAllocations, MayFail) {
  const OpCase& forms = all_cases()[GetParam()];
  const Subject subject{*find_op(forms.name).op, forms};
  on_threads(2, [&] {
    for_each_sample(subject, samples_for(subject),
                    [&](const Arguments& sample) { sweep_forms(subject, sample); });
  });
}

TEST(TensorAssignment, MayFail) {
  const Tensor of_ten_dims = call("zeros", {std::vector<int64_t>(10, 2)})[0];
  Tensor target;
  Trial trial;
  trial.set_up = [&] { target = tensor<int16_t>({7, 8}); };
  trial.act = [&] {
    try {
      target = of_ten_dims;
    } catch (const std::bad_alloc&) {  // Which only ops turn into their own error.
      throw OutOfMemoryError("");
    }
  };
  trial.expect_done = [&] { EXPECT_TRUE(same_bytes(target, of_ten_dims)); };
  trial.expect_nothing_changed = [&] { EXPECT_TRUE(same_bytes(target, tensor<int16_t>({7, 8}))); };
  trial.tear_down = [&] { target = Tensor(); };
  fail_each_allocation(trial);
}

std::string test_name(const testing::TestParamInfo<size_t>& info) {
  std::string name = all_cases()[info.param].name;
  std::ranges::replace(name, '.', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, OpAllocations, testing::Range(size_t{0}, all_cases().size()), test_name);

}  // namespace
}  // namespace oploom::test
