// The examples hold, and every way to call an op is the same op.

#include <algorithm>

#include "core/dispatch.h"
#include "core/overlap.h"
#include "oploom/from_memory.h"
#include "tests/op_checks/samples.h"

namespace oploom::test {
namespace {

void expect_example(const Op& op, const Tensor& result, const Literal& expected) {
  if (std::ssize(expected.values) == numel_of(expected.sizes)) {
    // The example's decimals are themselves rounded.
    EXPECT_TRUE(close_to(result, tensor_of(expected), 2 + op.max_ulp));
  } else {
    EXPECT_TRUE(op.random || op.uninitialised) << "the example must state its values";
    EXPECT_EQ(shape_of(result), expected.sizes);
    EXPECT_EQ(result.dtype(), expected.dtype);
  }
}

void examples_hold(const Subject& subject) {
  size_t index = 0;
  for_each_sample(subject, examples_of(subject), [&](const Arguments& sample) {
    const std::vector<Literal>& expected = subject.forms.examples[index++].results;
    at_every_simd_level([&] {
      Arguments given = with_written_copies(subject.op, sample);
      reseed();
      Tensors results = settled(subject.op, subject.forms.function(given.boxed().data()));
      for (const Tensor* written : written_tensors(subject.op, given)) results.push_back(*written);
      ASSERT_EQ(results.size(), expected.size());
      for (size_t i = 0; i < results.size(); ++i) {
        expect_example(subject.op, results[i], expected[i]);
      }
    });
  });
}

void functional_forms_agree(const Subject& subject) {
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    const Arguments before = with_copies(sample);
    const Tensors results = run(subject, sample);
    expect_same_bits(sample.tensors(), before.tensors());
    reseed();
    expect_same_bits(settled(subject.op, call(subject.op.name, sample.boxed())), results);
    if (subject.op.has_method) {
      reseed();
      expect_same_bits(settled(subject.op, subject.forms.method(sample.boxed().data())), results);
    }
  });
}

void results_are_fresh(const Subject& subject) {
  for_each_sample(subject, small_samples(subject), [&](Arguments sample) {
    for (Tensor* input : sample.tensors()) *input = read_only(*input);
    Tensors others = std::as_const(sample).tensors();
    for (const Tensor& result : run(subject, sample)) {
      EXPECT_FALSE(result.is_read_only());
      EXPECT_FALSE(overlaps_itself(result));
      EXPECT_TRUE(subject.op.mixed_devices || result.device() == test_device());
      for (const Tensor& other : others) EXPECT_FALSE(may_overlap(result, other));
      others.push_back(result);
    }
  });
}

void out_form_agrees(const Subject& subject) {
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    const Tensors results = run(subject, sample);
    // The copies share the memory, so they see the results only if it was written to.
    const Tensors given = blanks_for(results);
    Tensors outs = given;
    run_out(subject, outs, sample);
    expect_same_bits(given, results);

    outs = blanks_for(results);
    reseed();
    call_out(subject.op.name, outs, sample.boxed());
    expect_same_bits(settled(subject.op, outs), results);
  });
}

void empty_out_is_resized(const Subject& subject) {
  for_each_sample(subject, examples_of(subject), [&](const Arguments& sample) {
    const Tensors results = run(subject, sample);
    for (const Shape& sizes : {Shape{0}, Shape{2, 0, 3}}) {
      Tensors outs;
      for (const Tensor& result : results) {
        outs.push_back(blank(sizes, result.dtype(), Layout::Contiguous, result.device()));
      }
      run_out(subject, outs, sample);
      expect_same_bits(outs, results);
    }
    Tensors undefined(results.size());
    run_out(subject, undefined, sample);
    expect_same_bits(undefined, results);
  });
}

/// Tensors that cannot take `result`, though they have its dtype.
Tensors unfit_outs(const Tensor& result) {
  const auto with_sizes = [&](IntList sizes) {
    return blank(sizes, result.dtype(), Layout::Contiguous, result.device());
  };
  Tensors outs = {with_sizes(result.numel() + 1), read_only(with_sizes(result.sizes()))};
  if (result.numel() > 0) {
    Shape extra_dim = shape_of(result);
    extra_dim.insert(extra_dim.begin(), 1);
    outs.push_back(with_sizes(extra_dim));
    // Empty, but the caller's memory.
    outs.push_back(from_blob(nullptr, {0}, result.dtype(), {.device = result.device()}));
  }
  if (result.numel() > 1) outs.push_back(expanded(with_sizes({}), result.sizes()));
  return outs;
}

