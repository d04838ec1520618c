#pragma once

// A matrix product on one thread, with operands of any strides and dtypes.

#include <cstdlib>

#include "kernels/cpu/matmul/matmul_loops.h"
#include "kernels/cpu/tile/matrix_staging.h"
#include "kernels/plan/matmul_plan.h"

namespace oploom::cpu {

/// The type in which the sums are kept. Narrow integers wrap alike in int32.
constexpr ScalarType product_dtype(ScalarType dtype) {
  return !is_floating(dtype) && dtype != kInt64 ? kInt32 : compute_dtype(dtype);
}

/// For a matrix of that dtype.
constexpr int64_t panel_columns(ScalarType dtype) {
  return kPanelBytes >> __builtin_ctzll(item_size(product_dtype(dtype)));
}

/// Packed panels of `depth` rows each, as a MatrixProduct holds them: see Note [Panels].
inline Matrix panels_at(std::byte* data, ScalarType dtype, int64_t depth) {
  return {data, dtype, panel_columns(dtype), depth};
}

/// Whether its columns are closer to dense than its rows.
inline bool runs_down(const Matrix& matrix) {
  return std::abs(matrix.row_stride) < std::abs(matrix.column_stride);
}

/// Up to this many rows, copying `b` into panels costs more than it saves.
inline constexpr int64_t kFewRows = 8;
/// Shorter dot products spend their time adding up the lanes.
inline constexpr int64_t kShortestDot = 32;

/// How `b` is read.
enum class Method : uint8_t {
  /// By the micro-kernel: from a graph's packed weight, from panels that are packed on the way, or
  /// from `b` itself.
  Packed,
  Packing,
  InPlace,
  /// Row by row, or column by column.
  Streams,
  Dots,
  /// By the integer micro-kernel, from panels of quantized blocks.
  Quantized,
};

Method method_for(const MatrixProduct& product);

/// The micro-kernel for the type of the sums, for a caller that blocks and packs for itself.
const TileLoop& tile_loop(ScalarType dtype);

struct ProductExtras {
  /// What a convolution adds to a product with packed panels: see DenseProduct.
  RowPointers pointers = {};
  const std::byte* scales = nullptr;
  /// Method::Quantized is the caller's, so that a program with no such op does not link it.
  void (*quantized)(const MatrixProduct& product, const Matrix& c, const Matrix& out,
                    ScratchMatrix& scratch) = nullptr;
};

class BlockMultiplier {
 public:
  explicit BlockMultiplier(const Context& context)
      : a_(context), b_(context), strip_(context), out_(context) {}

  /// `c` may be `out` itself. An element's bits depend on the depth and the method, and with Dots
  /// on the rows too. So threads may split the result in any way that keeps those.
  void multiply(const MatrixProduct& product, Method method, const ProductExtras& extras = {});
  void multiply(const MatrixProduct& product) { multiply(product, method_for(product)); }

 private:
  void by_tiles(DenseProduct pass, const MatrixProduct& product, int64_t first, Method method);
  /// Packs a `b` that the loops cannot read, into a panel for each row of `packed`.
  void pack_by_copies(const DenseProduct& pass, const Matrix& b, bool is_panels, int64_t columns,
                      const Matrix& packed);
  void by_streams(const DenseProduct& pass, const Matrix& b);
  void by_dots(const DenseProduct& pass, const Matrix& b);

  ScratchMatrix a_;
  ScratchMatrix b_;
  ScratchMatrix strip_;
  ScratchMatrix out_;
};

}  // namespace oploom::cpu
