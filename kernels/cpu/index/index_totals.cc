// The base is cut along a lane into slabs, whose totals stay in cache from when they are read until
// they are rounded. Where many values share a few destinations, a slab's values are cut too, into
// chunks with totals of their own. The chunks depend on the layout alone, and so do the bits.

#include "kernels/cpu/index/index_totals.h"

#include <cstdlib>

#include "kernels/cpu/index/index_loops.h"
#include "kernels/cpu/index/index_walk.h"

namespace oploom::cpu {
namespace {

using math::Combine;

constexpr int64_t kSlabElements = 8192;
/// Missing the caches for each total costs more than reading parts of cache lines.
constexpr int64_t kMostSlabTotals = 1 << 18;
constexpr int64_t kMostJoinedSlabs = 4;
/// Slabs are cut into chunks until there are this many in all.
constexpr int64_t kEnoughChunks = 64;
/// A chunk has this many values for each total, at least, so that merging costs little.
constexpr int64_t kValuesPerTotal = 8;

bool is_lane(const LoopDim& loop) { return loop.stride[kBase] != 0; }

bool needs_counts(const meta::Combining& combining) {
  return combining.mean || !combining.include_self;
}

/// A sub-range of a plan's loops.
struct Part {
  LoopNest nest;
  LoopDim origin = kUnitLoop;

  Part narrowed(int loop, int64_t begin, int64_t end) const {
    Part part = *this;
    part.nest[loop].size = std::min(end, nest[loop].size) - begin;
    for (int k = 0; k < kMaxStrided; ++k) part.origin.stride[k] += begin * nest[loop].stride[k];
    return part;
  }
};

struct Partition {
  int lane = 0;
  /// The positions of that lane in each slab.
  int64_t width = 0;
  int64_t slabs = 1;
  /// How many of each a whole slab has.
  int64_t destinations = 0;
  int64_t values = 0;
  /// The loop that is split into chunks. It is not a lane, so its values share destinations.
  int reduced_loop = -1;
  int64_t chunks = 1;

  explicit Partition(const plan::IndexPlan& plan) : values(trip_count(plan.nest)) {
    const LoopNest& nest = plan.nest;
    // A range with gaps is never copied, so its size does not matter.
    const double in_range = destination_count(plan);
    const bool has_gaps = in_range > static_cast<double>(plan.base.numel());
    destinations = has_gaps ? plan.base.numel() : static_cast<int64_t>(in_range);
    width = nest[0].size;
    if (const int found = lane_to_split(nest, false); found >= 0) cut_lane(nest, found);
    for (int d = 0; d < std::ssize(nest); ++d) {
      if (!is_lane(nest[d]) && (reduced_loop < 0 || nest[d].size >= nest[reduced_loop].size))
        reduced_loop = d;
    }
    if (reduced_loop < 0 || has_gaps) return;
    const int64_t worthwhile =
        std::min(values / kGrainElements, values / kValuesPerTotal / destinations);
    chunks = std::clamp<int64_t>(worthwhile, 1,
                                 std::min(ceil_div(kEnoughChunks, slabs), nest[reduced_loop].size));
    // Without chunks the bits do not depend on the slabs, so few threads may read longer runs.
    if (chunks == 1 && lane == 0 && slabs > 1 && destinations <= kMostSlabTotals) {
      const int64_t joined = std::clamp<int64_t>(slabs / get_num_threads(), 1, kMostJoinedSlabs);
      width *= joined;
      destinations *= joined;
      values *= joined;
      slabs = ceil_div(nest[0].size, width);
    }
  }

 private:
  void cut_lane(const LoopNest& nest, int found) {
    lane = found;
    const LoopDim& loop = nest[lane];
    destinations /= loop.size;
    values /= loop.size;
    // Keep cache lines whole where an operand is contiguous along the lane.
    const bool is_fine = std::abs(loop.stride[kPlain]) == 1 || std::abs(loop.stride[kBase]) == 1;
    const int64_t whole_lines = lane == 0 ? 64 : is_fine ? 32 : 1;
    const int64_t least = std::clamp<int64_t>(kMostSlabTotals / destinations, 1, whole_lines);
    width = std::min(std::max(kSlabElements / std::max(destinations, values), least), loop.size);
    slabs = ceil_div(loop.size, width);
    destinations *= width;
    values *= width;
  }
};

template <class W>
class Combiner {
 public:
  Combiner(const plan::IndexPlan& plan, const meta::Combining& combining)
      : plan_(plan),
        combining_(combining),
        partition_(plan),
        alpha_(alpha_as<W>(combining.alpha)) {}

