// Arithmetic, comparisons, floor and where, on every pair of edge values and on random bits.

#include <cmath>
#include <functional>

#include "oploom/oploom.h"
#include "tests/support/arguments.h"
#include "tests/support/awkward_shapes.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

/// The result in `dtype`, before its last rounding or wrapping.
using Reference = Real (*)(Real a, Real b, ScalarType dtype);

template <class Operator>
Real arithmetic(Real a, Real b, ScalarType dtype) {
  if (dtype == kFloat64) return Operator()(static_cast<double>(a), static_cast<double>(b));
  if (is_floating(dtype)) return Operator()(static_cast<float>(a), static_cast<float>(b));
  return static_cast<int64_t>(Operator()(encode(a, kInt64), encode(b, kInt64)));
}

template <class Operator>
Real comparison(Real a, Real b, ScalarType /*dtype*/) {
  return Operator()(a, b) ? 1 : 0;
}

struct Binary {
  std::string name;
  Reference reference;

  bool compares() const { return name == "eq" || name == "lt"; }
  bool refuses(ScalarType a, ScalarType b) const {
    return name == "sub" && (a == kBool || b == kBool);
  }
  ScalarType computes_in(ScalarType common) const {
    return name == "div" && !is_floating(common) ? kFloat32 : common;
  }
};

const Binary kBinaries[] = {
    {"add", arithmetic<std::plus<>>},       {"sub", arithmetic<std::minus<>>},
    {"mul", arithmetic<std::multiplies<>>}, {"div", arithmetic<std::divides<>>},
    {"eq", comparison<std::equal_to<>>},    {"lt", comparison<std::less<>>},
};

void expect_binary(const Binary& op, const Tensor& a, const Tensor& b) {
  SCOPED_TRACE(op.name + " of " + describe(a) + " and " + describe(b));
  const auto run = [&] { return call(op.name + ".Tensor", {a, b})[0]; };
  if (op.refuses(a.dtype(), b.dtype())) {
    EXPECT_REFUSED(run(), TypeError, "bool");
    return;
  }
  const ScalarType dtype = op.computes_in(promote_types(a.dtype(), b.dtype()));
  const Reals right = values_of(cast_to(b, dtype));
  Expected expected{shape_of(a), op.compares() ? kBool : dtype, values_of(cast_to(a, dtype))};
  for (size_t i = 0; i < right.size(); ++i) {
    expected.values[i] = op.reference(expected.values[i], right[i], dtype);
  }
  at_every_simd_level([&] { ASSERT_TRUE(matches(run(), expected)); });
}

TEST(Pointwise, EveryPairOfEdgeValuesInEveryPairOfDTypes) {
  for (const ScalarType left : kEveryDType) {
    for (const ScalarType right : kEveryDType) {
      const Reals rows = edge_values(left);
      const Reals columns = edge_values(right);
      const Shape sizes = {std::ssize(rows), std::ssize(columns)};
      const Tensor a = expanded(make_tensor(rows, {sizes[0], 1}, left), sizes);
      const Tensor b = expanded(make_vector(columns, right), sizes);
      for (const Binary& op : kBinaries) expect_binary(op, a, b);
    }
  }
}

TEST(Pointwise, RandomBitsInEveryDType) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    for (const auto make : {random_bits_tensor, random_mixed_tensor}) {
      const Tensor a = make(random, scaled(5000), dtype);
      const Tensor b = make(random, scaled(5000), dtype);
      for (const Binary& op : kBinaries) expect_binary(op, a, b);
    }
  }
}

TEST(Pointwise, AwkwardShapesWithUnlikeLayouts) {
  Random random;
  size_t turn = 0;
  for (const Shape& sizes : awkward_matrices()) {
    const auto operand = [&](size_t layout, size_t dtype) {
      const Tensor values = random_tensor(random, sizes, kEveryDType[1 + dtype % 9]);
      return in_layout(values, kEveryLayout[layout % kEveryLayout.size()]);
    };
    const Tensor a = operand(turn, turn);
    const Tensor b = operand(turn / 7, turn / 3);
    expect_binary(kBinaries[turn++ % std::size(kBinaries)], a, b);
  }
}

TEST(Pointwise, LargeTransposedOperandOnSeveralThreads) {
  Random random;
  const Shape sizes = {scaled(521), scaled(523)};
  const Tensor a = random_tensor(random, sizes, kFloat32);
  const Tensor b = in_layout(random_tensor(random, sizes, kInt16), Layout::Permuted);
  on_threads(3, [&] { expect_binary(kBinaries[0], a, b); });
}

/// A number changes the dtype only when it is of a higher category.
ScalarType with_number(ScalarType dtype, Scalar number) {
  if (number.is_floating()) return is_floating(dtype) ? dtype : kFloat32;
  return dtype == kBool ? number.dtype() : dtype;
}

void expect_with_number(const Binary& op, const Tensor& a, Scalar number) {
  SCOPED_TRACE(testing::Message() << op.name << " of " << describe(a) << " and " << number.dtype()
                                  << " " << value_of(number));
  if (op.refuses(a.dtype(), number.dtype())) {
    EXPECT_REFUSED(call(op.name + ".Scalar", {a, number}), TypeError, "bool");
    return;
  }
  const ScalarType dtype = op.computes_in(with_number(a.dtype(), number));
  // Integers meet the number's true value. Only a comparison rounds it to 16 bits.
  const ScalarType held = op.compares() ? dtype : compute_dtype(dtype);
  const Real b = is_floating(dtype) ? rounded(value_of(number), held) : value_of(number);
  Expected expected{shape_of(a), op.compares() ? kBool : dtype, values_of(cast_to(a, dtype))};
  for (Real& value : expected.values) value = op.reference(value, b, dtype);
  at_every_simd_level([&] {
    ASSERT_TRUE(matches(call(op.name + ".Scalar", {a, number})[0], expected));
    ASSERT_TRUE(matches(call(op.name + ".Tensor", {a, number})[0], expected));
  });
}

