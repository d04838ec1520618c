// Each dtype that an op accepts gives the same function, and the others are refused.

#include "tests/op_checks/growth.h"
#include "tests/op_checks/samples.h"

namespace oploom::test {
namespace {

ScalarType promised_dtype(const Op& op, size_t result, ScalarType input) {
  if (op.results[result].dtype) return *op.results[result].dtype;
  if (op.promote == Promote::ToBool) return input == kUInt8 ? kUInt8 : kBool;
  if (is_floating(input) || op.promote == Promote::Common) return input;
  return op.promote == Promote::IntToFloat ? kFloat32 : kInt64;
}

/// The same numbers, with `wide` wherever the sample has `narrow`.
Arguments widened(const Op& op, Arguments sample, ScalarType narrow, ScalarType wide) {
  for (Tensor* tensor : sample.tensors()) {
    if (tensor->dtype() == narrow) *tensor = cast_to(*tensor, wide);
  }
  if (!takes_tensors(op) && op.dtype_arg >= 0) sample.values[op.dtype_arg] = wide;
  return sample;
}

void expect_result_dtypes(const Op& op, const Tensors& results, ScalarType dtype) {
  for (size_t i = 0; i < results.size() && has_driver(op); ++i) {
    EXPECT_EQ(results[i].dtype(), promised_dtype(op, i, dtype));
  }
  if (!takes_tensors(op) && op.dtype_arg >= 0) {
    EXPECT_EQ(results[0].dtype(), dtype);
  }
}

void every_dtype_works(const Subject& subject) {
  const Op& op = subject.op;
  for (const ScalarType dtype : dtypes_in(op.dtypes)) {
    SCOPED_TRACE(dtype_name(dtype));
    for_each_sample(subject, small_samples(subject, dtype), [&](const Arguments& sample) {
      const Tensors results = run(subject, sample);
      expect_result_dtypes(selected_op(op, sample), results, dtype);
      // Logic on bools is not arithmetic on 0 and 1, so they have no wider twin.
      const ScalarType wide = is_floating(dtype) ? kFloat64 : kInt64;
      if (dtype == kBool || dtype == wide || !contains(op.dtypes, wide) || op.random) return;
      if (reads_bytes(op)) return;
      expect_within_rounding(subject, sample, results,
                             run(subject, widened(op, sample, dtype, wide)));
    });
  }
}

bool takes_bools(const Op& op) {
  for (const Param& param : op.params) {
    if (param.role == Role::Mask) return true;
  }
  return takes_tensors(op) && contains(op.dtypes, kBool) && !reads_bytes(op);
}

void any_nonzero_byte_is_true(const Subject& subject) {
  const ScalarType dtype = dtypes_in(subject.op.dtypes).front();
  for_each_sample(subject, small_samples(subject, dtype), [&](const Arguments& sample) {
    Arguments odd = sample;
    for (Tensor* tensor : odd.tensors()) {
      if (tensor->dtype() == kBool) *tensor = with_odd_true_bytes(*tensor);
    }
    at_every_simd_level([&] {
      const Tensors actual = run(subject, odd);
      const Tensors expected = run(subject, sample);
      ASSERT_EQ(actual.size(), expected.size());
      for (size_t i = 0; i < actual.size(); ++i) EXPECT_TRUE(same_values(actual[i], expected[i]));
    });
  });
}

bool refuses_a_dtype(const Op& op) { return op.dtypes != kAllDTypes; }

void other_dtypes_are_refused(const Subject& subject) {
  const Op& op = subject.op;
  for_each_sample(subject, examples_of(subject), [&](const Arguments& example) {
    const DTypeSet refused = kAllDTypes & ~selected_op(op, example).dtypes;
    Samples samples = emptied(subject, example);
    // A hand-written rule may find another fault first, so such a sample must have none.
    std::erase_if(samples, [&](const Arguments& empty) {
      return !has_driver(op) && !attempt(subject, empty);
    });
    samples.push_back(example);
    for (const Arguments& sample : samples) {
      for (const ScalarType dtype : dtypes_in(refused)) {
        const Arguments bad = retyped(subject, sample, dtype);
        expect_refused(subject, Form::Functional, "TypeError", bad);
        if (op.has_inplace) expect_refused(subject, Form::InPlace, "TypeError", bad);
        const Tensors undefined(op.results.size());
        if (op.has_out) expect_refused(subject, Form::Out, "TypeError", bad, undefined);
        if (!has_driver(op) || op.dtype_arg < 0) continue;
        Arguments asking = sample;
        asking.values[op.dtype_arg] = dtype;
        expect_refused(subject, Form::Functional, "TypeError", asking);
      }
    }
  });
}

bool has_dtype_argument(const Op& op) { return has_driver(op) && op.dtype_arg >= 0; }

void dtype_argument_casts_the_input(const Subject& subject) {
  for (const ScalarType from : {kInt16, kBFloat16, kFloat64}) {
    const Samples samples = small_samples(subject, dtypes_in(subject.op.dtypes).back());
    for_each_sample(subject, samples, [&](Arguments sample) {
      const Tensor input = cast_to(std::get<Tensor>(sample.values[0]), from);
      for (const ScalarType to : dtypes_in(subject.op.dtypes)) {
        SCOPED_TRACE(testing::Message() << "from " << from << " to " << to);
        sample.values[subject.op.dtype_arg] = to;
        sample.values[0] = input;
        // An op's own check may refuse a cast that loses something, but no other.
        const bool widens = is_floating(from) && promote_types(from, to) == to;
        if (subject.op.check != nullptr && !widens && !attempt(subject, sample)) continue;
        const Tensors results = run(subject, sample);
        EXPECT_EQ(results[0].dtype(), subject.op.results[0].dtype.value_or(to));
        sample.values[0] = cast_to(input, to);
        expect_same_values(subject, sample, results, run(subject, sample));
      }
    });
  }
}

std::vector<size_t> tensor_operands(const Op& op) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < op.params.size(); ++i) {
    if (is_operand(op.params[i]) && holds_tensors(op.params[i])) positions.push_back(i);
  }
  return positions;
}

