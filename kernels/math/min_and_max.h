#pragma once

#include "kernels/math/both.h"
#include "kernels/math/max.h"
#include "kernels/math/min.h"

namespace oploom::math {

template <class V>
struct MinAndMax : Both<Min, Max, V> {};

}  // namespace oploom::math
