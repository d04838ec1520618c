#include <atomic>
#include <cstdlib>
#include <string_view>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "core/fail.h"
#include "oploom/settings.h"

namespace oploom {
namespace {

constexpr int kUnchosen = -1;
std::atomic<int> chosen_level{kUnchosen};

SimdLevel level_from_environment() {
  const char* name = std::getenv("OPLOOM_SIMD");
  if (name == nullptr || *name == '\0') return best_simd_level();
  for (const SimdLevel level : {SimdLevel::Baseline, SimdLevel::Avx2, SimdLevel::Avx512}) {
    if (std::string_view(name) == simd_level_name(level)) return level;
  }
  fail<ValueError>("expected OPLOOM_SIMD to be baseline, avx2 or avx512, but got '{}'", name);
}

#ifdef __x86_64__
/// Older Clangs do not know this one by name.
bool has_f16c() {
  unsigned registers[4] = {};
  __get_cpuid(1, &registers[0], &registers[1], &registers[2], &registers[3]);
  return (registers[2] & bit_F16C) != 0;
}
#endif

}  // namespace

// The features are those that cmake/SimdLevels.cmake compiles each level with.
SimdLevel best_simd_level() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") || !has_f16c()) {
    return SimdLevel::Baseline;
  }
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  return avx512 ? SimdLevel::Avx512 : SimdLevel::Avx2;
#else
  return SimdLevel::Baseline;
#endif
}

SimdLevel simd_level() {
  if (chosen_level.load(std::memory_order_relaxed) == kUnchosen) [[unlikely]] {
    set_simd_level(level_from_environment());
  }
  return static_cast<SimdLevel>(chosen_level.load(std::memory_order_relaxed));
}

void set_simd_level(SimdLevel level) {
  if (level > best_simd_level()) {
    fail<ValueError>("asked for the SIMD level {}, but this CPU goes up to {}",
                     simd_level_name(level), simd_level_name(best_simd_level()));
  }
  chosen_level = static_cast<int>(level);
}

const char* simd_level_name(SimdLevel level) {
  return level == SimdLevel::Baseline ? "baseline" : level == SimdLevel::Avx2 ? "avx2" : "avx512";
}

}  // namespace oploom
