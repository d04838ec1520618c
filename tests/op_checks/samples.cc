#include "tests/op_checks/samples.h"

#include <cmath>

#include "tests/op_checks/growth.h"

namespace oploom::test {
namespace {

OwnedArg argument_of(const Value& value) {
  const auto convert = []<class T>(const T& held) -> OwnedArg {
    if constexpr (std::is_same_v<T, Literal>) {
      return tensor_of(held);
    } else if constexpr (std::is_same_v<T, std::vector<Literal>>) {
      Tensors list;
      for (const Literal& literal : held) list.push_back(tensor_of(literal));
      return list;
    } else {
      return held;
    }
  };
  return std::visit(convert, value);
}

/// A like number whose category (bool, integer or float) is not above that of `dtype`.
Scalar demoted(Scalar number, const Param& param, ScalarType dtype) {
  if (is_floating(dtype)) return number;
  if (dtype == kBool && is_operand(param)) return number.float64() != 0;
  if (!number.is_floating()) return number;
  const auto whole = static_cast<int64_t>(before_cast(number.float64(), kFloat64, kInt32));
  return whole == 0 && number.float64() != 0 ? 1 : whole;
}

Arguments cast_tensors(Arguments arguments, uint32_t subset, ScalarType dtype) {
  for (Tensor* tensor : tensors_in(arguments, subset)) *tensor = cast_to(*tensor, dtype);
  return arguments;
}

void avoid_zero_divisors(const Op& op, Arguments& arguments) {
  const Op& selected = selected_op(op, arguments);
  for (size_t i = 0; i < selected.params.size(); ++i) {
    if (selected.params[i].role != Role::Divisor) continue;
    for (Tensor* tensor : tensors_in(arguments, 1U << i)) *tensor = without_zeros(*tensor);
  }
}

void append(Samples& samples, const Samples& more) {
  samples.insert(samples.end(), more.begin(), more.end());
}

/// The examples take turns at supplying the arguments that are not tensors.
Samples random_samples(const Subject& subject, ScalarType dtype, const std::vector<Shape>& shapes,
                       MakeTensor make) {
  const Samples examples = examples_in(subject, dtype);
  Samples samples;
  for (size_t i = 0; i < shapes.size() && !examples.empty(); ++i) {
    const Arguments sample = refilled(subject.op, examples[i % examples.size()], shapes[i], make);
    append(samples, with_each_dim(subject.op, sample, std::ssize(shapes[i])));
  }
  return samples;
}

}  // namespace

Tensor tensor_of(const Literal& literal) {
  Reals values;
  for (const Scalar value : literal.values) values.push_back(value_of(value));
  return make_tensor(values, literal.sizes, literal.dtype);
}

Samples examples_of(const Subject& subject) {
  Samples samples;
  for (const Example& example : subject.forms.examples) {
    Arguments& arguments = samples.emplace_back();
    for (const Value& value : example.args) arguments.values.push_back(argument_of(value));
    arguments.default_to_test_device(subject.op);
  }
  return samples;
}

Arguments retyped(const Subject& subject, const Arguments& arguments, ScalarType dtype) {
  const Op& op = subject.op;
  Arguments result = arguments;
  uint32_t operands = is_pointwise(op) ? 0 : 1;
  for (size_t i = 0; i < op.params.size(); ++i) {
    if (is_operand(op.params[i])) operands |= 1U << i;
    auto* number = std::get_if<Scalar>(&result.values[i]);
    if (number != nullptr && op.params[i].type == ArgType::Scalar) {
      *number = demoted(*number, op.params[i], dtype);
    }
  }
  if (has_driver(op)) {
    if (op.dtype_arg >= 0) result.values[op.dtype_arg] = std::monostate();
    result = cast_tensors(result, operands, dtype);
    avoid_zero_divisors(op, result);
    return result;
  }
  if (!takes_tensors(op)) {
    if (op.dtype_arg >= 0) result.values[op.dtype_arg] = dtype;
    return result;
  }
  // Indices and masks must keep their dtypes, and only the op can say which tensors those are.
  const std::vector<uint32_t> subsets = tensor_param_subsets(op);
  for (const uint32_t subset : subsets) {
    Arguments candidate = cast_tensors(result, subset, dtype);
    if (attempt(subject, candidate)) return candidate;
  }
  return cast_tensors(result, subsets.front(), dtype);
}

Samples examples_in(const Subject& subject, ScalarType dtype) {
  Samples samples;
  for (const Arguments& example : examples_of(subject)) {
    const Arguments sample = retyped(subject, example, dtype);
    if (attempt(subject, sample)) samples.push_back(sample);
  }
  return samples;
}

Arguments refilled(const Op& op, Arguments arguments, IntList sizes, MakeTensor make) {
  Random random(numel_of(sizes));
  for (Tensor* tensor : arguments.tensors()) *tensor = make(random, sizes, tensor->dtype());
  avoid_zero_divisors(op, arguments);
  return arguments;
}

Samples with_each_dim(const Op& op, const Arguments& arguments, int64_t rank) {
  if (is_pointwise(op) || op.dim_arg < 0) return {arguments};
  const Param& param = op.params[op.dim_arg];
  const bool list = param.type == ArgType::IntList;
  std::vector<OwnedArg> choices;
  for (int64_t d = 0; d < std::max<int64_t>(rank, 1); ++d) {
    const int64_t dim = d % 2 == 0 ? d : d - rank;
    choices.push_back(list ? OwnedArg(Shape{dim}) : OwnedArg(Scalar(dim)));
  }
  if (list && rank > 2) choices.emplace_back(Shape{-1, 0});
  if (param.optional && rank != 1) choices.emplace_back();

  Samples samples;
  for (const OwnedArg& choice : choices) {
    Arguments& sample = samples.emplace_back(arguments);
    sample.values[op.dim_arg] = choice;
    if (op.keepdim_arg >= 0) sample.values[op.keepdim_arg] = Scalar(samples.size() % 2 == 0);
  }
  return samples;
}

Samples small_samples(const Subject& subject, ScalarType dtype) {
  if (has_driver(subject.op)) {
    const int64_t row = scaled(is_pointwise(subject.op) ? 1100 : 150);
    return random_samples(subject, dtype, {{67}, {3, 5, 7}, {2, row}, {33, 1, 2}},
                          random_mixed_tensor);
  }
  Samples samples;
  for (const Arguments& example : examples_in(subject, dtype)) {
    samples.push_back(example);
    append(samples, grown(subject, example, scaled(300)));
  }
  return samples;
}

Samples small_samples(const Subject& subject) {
  Samples samples = examples_of(subject);
  for (const ScalarType dtype : dtypes_in(subject.op.dtypes)) {
    append(samples, small_samples(subject, dtype));
  }
  return samples;
}

Samples large_samples(const Subject& subject, ScalarType dtype) {
  // Each step of a recurrent layer is a dozen calls, and the examples grow only in their steps.
  const std::string_view name = subject.op.name;
  const bool is_recurrent = name.starts_with("lstm") || name.starts_with("gru");
  const int64_t elements = scaled(is_recurrent ? 20'001 : 270'001);
  if (is_pointwise(subject.op)) {
    return random_samples(subject, dtype, {{3, elements / 3}}, random_mixed_tensor);
  }
  if (has_driver(subject.op)) {
    return random_samples(subject, dtype, {{elements}, {elements / 3, 3}, {7, elements / 917, 131}},
                          random_unit_tensor);
  }
  Samples samples;
  for (const Arguments& example : examples_in(subject, dtype)) {
    append(samples, grown(subject, example, elements));
    // A factory of 0-d tensors has nothing larger to offer.
    if (!takes_tensors(subject.op) && run(subject, example)[0].dim() == 0) {
      samples.push_back(example);
    }
  }
  return samples;
}

std::vector<ScalarType> dtypes_in(DTypeSet set) {
  std::vector<ScalarType> dtypes;
  for (const ScalarType dtype : kEveryDType) {
    if (contains(set, dtype)) dtypes.push_back(dtype);
  }
  return dtypes;
}

}  // namespace oploom::test
