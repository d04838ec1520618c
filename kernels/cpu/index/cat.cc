// The bands of a concatenation are copied together, tile by tile, in one pass over the result.

#include <algorithm>

#include "core/parallel.h"
#include "kernels/cpu/index/index.h"
#include "kernels/cpu/tile/short_copy.h"
#include "kernels/cpu/tile/transfer.h"

namespace oploom::cpu {
namespace {

constexpr int64_t kGrainBytes = 4 * kGrainElements;
// A tile of the result stays in cache while each input writes its few columns.
constexpr int64_t kTileBytes = 16384;
constexpr int64_t kMinTileRows = 32;

struct Span {
  int64_t begin;
  int64_t end;
};

void copy_band(std::byte* to, int64_t to_stride, const std::byte* from, int64_t from_stride,
               int64_t rows, int64_t bytes) {
  with_copy_of(bytes, [=](auto copy) {
    for (int64_t row = 0; row < rows; ++row) copy(to + row * to_stride, from + row * from_stride);
  });
}

}  // namespace

void copy_bands(const plan::CatPlan& plan) {
  const Tensor& out = plan.out;
  const int64_t height = plan.height;
  const int64_t out_width = plan.row_bytes(out);
  const auto copy_tile = [&](Span rows, Span columns) {
    int64_t band_end = 0;
    for (const Tensor& input : plan.inputs) {
      const int64_t band_begin = band_end;
      const int64_t width = plan.row_bytes(input);
      band_end += width;
      const int64_t begin = std::max(band_begin, columns.begin);
      const int64_t bytes = std::min(band_end, columns.end) - begin;
      if (bytes <= 0 || !plan.is_byte_copy(input)) continue;
      std::byte* to = out.data_ptr() + rows.begin * out_width + begin;
      const std::byte* from = input.data_ptr() + rows.begin * width + (begin - band_begin);
      if (to == from) continue;
      if (height == 1) {
        copy_bytes(to, from, bytes);
      } else {
        copy_band(to, out_width, from, width, rows.end - rows.begin, bytes);
      }
    }
  };

  if (height < 2 * kMinTileRows) {
    return parallel_for(out_width, kGrainBytes / height, [&](int64_t begin, int64_t end) {
      copy_tile({0, height}, {begin, end});
    });
  }
  const int64_t tile_rows = std::max(kMinTileRows, kTileBytes / out_width);
  parallel_for(height, ceil_div(kGrainBytes, out_width), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; row += tile_rows) {
      copy_tile({row, std::min(row + tile_rows, end)}, {0, out_width});
    }
  });
}

}  // namespace oploom::cpu
