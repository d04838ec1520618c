#pragma once

#include "kernels/math/reducers/both.h"
#include "kernels/math/reducers/mean.h"
#include "kernels/math/reducers/variance.h"

namespace oploom::math {

template <class V>
struct VarianceAndMeanOfNarrowFloats : Both<Variance, MeanOfNarrowFloats, V> {};

template <class V>
struct VarianceAndMean : Both<Variance, Mean, V> {
  using ForNarrowFloats = VarianceAndMeanOfNarrowFloats<V>;
};

}  // namespace oploom::math
