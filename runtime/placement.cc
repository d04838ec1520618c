// Gives each buffer an offset in the arena: largest first, into the tightest gap among the buffers
// that are live at the same time.

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "runtime/plan.h"

namespace oploom::runtime {
namespace {

/// Buffers that are written over one another, and so share a place, from step `first` to `last`.
struct Tenancy {
  int64_t bytes;
  int64_t first;
  int64_t last;
  int64_t offset = 0;

  int64_t end() const { return offset + bytes; }
};

/// The tenancies placed so far, indexed by periods of time so that placing one looks at few others.
class Placer {
 public:
  explicit Placer(int64_t steps) : periods_(steps / kPeriodSteps + 1) {}

  void place(Tenancy& tenancy) {
    const int64_t first = tenancy.first / kPeriodSteps;
    const int64_t last = tenancy.last / kPeriodSteps;
    size_t crowd = 0;
    for (int64_t p = first; p <= last; ++p) {
      crowd += periods_[p].tenancies.size();
      tenancy.offset = std::max(tenancy.offset, periods_[p].top);
    }
    if (crowd <= kLargestCrowd) tenancy.offset = tightest_gap(tenancy, first, last);
    for (int64_t p = first; p <= last; ++p) {
      Period& period = periods_[p];
      period.top = std::max(period.top, tenancy.end());
      if (period.tenancies.size() <= kLargestCrowd) period.tenancies.push_back(&tenancy);
    }
  }

 private:
  static constexpr int64_t kPeriodSteps = 128;
  /// Past this many neighbours, a tenancy goes on top of them all, to keep planning quick.
  static constexpr size_t kLargestCrowd = 2048;

  struct Period {
    std::vector<const Tenancy*> tenancies;
    int64_t top = 0;
  };

  int64_t tightest_gap(const Tenancy& tenancy, int64_t first, int64_t last) {
    neighbours_.clear();
    for (int64_t p = first; p <= last; ++p) {
      for (const Tenancy* other : periods_[p].tenancies) {
        if (other->first <= tenancy.last && tenancy.first <= other->last) {
          neighbours_.push_back(other);
        }
      }
    }
    std::ranges::sort(neighbours_, {}, &Tenancy::offset);
    int64_t free_from = 0;
    int64_t best = -1;
    int64_t best_size = INT64_MAX;
    for (const Tenancy* other : neighbours_) {
      const int64_t gap = other->offset - free_from;
      if (gap >= tenancy.bytes && gap < best_size) {
        best = free_from;
        best_size = gap;
      }
      free_from = std::max(free_from, other->end());
    }
    return best >= 0 ? best : free_from;
  }

  std::vector<Period> periods_;
  std::vector<const Tenancy*> neighbours_;
};

int64_t peak_live_bytes(const std::vector<Tenancy>& tenancies, int64_t steps) {
  std::vector<int64_t> live(steps + 2);
  for (const Tenancy& tenancy : tenancies) {
    live[tenancy.first] += tenancy.bytes;
    live[tenancy.last + 1] -= tenancy.bytes;
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  return std::ranges::max(live);
}

}  // namespace

void place_in_arena(Plan& plan) {
  const int64_t steps = std::ssize(plan.steps);
  std::vector<Tenancy> tenancies;
  std::unordered_map<const Buffer*, size_t> tenancy_of;
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.place != Buffer::Place::Arena) continue;
    if (buffer.reuses == nullptr) {
      const int64_t first = plan.steps[buffer.born].group_begin;
      tenancies.push_back({round_up(buffer.bytes, kArenaAlignment), first, first});
    }
    const size_t index =
        buffer.reuses != nullptr ? tenancy_of.at(buffer.reuses) : tenancies.size() - 1;
    tenancy_of[&buffer] = index;
    tenancies[index].last = buffer.dies < steps ? plan.steps[buffer.dies].group_end - 1 : steps;
  }

  std::vector<Tenancy*> order;
  order.reserve(tenancies.size());
  for (Tenancy& tenancy : tenancies) order.push_back(&tenancy);
  std::ranges::stable_sort(order, std::greater<>(), &Tenancy::bytes);
  Placer placer(steps);
  for (Tenancy* tenancy : order) {
    placer.place(*tenancy);
    plan.arena_bytes = std::max(plan.arena_bytes, tenancy->end());
  }
  for (Buffer& buffer : plan.buffers) {
    if (buffer.place != Buffer::Place::Arena) continue;
    buffer.arena_offset = tenancies[tenancy_of.at(&buffer)].offset;
  }
  plan.peak_live_bytes = peak_live_bytes(tenancies, steps);
}

}  // namespace oploom::runtime