bool mixes_dtypes(const Op& op) { return tensor_operands(op).size() > 1; }

void operands_are_promoted(const Subject& subject) {
  const std::vector<ScalarType> dtypes = dtypes_in(subject.op.dtypes);
  int compared = 0;
  for (const ScalarType common : dtypes) {
    const Samples examples = examples_in(subject, common);
    ASSERT_FALSE(examples.empty()) << "no example works in " << common;
    const Arguments sample = refilled(subject.op, examples[0], {3, 45});
    for (const ScalarType lower : dtypes) {
      if (lower == common || promote_types(lower, common) != common) continue;
      for (const size_t i : tensor_operands(subject.op)) {
        if (!std::holds_alternative<Tensor>(sample.values[i])) continue;
        Arguments mixed = sample;
        Arguments uniform = sample;
        const Tensor narrow = without_zeros(cast_to(std::get<Tensor>(sample.values[i]), lower));
        mixed.values[i] = narrow;
        uniform.values[i] = cast_to(narrow, common);
        SCOPED_TRACE(describe(subject.op, mixed));
        expect_same_bits(run(subject, mixed), run(subject, uniform));
        ++compared;
      }
    }
  }
  EXPECT_GT(compared, 0);
}

bool casts_on_write(const Op& op) { return is_pointwise(op) && op.has_out; }

void out_of_another_dtype(const Subject& subject) {
  for (const ScalarType dtype : dtypes_in(subject.op.dtypes)) {
    for_each_sample(subject, examples_in(subject, dtype), [&](const Arguments& example) {
      const Arguments sample = refilled(subject.op, example, {2, 37});
      const Tensor result = run(subject, sample)[0];
      for (const ScalarType to : kEveryDType) {
        SCOPED_TRACE(testing::Message() << "into " << to);
        Tensors outs = {blank(result.sizes(), to)};
        if (can_cast(result.dtype(), to)) {
          run_out(subject, outs, sample);
          EXPECT_TRUE(same_values(outs[0], cast_to(result, to)));
        } else {
          expect_refused(subject, Form::Out, "TypeError", sample, outs);
        }
      }
    });
  }
}

bool folds_floats_into_out(const Op& op) {
  const bool folds = has_driver(op) && !is_pointwise(op);
  return folds && op.has_out && op.promote != Promote::ToBool && contains(op.dtypes, kFloat32) &&
         !op.results[0].dtype;
}

void floats_are_not_written_to_integers(const Subject& subject) {
  for_each_sample(subject, examples_in(subject, kFloat32), [&](const Arguments& sample) {
    Tensors outs = blanks_for(run(subject, sample));
    outs[0] = blank(outs[0].sizes(), kInt64);
    expect_refused(subject, Form::Out, "TypeError", sample, outs);
  });
}

}  // namespace

std::vector<Check> dtype_checks() {
  return {
      {"EveryDTypeWorks", any_op, every_dtype_works},
      {"AnyNonzeroByteIsTrue", takes_bools, any_nonzero_byte_is_true},
      {"OtherDTypesAreRefused", refuses_a_dtype, other_dtypes_are_refused},
      {"DTypeArgumentCastsTheInput", has_dtype_argument, dtype_argument_casts_the_input},
      {"OperandsArePromoted", mixes_dtypes, operands_are_promoted},
      {"OutOfAnotherDType", casts_on_write, out_of_another_dtype},
      {"FloatsAreNotWrittenToIntegers", folds_floats_into_out, floats_are_not_written_to_integers},
  };
}

}  // namespace oploom::test
