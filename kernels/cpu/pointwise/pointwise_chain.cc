#include "core/pointwise_chain.h"

#include <optional>
#include <vector>

#include "core/parallel.h"
#include "core/tile_stack.h"
#include "kernels/cpu/pointwise/pointwise_run.h"

namespace oploom::cpu {
namespace {

using Link = PointwiseChain::Link;

constexpr int kStored = -1;

/// Calls `visit(k, i)` for each argument `i` that is the functor's operand `k`, counted from 1.
template <class Visit>
void for_each_operand(const Op& op, const Visit& visit) {
  int k = 0;
  for (const size_t i : op.operands) visit(++k, i);
}

/// A loop for each dim of the result that is not 1 long, in the order in which it lies in memory.
LoopNest unmerged_loops(const Call& call) {
  const Tensor& out = *call.outs[0];
  LoopNest nest;
  for (int64_t d = 0; d < out.dim(); ++d) {
    if (out.sizes()[d] != 1) nest.push_back(pointwise_loop(call, d));
  }
  sort_loops(nest, 0);
  return nest;
}

/// Joins the neighbouring loops that every operand of every link walks as one.
void merge_in_step(std::vector<LoopNest>& nests) {
  for (size_t d = nests[0].size() - 1; d > 0; --d) {
    const auto joins = [d](const LoopNest& nest) { return continues(nest[d], nest[d - 1]); };
    if (!std::ranges::all_of(nests, joins)) continue;
    for (LoopNest& nest : nests) {
      nest[d - 1].size *= nest[d].size;
      nest.erase(d);
    }
  }
}

class TiledChain final : public PointwiseChain {
 public:
  explicit TiledChain(ArrayRef<Link> links) {
    std::vector<LoopNest> nests;
    for (const Link& link : links) nests.push_back(unmerged_loops(*link.call));
    merge_in_step(nests);
    const TileShape tile = tile_of_rows(nests[0][0].size);
    for (size_t s = 0; s < links.size(); ++s) stages_.push_back({links[s].call, {nests[s], tile}});
    assign_slots(links);
  }

  void run() const override {
    const TileGrid& grid = stages_[0].grid;
    const int64_t grain = grain_for(grid.shape().count() * std::ssize(stages_));
    parallel_for(grid.count(), grain, [&](int64_t begin, int64_t end) {
      // It allocates nothing, so that a chain that updates a session's state cannot fail.
      const OffStack<std::array<TileBuffer, kMostLinks>> slots;
      run_tiles(begin, end, slots->data());
    });
  }

 private:
  struct Stage {
    const Call* call;
    TileGrid grid;
    /// For the result and each operand: the tile-sized slot that holds it, or kStored.
    int slots[kMaxStrided] = {kStored, kStored, kStored, kStored, kStored};
  };

  /// A slot is used again once its last reader has run, so that few cache lines are touched.
  void assign_slots(ArrayRef<Link> links) {
    std::vector<size_t> busy_until;
    for (size_t s = 0; s < links.size(); ++s) {
      for_each_operand(links[s].call->op, [&](int k, size_t i) {
        if (links[s].sources[i] >= 0) stages_[s].slots[k] = stages_[links[s].sources[i]].slots[0];
      });
      if (links[s].stores) continue;
      size_t last_reader = s;
      for (size_t later = s + 1; later < links.size(); ++later) {
        if (std::ranges::count(links[later].sources, static_cast<int>(s)) > 0) last_reader = later;
      }
      auto slot = std::ranges::find_if(busy_until, [s](size_t until) { return until < s; });
      if (slot == busy_until.end()) slot = busy_until.insert(slot, 0);
      *slot = last_reader;
      stages_[s].slots[0] = static_cast<int>(slot - busy_until.begin());
    }
  }

  /// One thread's way through a stage.
  struct Walk {
    Walk(const Stage& stage, int64_t first_tile, TileBuffer* slots)
        : plan(*stage.call),
          run(plan, *stage.call),
          at(stage.grid.cursor(first_tile)),
          row(stage.grid.row()),
          column(stage.grid.column()) {
      for (int k = 0; k < plan.count; ++k) {
        if (stage.slots[k] == kStored) continue;
        plan.operands[k].data = slots[stage.slots[k]].data;
        row.stride[k] = stage.grid.shape().columns;
        column.stride[k] = 1;
      }
      direct = stage.grid.shape().rows == 1 && run.is_direct(column);
    }

    PointwisePlan plan;
    PointwiseRun run;
    Cursor at;
    LoopDim row;
    LoopDim column;
    bool direct;
  };

  void run_tiles(int64_t begin, int64_t end, TileBuffer* slots) const {
    std::optional<Walk> walks[kMostLinks];
    for (size_t s = 0; s < stages_.size(); ++s) walks[s].emplace(stages_[s], begin, slots);
    for (int64_t tile = begin; tile < end; ++tile) {
      for (size_t s = 0; s < stages_.size(); ++s) {
        Walk& walk = *walks[s];
        int64_t offsets[kMaxStrided];
        for (int k = 0; k < kMaxStrided; ++k) {
          offsets[k] = stages_[s].slots[k] == kStored ? walk.at.offsets()[k] : 0;
        }
        const TileShape shape = stages_[s].grid.shape_at(walk.at);
        if (walk.direct) {
          walk.run.run_direct(offsets, walk.row, walk.column, shape);
        } else {
          const OffStack<PointwiseRun::Buffers> buffers;
          walk.run(offsets, walk.row, walk.column, shape, *buffers);
        }
        walk.at.advance();
      }
    }
  }

  std::vector<Stage> stages_;
};

}  // namespace
}  // namespace oploom::cpu

namespace oploom {

bool PointwiseChain::can_hold(const Call& call) {
  if (!call.op.is_pointwise() || !call.device.is_cpu() || checks_divisor(call)) return false;
  // Below this, the operands stay in the cache anyway.
  if (call.outs[0]->numel() <= 4 * cpu::kTileElements) return false;
  // A transposed operand needs other tiles.
  return std::ranges::all_of(cpu::unmerged_loops(call)[0].stride,
                             [](int64_t stride) { return (stride | 1) == 1; });
}

std::unique_ptr<PointwiseChain> PointwiseChain::make(ArrayRef<Link> links) {
  return std::make_unique<cpu::TiledChain>(links);
}

}  // namespace oploom
