// C++ as one would write it: operators, indexing, braces and named options.

#include <gtest/gtest.h>

#include <sstream>

#include "oploom/oploom.h"

namespace oploom::test {
namespace {

using Values = std::vector<double>;

Values of(const Tensor& tensor) { return tensor.to_vector<double>(); }

Tensor grid() { return tensor({{0, 1, 2}, {3, 4, 5}}); }

TEST(Operators, TakeANumberOnEitherSide) {
  const Tensor x = tensor({1, 6});
  EXPECT_EQ(of(-x), (Values{-1, -6}));
  EXPECT_EQ(of(~x), (Values{-2, -7}));
  EXPECT_EQ(of(1 - x), (Values{0, -5}));
  EXPECT_EQ(of(x - 1), (Values{0, 5}));
  EXPECT_EQ(of(3 / x), (Values{3, 0.5}));
  EXPECT_EQ(of(-x % 4), (Values{3, 2}));
  EXPECT_EQ(of(8 % x), (Values{0, 2}));
  EXPECT_EQ(of((x << 1) + (1 << x) + (x >> 1)), (Values{4, 79}));
  EXPECT_EQ(of((x & 3) + (8 | x) + (x ^ x)), (Values{10, 16}));
  EXPECT_EQ((2.5 * x).dtype(), kFloat32);
}

TEST(Operators, CompareEachElement) {
  const Tensor x = tensor({1, 2, 3});
  EXPECT_EQ((x > 2).dtype(), kBool);
  EXPECT_EQ(of(x > 2), of(2 < x));
  EXPECT_EQ(of(x >= 2), (Values{0, 1, 1}));
  EXPECT_EQ(of(2 >= x), (Values{1, 1, 0}));
  EXPECT_EQ(of((x == x.flip(0)) | (3 != x)), (Values{1, 1, 0}));
  EXPECT_TRUE(equal(x, x.clone()));
  EXPECT_FALSE(x.allclose(x + 1));
}

TEST(Operators, AssignInPlace) {
  Tensor x = tensor({8.0, 4.0});
  const Tensor same = x;
  ((x -= x.flip(0)) *= 3) /= 4;
  x.slice(0, 1) += 1;
  EXPECT_EQ(of(same), (Values{3, -2}));
  Tensor integers = tensor({1});
  EXPECT_THROW(integers /= 2, TypeError);
}

TEST(Indexing, GivesViews) {
  const Tensor x = grid();
  EXPECT_EQ(x[1][-1].item<int>(), 5);
  EXPECT_EQ((x[{1, 0}].item<int>()), 3);
  EXPECT_EQ(of(x[{Slice(), Slice(None, None, 2)}]), (Values{0, 2, 3, 5}));
  EXPECT_EQ(of(x[{Ellipsis, Slice(-2)}]), (Values{1, 2, 4, 5}));
  EXPECT_EQ((x[{None, 0, Ellipsis, None}].sizes()), (IntList{1, 3, 1}));
  EXPECT_EQ(x[x.argmin()].data_ptr(), x.data_ptr());
  EXPECT_THROW(x[2], IndexError);
  EXPECT_THROW((x[{0, 0, 0}]), IndexError);
  EXPECT_THROW(x[Tensor()], ValueError);
}

TEST(Indexing, TakesTensors) {
  const Tensor x = grid();
  EXPECT_EQ(of(x[x % 2 == 1]), (Values{1, 3, 5}));
  EXPECT_EQ(of(x[{Slice(), tensor({2, 0})}]), (Values{2, 0, 5, 3}));
}

TEST(Indexing, AnAssignmentWritesTheElements) {
  const Tensor x = grid();
  x[0] = x[1];
  x[1][0] = 9;
  x[{Slice(), -1}] = tensor({7, 8});
  EXPECT_EQ(of(x), (Values{3, 4, 7, 9, 4, 8}));
  x[x == 4] = 0;
  x[x > 7] += 10;
  x[0] *= 2;
  EXPECT_EQ(of(x), (Values{6, 0, 14, 19, 0, 18}));
  EXPECT_THROW(x[0] = int64_t{1} << 40, ValueError);
}

TEST(Indexing, AssigningToAVariableWritesNothing) {
  const Tensor x = grid();
  auto row = x[0];
  row = x[1];
  EXPECT_EQ(of(row), (Values{3, 4, 5}));
  EXPECT_EQ(of(x), of(grid()));
}

TEST(Elements, ComeFromBracesVectorsAndSpans) {
  EXPECT_EQ(tensor({{{1.5F, 2.0F}}, {{3.0F, 4.0F}}}).sizes(), (IntList{2, 1, 2}));
  EXPECT_EQ(tensor({{true}, {false}}).dtype(), kBool);
  EXPECT_THROW(tensor({{1, 2}, {3}}), ValueError);
  const std::vector<Values> rows{{1, 2}, {3, 4}};
  EXPECT_EQ(of(tensor(rows).t()), (Values{1, 3, 2, 4}));
  EXPECT_EQ(of(tensor(std::span(rows[1]))), rows[1]);
}

TEST(Elements, HaveTypedAccess) {
  const Tensor x = grid();
  const auto columns = x.t().accessor<int, 2>();
  columns[2][0] = 7;
  EXPECT_EQ(columns.size(0), 3);
  EXPECT_EQ(x.span<const int>()[2], 7);
  EXPECT_THROW(x.span<float>(), TypeError);
  EXPECT_THROW(x.t().span<int>(), ValueError);
  EXPECT_THROW((x.accessor<int, 1>()), ValueError);
}

TEST(Printing, TakesSizesAndDevices) {
  std::ostringstream text;
  text << grid().sizes() << ' ' << grid().device() << ' ' << grid()[1];
  EXPECT_EQ(text.str(), "[2, 3] cpu tensor([3, 4, 5], dtype=oploom.int32)");
}

TEST(NamedOptions, LeaveTheOthersAtTheirDefaults) {
  const Tensor x = grid().to(kFloat32);
  EXPECT_EQ(of(clamp(x, {.max = 1})), (Values{0, 1, 1, 1, 1, 1}));
  EXPECT_EQ(of(std::get<0>(sort(x[0], {.descending = true}))), (Values{2, 1, 0}));
  EXPECT_EQ(of(conv1d(x[None], ones({1, 2, 1}), {.stride = 2})), (Values{3, 7}));
  EXPECT_EQ(amax(x, AmaxOptions{.keepdim = true}).sizes(), (IntList{1, 1}));
  EXPECT_EQ(of(nn::functional::mse_loss(x, x + 2, {.reduction = "sum"})), Values{24});
}

TEST(NamedOptions, TakeNoBracesThatMeanAList) {
  const Tensor x = grid().to(kFloat32);
  EXPECT_EQ(of(amax(x, {0})), (Values{3, 4, 5}));
  EXPECT_EQ(of(amax(x, {})), Values{5});
  EXPECT_EQ(of(var(x, 1)), (Values{1, 1}));
  EXPECT_EQ(of(var(x[0].slice(0, 1), false)), Values{0.25});
}

/// Some compilers read these braces as the list {1}, which would be the stride.
template <class T>
bool names_are_right_or_refused(const T& x) {
  if constexpr (requires { avg_pool1d(x, 2, {.padding = 1}); }) {
    return equal(avg_pool1d(x, 2, {.padding = 1}), avg_pool1d(x, 2, {}, 1));
  }
  return true;
}

TEST(NamedOptions, AreNeverMisreadAsAList) {
  EXPECT_TRUE(names_are_right_or_refused(grid().to(kFloat32)));
}

TEST(Aliases, CallTheirOp) {
  EXPECT_EQ(of(concat({grid()[0].clip(1), tensor({9})})), (Values{1, 1, 2, 9}));
  EXPECT_EQ(of(linalg::norm(tensor({3.0, 4.0}))), Values{5});
  EXPECT_EQ(of(nn::functional::relu(tensor({-1, 1}))), (Values{0, 1}));
}

}  // namespace
}  // namespace oploom::test
