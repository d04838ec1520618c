#pragma once

#include <oploom/pack/functor.h>

namespace planted {

struct Square {
  template <class V>
  OPLOOM_INLINE V operator()(V x) const {
    return x * x;
  }
};

}  // namespace planted
