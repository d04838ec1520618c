#pragma once

#include "kernels/math/both.h"
#include "kernels/math/mean.h"
#include "kernels/math/variance.h"

namespace oploom::math {

template <class V>
struct VarianceAndMean : Both<Variance, Mean, V> {};

}  // namespace oploom::math
