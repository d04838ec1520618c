// Stands in for libgomp under ThreadSanitizer, which cannot see that library's barriers, and would
// take every parallel loop for a race. It has just what core/parallel.cc uses.

#include <thread>
#include <vector>

namespace {
thread_local int team_size = 1;
thread_local int member = 0;
}  // namespace

extern "C" {

int omp_get_max_threads() { return 4; }
int omp_get_num_threads() { return team_size; }
int omp_get_thread_num() { return member; }
int omp_in_parallel() { return team_size > 1 ? 1 : 0; }
int omp_pause_resource_all(int /*kind*/) { return 0; }

// NOLINTNEXTLINE(readability-identifier-naming)
void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned /*flags*/) {
  const auto work_as = [=](int number) {
    team_size = static_cast<int>(threads);
    member = number;
    body(data);
    team_size = 1;
  };
  std::vector<std::jthread> others;
  for (unsigned number = 1; number < threads; ++number) others.emplace_back(work_as, number);
  work_as(0);
}
}