TEST(Pointwise, NumbersAgainstEveryDType) {
  const Scalar numbers[] = {true, false, 0,     1,        -1,        3,         255, 300,
                            -129, 2049,  70000, 1L << 40, INT64_MAX, INT64_MIN, 0.1, -0.0,
                            2.5,  7e4,   1e-9,  1e300,    INFINITY,  NAN};
  for (const ScalarType dtype : kEveryDType) {
    Reals values = edge_values(dtype);
    values.insert(values.end(), {0.1, 44, 2048, -60000});
    const Tensor a = make_vector(values, dtype);
    for (const Scalar number : numbers) {
      for (const Binary& op : kBinaries) expect_with_number(op, a, number);
    }
  }
}

TEST(Pointwise, IntegerAlphaWraps) {
  Random random;
  for (const ScalarType dtype : kIntegerDTypes) {
    const Tensor a = random_bits_tensor(random, {150}, dtype);
    const Tensor b = random_bits_tensor(random, {150}, dtype);
    for (const int64_t alpha : {int64_t{0}, int64_t{-3}, int64_t{1000}, INT64_MIN + 1}) {
      Expected expected{{150}, dtype, values_of(a)};
      const Reals others = values_of(b);
      for (size_t i = 0; i < others.size(); ++i) {
        const Real scaled_other = arithmetic<std::multiplies<>>(alpha, others[i], dtype);
        expected.values[i] = arithmetic<std::plus<>>(expected.values[i], scaled_other, dtype);
      }
      at_every_simd_level([&] {
        EXPECT_TRUE(matches(add(a, b, alpha), expected));
        EXPECT_TRUE(matches(sub(a, b, -alpha), expected));
      });
    }
  }
}

TEST(Pointwise, FloatAlphaIsNotRoundedTo16Bits) {
  constexpr double kAlpha = 1 + 0x1p-13;
  Random random;
  for (const ScalarType dtype : kFloatDTypes) {
    // The product is exact, and all but alpha's last bit cancels.
    const Tensor b = random_whole_tensor(random, {150}, dtype, 1, 200);
    Expected expected{{150}, dtype, values_of(b)};
    for (Real& value : expected.values) value *= 1 - kAlpha;
    at_every_simd_level([&] {
      EXPECT_TRUE(matches(sub(b, b, kAlpha), expected));
      EXPECT_TRUE(matches(add(b, b, -kAlpha), expected));
    });
  }
}

TEST(Pointwise, Float32FactorsOfLong16BitRowsAreNotRounded) {
  Random random;
  for (const ScalarType dtype : {kFloat16, kBFloat16}) {
    const Tensor factors = random_tensor(random, {3, 1}, kFloat32);
    Tensor rows = random_tensor(random, {3, 300}, dtype);
    Reals products = values_of(rows);
    for (size_t i = 0; i < products.size(); ++i) {
      products[i] = static_cast<float>(products[i] * values_of(factors)[i / 300]);
    }
    at_every_simd_level([&] {
      EXPECT_TRUE(same_bits(copy_of(rows).mul_(factors), make_tensor(products, {3, 300}, dtype)));
    });
  }
}

TEST(Pointwise, OperatorsAreTheOps) {
  const Tensor a = make_vector({6, 8}, kFloat32);
  const Tensor b = make_vector({2, 4}, kFloat32);
  EXPECT_EQ(values_of(a + b), (Reals{8, 12}));
  EXPECT_EQ(values_of(a - b), (Reals{4, 4}));
  EXPECT_EQ(values_of(a * b), (Reals{12, 32}));
  EXPECT_EQ(values_of(a / b), (Reals{3, 2}));
  EXPECT_EQ(values_of((1 + a + 2 - 4) * 3 / 2), (Reals{7.5, 10.5}));
  EXPECT_EQ(values_of(0.5 * a), (Reals{3, 4}));
}

TEST(Floor, EveryDType) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    if (dtype == kBool) continue;
    for (const Tensor& x :
         {make_vector(edge_values(dtype), dtype), random_bits_tensor(random, scaled(20'000), dtype),
          random_mixed_tensor(random, {500}, dtype)}) {
      Expected expected{shape_of(x), dtype, values_of(x)};
      for (Real& value : expected.values) value = std::floor(value);
      at_every_simd_level([&] { EXPECT_TRUE(matches(floor(x), expected)); });
    }
  }
}

TEST(Where, PicksEachElementInEveryPairOfDTypes) {
  Random random;
  const Tensor condition = random_bits_tensor(random, {200}, kBool);
  const Reals picks = values_of(condition);
  for (const ScalarType left : kEveryDType) {
    for (const ScalarType right : kEveryDType) {
      const ScalarType dtype = promote_types(left, right);
      const Tensor a = random_bits_tensor(random, {200}, left);
      const Tensor b = random_bits_tensor(random, {200}, right);
      const Reals chosen = values_of(a);
      Expected expected{{200}, dtype, values_of(b)};
      for (size_t i = 0; i < picks.size(); ++i) {
        if (picks[i] != 0) expected.values[i] = chosen[i];
      }
      at_every_simd_level([&] { EXPECT_TRUE(matches(where(condition, a, b), expected)); });
    }
  }
}

}  // namespace
}  // namespace oploom::test
