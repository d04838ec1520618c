#include "core/parallel.h"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "core/fail.h"
#include "oploom/settings.h"

namespace oploom {
namespace {

constexpr int kMaxThreads = 1024;
// Long work is cut finer than the thread count, so that one slow core does not hold up the rest.
constexpr int64_t kGrainsPerExtraPiece = 16;
constexpr int64_t kMaxPiecesPerThread = 8;

std::atomic<int> thread_count{0};

/// libgomp would wait for ever, in a forked child, on workers that only the parent has. Ending the
/// forking thread's workers first lets both processes start new ones.
void prepare_for_forks() {
#ifndef KMP_VERSION_MAJOR  // LLVM's runtime handles forks itself.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
}

}  // namespace

int get_num_threads() {
  int count = thread_count.load(std::memory_order_relaxed);
  if (count == 0) {
    thread_count.compare_exchange_strong(count, std::min(omp_get_max_threads(), kMaxThreads));
    count = thread_count.load();
  }
  return count;
}

void set_num_threads(int count) {
  if (count < 1 || count > kMaxThreads) {
    fail<ValueError>("set_num_threads: expected 1 to {}, but got {}", kMaxThreads, count);
  }
  thread_count = count;
}

void detail::run_in_parallel(int64_t count, int64_t grain, RangeBody body, const void* closure) {
  const int64_t grains = count / grain;
  const int all = get_num_threads();
  const auto threads = static_cast<int>(std::min<int64_t>(all, grains));
  if (threads == 1 || omp_in_parallel() != 0) return body(closure, 0, count);
  prepare_for_forks();

  const int64_t pieces = threads * std::clamp<int64_t>(grains / threads / kGrainsPerExtraPiece, 1,
                                                       kMaxPiecesPerThread);
  const auto start = [&](int64_t piece) {
    return count / pieces * piece + std::min(piece, count % pieces);
  };
  std::atomic<int64_t> taken{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error;
  // The team is always whole, since libgomp ends the threads that a smaller one leaves out, and
  // would start them again for the next large call.
#pragma omp parallel num_threads(all)
  {
    try {
      // A thread's first piece is fixed, so that repeated calls find their data in its cache.
      const int team = omp_get_num_threads();
      for (int64_t piece = omp_get_thread_num(); piece < pieces; piece = team + taken++) {
        body(closure, start(piece), start(piece + 1));
        if (pieces <= team) break;
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace oploom
