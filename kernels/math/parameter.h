#pragma once

namespace oploom::math {

/// The number argument of a reduction, such as the correction of a variance.
struct Parameter {
  double value = 0;
  /// False where the argument is None, or the op has none.
  bool given = false;
};

}  // namespace oploom::math
