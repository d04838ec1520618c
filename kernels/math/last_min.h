#pragma once

#include "kernels/math/last_extreme.h"

namespace oploom::math {

template <class V>
struct LastMin : LastExtreme<V, false> {};

}  // namespace oploom::math
