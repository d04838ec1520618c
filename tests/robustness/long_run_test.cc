// A process that keeps calling, on shapes that keep changing, does not grow.

#include <unistd.h>

#include <fstream>

#include "core/boxed_call.h"
#include "oploom/settings.h"
#include "tests/op_checks/samples.h"
#include "tests/robustness/watched_heap.h"
#include "tests/runtime/random_graph.h"

namespace oploom::test {
namespace {

constexpr int64_t kMiB = 1 << 20;

int64_t resident_bytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

/// Every op's examples, ops and a graph on random shapes, and calls that are refused.
class MixedCalls {
 public:
  MixedCalls() {
    for (const OpCase& forms : op_cases()) {
      for (const Arguments& example : examples_of({*find_op(forms.name).op, forms})) {
        examples_.emplace_back(forms.name, example);
      }
    }
  }

  void call_until(int64_t total) {
    for (int64_t round = 0; calls_ < total; ++round) {
      for (int i = 0; i < 16; ++i) {
        const auto& [name, example] = examples_[calls_++ % examples_.size()];
        call(name, example.boxed());
      }
      // A few results outlive many others, which is what fragments a heap.
      kept_[random_.integer(0, kKept - 1)] = on_new_shape(round % 64 == 0 ? 400 : 24);
      if (round % 16 == 0) run_graph(random_.integer(1, 1000));
    }
    kept_.fill(Tensor());
    // So that the module ends with the plans and the workspace that it had the last time.
    for (int i = 0; i < 64; ++i) run_graph(1 + i % 16);
  }

 private:
  static constexpr int kKept = 32;

  Tensor on_new_shape(int64_t most) {
    const Shape sizes{random_.integer(1, most), random_.integer(1, most)};
    const Tensor x = eager("rand", {sizes});
    const Tensor sums = eager("cumsum", {eager("t", {x}), 0});
    const Tensor sorted = eager("sort", {eager("sum.dim_IntList", {sums, 1})});
    EXPECT_THROW(eager("cumsum", {x, 2}), IndexError);
    calls_ += 7;
    return eager("mul.Tensor", {x, sorted});
  }

  void run_graph(int64_t rows) {
    const Tensor x = eager("rand", {Shape{rows, 4}});
    module_.run({x, x});
    calls_ += 2;
  }

  std::vector<std::pair<std::string, Arguments>> examples_;
  Random random_{0};
  const Module module_{RandomGraph(1, 4).graph()};
  std::array<Tensor, kKept> kept_;
  int64_t calls_ = 0;
};

TEST(LongRun, AMillionMixedCallsLeaveMemoryFlat) {
  MixedCalls calls;
  calls.call_until(100'000);
  empty_cache();
  const HeapUse before = heap_use();
  const int64_t resident_before = resident_bytes();

  calls.call_until(1'100'000);
  const auto cached = static_cast<int64_t>(memory_stats().cached_bytes);
  EXPECT_GT(cached, 4 * kMiB);
  // A few blocks of each size class, of which the largest is under 1 MiB.
  EXPECT_LT(cached, 32 * kMiB);
  const int64_t resident_with_cache = resident_bytes();

  empty_cache();
  EXPECT_EQ(memory_stats().cached_bytes, 0);
  EXPECT_LT(resident_bytes(), resident_with_cache - cached / 2);
  EXPECT_LT(resident_bytes(), resident_before + 2 * kMiB);
  const HeapUse after = heap_use();
  EXPECT_EQ(after.mapped_bytes, before.mapped_bytes);
  EXPECT_LT(after.blocks, before.blocks + 16);
  EXPECT_LT(after.bytes, before.bytes + kMiB / 16);
}

}  // namespace
}  // namespace oploom::test