  void run(const Context& context) const {
    const bool in_base = partition_.chunks == 1 && base_holds_totals(plan_, combining_);
    // Threads share either the slabs or the chunks of each, whichever are more.
    const int64_t grain =
        partition_.chunks > partition_.slabs ? partition_.slabs : grain_for(partition_.values);
    if (in_base) {
      return parallel_for(partition_.slabs, grain, [&](int64_t begin, int64_t end) {
        add(slabs(begin, end), plan_.index.scale, elements<W>(plan_.base), nullptr);
      });
    }
    // All memory is taken first, so that a lack of it leaves the base as it was.
    const int64_t shares = std::clamp<int64_t>(partition_.slabs / grain, 1, get_num_threads());
    const int64_t totals_each = layer_count() * partition_.destinations;
    const int64_t counts_each =
        needs_counts(combining_) ? partition_.chunks * partition_.destinations : 0;
    const Tensor layers = context.temporary({shares * totals_each}, dtype_of<W>());
    Scratch<int64_t> counts;
    if (needs_counts(combining_)) counts = context.scratch<int64_t>(shares * counts_each);
    parallel_for(shares, 1, [&](int64_t begin, int64_t end) {
      const Tensor own = narrowed(layers, 0, begin * totals_each, totals_each);
      const int64_t last = partition_.slabs * end / shares;
      for (int64_t slab = partition_.slabs * begin / shares; slab < last; ++slab) {
        run_slab(slabs(slab, slab + 1), own,
                 needs_counts(combining_) ? &counts[begin * counts_each] : nullptr);
      }
    });
  }

 private:
  Part slabs(int64_t begin, int64_t end) const {
    return Part{plan_.nest}.narrowed(partition_.lane, begin * partition_.width,
                                     end * partition_.width);
  }

  /// Layer 0 has the base's values. The first chunk adds to them if they are included.
  int64_t first_layer() const { return combining_.include_self ? 0 : 1; }
  int64_t layer_count() const { return first_layer() + partition_.chunks; }

  void run_slab(Part slab, const Tensor& layers, int64_t* counts) const {
    // The totals are dense, in the order in which the loops reach them.
    const plan::CheckedIndex& index = plan_.index;
    Dims sizes;
    Dims in_base;
    Dims in_totals;
    int64_t destinations = 1;
    const auto add_dim = [&](int64_t size, int64_t stride) {
      sizes.insert(0, size);
      in_base.insert(0, stride);
      in_totals.insert(0, destinations);
      return std::exchange(destinations, destinations * size);
    };
    int64_t scale = 0;
    for (LoopDim& loop : slab.nest) {
      if (is_lane(loop)) {
        loop.stride[kBase] = add_dim(loop.size, loop.stride[kBase]);
      } else if (scale == 0) {
        scale = add_dim(index.high - index.low + 1, index.scale);
      }
    }
    if (scale == 0) scale = add_dim(index.high - index.low + 1, index.scale);
    const int64_t start = std::exchange(slab.origin.stride[kBase], -index.low * scale);
    const Tensor base = strided_view(plan_.base, sizes, in_base, start + index.low * index.scale);
    const Tensor wide = strided_view(layers, sizes, in_totals);

    copy_elements(wide, base);
    add_chunks(slab, scale, elements<W>(layers), counts, destinations);
    if (counts != nullptr) finish(elements<W>(layers), counts, destinations);
    copy_elements(base, wide);
  }