void unfit_out_is_refused(const Subject& subject) {
  Samples samples = examples_of(subject);
  const Samples larger = small_samples(subject, dtypes_in(subject.op.dtypes).back());
  samples.insert(samples.end(), larger.begin(), larger.end());
  for_each_sample(subject, samples, [&](const Arguments& sample) {
    const Tensors results = run(subject, sample);
    for (size_t i = 0; i < results.size(); ++i) {
      for (const Tensor& unfit : unfit_outs(results[i])) {
        SCOPED_TRACE("with out " + std::to_string(i) + " as " + describe(unfit));
        Tensors outs = blanks_for(results);
        outs[i] = unfit;
        expect_refused(subject, Form::Out, "ValueError", sample, outs);
      }
    }
  });
}

void expect_in_place_forms_give(const Subject& subject, const Arguments& sample,
                                const Tensor& expected) {
  const auto boxed = [&](Tensor& /*self*/, const Arg* args) {
    call(form_name(subject.op, Form::InPlace), {args, sample.values.size()});
  };
  const std::function<void(Tensor&, const Arg*)> forms[] = {subject.forms.inplace,
                                                            subject.forms.inplace_method, boxed};
  for (const auto& form : forms) {
    if (!form) continue;
    Arguments copy = with_copies(sample);
    const Tensor memory = std::get<Tensor>(copy.values[0]);
    reseed();
    form(std::get<Tensor>(copy.values[0]), copy.boxed().data());
    EXPECT_TRUE(same_values(memory, expected));
  }
}

void in_place_form_agrees(const Subject& subject) {
  int compared = 0;
  for_each_sample(subject, small_samples(subject), [&](const Arguments& sample) {
    const Tensor result = run(subject, sample)[0];
    const auto& self = std::get<Tensor>(sample.values[0]);
    // Where there is a dtype argument, that of self stands for it, which makes it another call.
    if (result.dtype() != self.dtype() && !is_pointwise(subject.op)) return;
    if (!can_cast(result.dtype(), self.dtype())) {
      expect_refused(subject, Form::InPlace, "TypeError", sample);
    } else if (result.sizes() != self.sizes()) {
      expect_refused(subject, Form::InPlace, "ValueError", sample);
    } else {
      expect_in_place_forms_give(subject, sample, cast_to(result, self.dtype()));
      ++compared;
      Arguments unfit = sample;
      unfit.values[0] = read_only(self);
      expect_refused(subject, Form::InPlace, "ValueError", unfit);
      if (self.numel() < 2) return;
      unfit.values[0] = expanded(filled(1, {}, self.dtype()), self.sizes());
      expect_refused(subject, Form::InPlace, "ValueError", unfit);
    }
  });
  EXPECT_GT(compared, 0) << "no sample could be computed in place";
}

/// Whether an undefined tensor stands for None in a `Tensor?[]`.
bool has_hole(const Op& op, const Arguments& arguments) {
  for (size_t i = 0; i < op.params.size(); ++i) {
    if (!op.params[i].has_holes) continue;
    if (!std::ranges::all_of(std::get<Tensors>(arguments.values[i]), &Tensor::defined)) return true;
  }
  return false;
}

void undefined_input_is_refused(const Subject& subject) {
  for_each_sample(subject, examples_of(subject), [&](const Arguments& sample) {
    const Tensors results = run(subject, sample);
    for (size_t i = 0; i < sample.tensors().size(); ++i) {
      Arguments broken = sample;
      *broken.tensors()[i] = Tensor();
      if (has_hole(subject.op, broken)) continue;
      expect_refused_by_every_form(subject, "ValueError", broken, results);
    }
  });
}

}  // namespace

std::vector<Check> form_checks() {
  return {
      {"Examples", any_op, examples_hold},
      {"FunctionalFormsAgree", any_op, functional_forms_agree},
      {"ResultsAreFresh", computes, results_are_fresh},
      {"OutFormAgrees", has_out, out_form_agrees},
      {"EmptyOutIsResized", has_out, empty_out_is_resized},
      {"UnfitOutIsRefused", has_out, unfit_out_is_refused},
      {"InPlaceFormAgrees", has_inplace, in_place_form_agrees},
      {"UndefinedInputIsRefused", takes_tensors, undefined_input_is_refused},
  };
}

}  // namespace oploom::test