  /// Leaves the slab's totals in the first chunk's layer.
  void add_chunks(const Part& slab, int64_t scale, W* layers, int64_t* counts,
                  int64_t destinations) const {
    const Combine how = combining_.how;
    const int64_t chunks = partition_.chunks;
    // Adding -0 leaves even the sign of a zero in the base alone.
    const bool keeps_sign = how == Combine::Sum && combining_.include_self;
    const W identity = keeps_sign ? static_cast<W>(-0.0) : math::identity_of<W>(how);
    W* totals = layers + first_layer() * destinations;
    parallel_for(chunks, 1, [&](int64_t begin, int64_t end) {
      for (int64_t chunk = begin; chunk < end; ++chunk) {
        W* own = totals + chunk * destinations;
        int64_t* own_counts = counts != nullptr ? counts + chunk * destinations : nullptr;
        if (own != layers) std::fill_n(own, destinations, identity);
        if (counts != nullptr) std::fill_n(own_counts, destinations, 0);
        add(chunks == 1 ? slab : chunk_of(slab, chunk), scale, own, own_counts);
      }
    });
    parallel_for(chunks > 1 ? destinations : 0, grain_for(chunks), [&](int64_t begin, int64_t end) {
      for (int64_t other = destinations; other < chunks * destinations; other += destinations) {
        for (int64_t i = begin; i < end; ++i) {
          totals[i] = math::combine(how, totals[i], totals[other + i]);
          if (counts != nullptr) counts[i] += counts[other + i];
        }
      }
    });
  }

  Part chunk_of(const Part& slab, int64_t chunk) const {
    const int64_t size = slab.nest[partition_.reduced_loop].size;
    const auto start = [&](int64_t i) {
      return size / partition_.chunks * i + std::min(i, size % partition_.chunks);
    };
    return slab.narrowed(partition_.reduced_loop, start(chunk), start(chunk + 1));
  }

  /// Moves the results to layer 0. A destination that got no value keeps its own.
  void finish(W* layers, const int64_t* counts, int64_t destinations) const {
    const int64_t first = first_layer();
    const bool mean = combining_.mean;
    parallel_for(destinations, kGrainElements, [=](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const int64_t reached = std::min<int64_t>(counts[i], 1);
        const W total = layers[(first & reached) * destinations + i];
        layers[i] = mean ? math::mean_of(total, counts[i] + 1 - (first & reached)) : total;
      }
    });
  }

  void add(const Part& part, int64_t scale, W* totals, int64_t* counts) const {
    const auto loop = index_loops().add[kIsFloat<W>][static_cast<int>(combining_.how)];
    const Operand plain{plan_.plain.data_ptr(), plan_.plain.dtype(), plan_.plain.dtype()};
    IndexWalk(plan_.index.values, part.nest).in_order(part.origin, [&](IndexTile tile) {
      Tile from =
          tile_of(plain, tile.offsets[kPlain], tile.row.stride[kPlain], tile.column.stride[kPlain]);
      TileBuffer buffer;
      if (from.dtype != dtype_of<W>()) {
        const TileShape shape{from.row_stride != 0 ? tile.row.size : 1, tile.column.size};
        const Tile wide = dense_tile(buffer, dtype_of<W>(), shape);
        transfer(wide, from, shape, wide.dtype);
        if (from.row_stride != 0) tile.row.stride[kPlain] = wide.row_stride;
        tile.column.stride[kPlain] = 1;
        from = wide;
      }
      tile.prefer_long_rows();
      const auto steps = [](const LoopDim& of) {
        return Terms::Loop{of.size, of.stride[kPlain], of.stride[kBase], of.stride[kIndex]};
      };
      loop({.values = from.data,
            .indices = tile.indices,
            .totals = totals,
            .counts = counts,
            .first = tile.offsets[kBase],
            .scale = scale,
            .alpha = &alpha_,
            .row = steps(tile.row),
            .column = steps(tile.column)});
    });
  }

  const plan::IndexPlan& plan_;
  const meta::Combining& combining_;
  Partition partition_;
  W alpha_;
};

}  // namespace

double destination_count(const plan::IndexPlan& plan) {
  auto destinations = static_cast<double>(plan.index.high - plan.index.low + 1);
  for (const LoopDim& loop : plan.nest)
    destinations *= static_cast<double>(is_lane(loop) ? loop.size : 1);
  return destinations;
}

bool base_holds_totals(const plan::IndexPlan& plan, const meta::Combining& combining) {
  const ScalarType dtype = plan.base.dtype();
  return (dtype == kInt64 || dtype == kFloat64) && !needs_counts(combining);
}

void combine_in_totals(const Context& context, const plan::IndexPlan& plan,
                       const meta::Combining& combining) {
  is_floating(plan.base.dtype()) ? Combiner<double>(plan, combining).run(context)
                                 : Combiner<int64_t>(plan, combining).run(context);
}

}  // namespace oploom::cpu
