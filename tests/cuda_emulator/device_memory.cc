#include "tests/cuda_emulator/device_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <map>
#include <utility>

#include "emulator/controls.h"
#include "tests/cuda_emulator/fault.h"
#include "tests/cuda_emulator/poison.h"
#include "tests/cuda_emulator/runtime_state.h"
#include "tests/cuda_emulator/scheduler.h"

namespace emulator {
namespace {

using RedZone = Filler<0x7ffb'7ffb'7ffb'7ffb>;

/// What CUDA promises of an allocation.
constexpr size_t kAlignment = 256;
/// Only this much of each end is poisoned, so that a huge allocation can stay sparse.
constexpr size_t kPoisonedEnd = size_t{32} << 20;
/// A freed mapping stays inaccessible for this many later frees before it is reused.
constexpr ptrdiff_t kQuarantine = 32;
constexpr size_t kMaxFreedMappings = 256;
constexpr size_t kMaxFreedBytes = size_t{256} << 20;
constexpr int kReadWrite = PROT_READ | PROT_WRITE;

const size_t kPage = sysconf(_SC_PAGESIZE);

size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

struct Allocation {
  /// Between the guard pages.
  std::byte* pages;
  size_t page_bytes;
  size_t bytes;
  int device;
  /// Without keys: the list of those that the current DeviceAccess has opened.
  mutable bool is_open = false;
  mutable const Allocation* opened_before = nullptr;

  std::byte* end() const { return pages + page_bytes; }
  std::byte* data() const { return end() - round_up(bytes, kAlignment); }
  bool maps(const std::byte* address) const {
    return address >= pages - kPage && address < end() + kPage;
  }
};

void on_signal(int signal, siginfo_t* info, void*);

struct Memory {
  Memory() {
    // A protection key opens memory to one thread with no system call. Without keys, an allocation
    // is opened when it is first touched, since a launch uses few of those that are alive.
    has_keys = std::getenv("OPLOOM_EMULATOR_NO_KEYS") == nullptr;
    for (int& key : keys) {
      has_keys = has_keys && (key = pkey_alloc(0, PKEY_DISABLE_ACCESS)) >= 0;
    }
    struct sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &former_segv);
    sigaction(SIGILL, &action, &former_ill);
  }

  /// By the end of the mapping.
  std::map<const std::byte*, Allocation> live;
  /// Oldest first.
  std::deque<Allocation> freed;
  size_t freed_bytes = 0;
  size_t limit = size_t{80} << 30;
  std::array<size_t, kDeviceCount> in_use{};
  bool has_keys;
  std::array<int, kDeviceCount> keys{};
  const Allocation* last_opened = nullptr;
  struct sigaction former_segv = {};
  struct sigaction former_ill = {};
};

// Never destroyed, since static tensors may be freed after it would be.
Memory& memory = *new Memory;
/// The device whose memory this thread may touch, kEveryDevice, or kHost for none.
thread_local int accessible = kHost;

bool may_touch(int device) { return accessible == kEveryDevice || accessible == device; }

const Allocation* find_live(const std::byte* address) {
  const auto found = memory.live.upper_bound(address);
  return found != memory.live.end() && found->second.maps(address) ? &found->second : nullptr;
}

void refuse_if_freed(const std::byte* address) {
  for (const Allocation& allocation : memory.freed) {
    if (allocation.maps(address)) fault("use after free of %zu bytes", allocation.bytes);
  }
}

void protect(const Allocation& allocation, int protection) {
  const int key = memory.has_keys ? memory.keys[allocation.device] : -1;
  if (pkey_mprotect(allocation.pages, allocation.page_bytes, protection, key) != 0) {
    fault("cannot protect device memory; are too many allocations alive?");
  }
}

void open_without_keys(const Allocation& allocation) {
  if (memory.has_keys || std::exchange(allocation.is_open, true)) return;
  protect(allocation, kReadWrite);
  allocation.opened_before = std::exchange(memory.last_opened, &allocation);
}

void on_signal(int signal, siginfo_t* info, void*) {
  const auto* address = static_cast<const std::byte*>(info->si_addr);
  if (signal == SIGILL) {
    // Kernels are compiled to trap on these.
    if (in_kernel()) fault("misaligned access");
  } else if (const Allocation* allocation = find_live(address)) {
    if (accessible == kHost) fault("host code touched device memory");
    if (address >= allocation->pages && address < allocation->end()) {
      if (!memory.has_keys && may_touch(allocation->device)) return open_without_keys(*allocation);
      fault("access to the memory of device %d from another device", allocation->device);
    }
    fault("out-of-bounds access at byte %td of an allocation of %zu", address - allocation->data(),
          allocation->bytes);
  } else {
    refuse_if_freed(address);
    if (accessible != kHost)
      fault("out-of-bounds access at %p, far from any allocation", info->si_addr);
  }
  // Not ours: the instruction runs again under the former handler.
  sigaction(signal, signal == SIGILL ? &memory.former_ill : &memory.former_segv, nullptr);
}

void check_zones(const Allocation& allocation, const std::byte* from) {
  const std::byte* after = allocation.data() + allocation.bytes;
  if (!RedZone::is_intact(from, allocation.data() - from)) {
    fault("out-of-bounds write before an allocation of %zu bytes", allocation.bytes);
  }
  if (!RedZone::is_intact(after, allocation.end() - after)) {
    fault("out-of-bounds write after an allocation of %zu bytes", allocation.bytes);
  }
}

void set_access(const Allocation& allocation, bool open) {
  if (memory.has_keys) {
    pkey_set(memory.keys[allocation.device], open ? 0 : PKEY_DISABLE_ACCESS);
  } else {
    protect(allocation, open ? kReadWrite : PROT_NONE);
  }
}

void set_accessible(int device) {
  accessible = device;
  for (int i = 0; i < kDeviceCount && memory.has_keys; ++i) {
    pkey_set(memory.keys[i], may_touch(i) ? 0 : PKEY_DISABLE_ACCESS);
  }
}

/// Inaccessible pages between two guard pages, or null.
std::byte* obtain_pages(size_t bytes) {
  for (auto old = memory.freed.begin(); memory.freed.end() - old > kQuarantine; ++old) {
    if (old->page_bytes != bytes) continue;
    std::byte* pages = old->pages;
    memory.freed_bytes -= bytes;
    memory.freed.erase(old);
    return pages;
  }
  void* mapping = mmap(nullptr, bytes + 2 * kPage, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::byte* pages = static_cast<std::byte*>(mapping) + kPage;
  // Any flag that the guards lack saves Linux from joining and splitting them at each mprotect.
  madvise(pages, bytes, MADV_DONTDUMP);
  return pages;
}

void retire(const Allocation& allocation) {
  protect(allocation, PROT_NONE);
  memory.freed.push_back(allocation);
  memory.freed_bytes += allocation.page_bytes;
  while (memory.freed.size() > kMaxFreedMappings || memory.freed_bytes > kMaxFreedBytes) {
    const Allocation& oldest = memory.freed.front();
    munmap(oldest.pages - kPage, oldest.page_bytes + 2 * kPage);
    memory.freed_bytes -= oldest.page_bytes;
    memory.freed.pop_front();
  }
}

}  // namespace

void* allocate(int device, size_t bytes) {
  if (bytes > memory.limit || memory.in_use[device] > memory.limit - bytes) return nullptr;
  const size_t page_bytes = round_up(kAlignment + bytes, kPage);
  const Allocation allocation{obtain_pages(page_bytes), page_bytes, bytes, device};
  if (allocation.pages == nullptr) return nullptr;
  memory.live.emplace(allocation.end() + kPage, allocation);
  memory.in_use[device] += bytes;

  if (memory.has_keys) protect(allocation, kReadWrite);
  set_access(allocation, true);
  std::byte* data = allocation.data();
  const size_t head = std::min(bytes, kPoisonedEnd);
  const size_t tail = std::min(bytes - head, kPoisonedEnd);
  RedZone::fill(allocation.pages, data - allocation.pages);
  Filler<kPoison>::fill(data, head);
  Filler<kPoison>::fill(data + bytes - tail, tail);
  RedZone::fill(data + bytes, allocation.end() - (data + bytes));
  set_access(allocation, false);
  return data;
}

void release(void* address) {
  const Allocation* found = find_live(static_cast<std::byte*>(address));
  if (found == nullptr || found->data() != address) fault("free of what is not a live allocation");
  const Allocation allocation = *found;
  set_access(allocation, true);
  check_zones(allocation, allocation.pages);
  set_access(allocation, false);
  memory.live.erase(allocation.end() + kPage);
  memory.in_use[allocation.device] -= allocation.bytes;
  retire(allocation);
}

size_t memory_limit() { return memory.limit; }

size_t set_memory_limit(size_t bytes) {
  const Lock lock;
  return std::exchange(memory.limit, bytes);
}

size_t bytes_in_use(int device) {
  const Lock lock;
  return memory.in_use.at(device);
}

int owner_of(const void* address, size_t bytes) {
  const auto* start = static_cast<const std::byte*>(address);
  const Allocation* allocation = find_live(start);
  if (allocation == nullptr) {
    refuse_if_freed(start);
    return kHost;
  }
  const ptrdiff_t offset = start - allocation->data();
  if (offset < 0 || bytes > allocation->bytes || offset + bytes > allocation->bytes) {
    fault("out-of-bounds transfer of %zu bytes at byte %td of an allocation of %zu", bytes, offset,
          allocation->bytes);
  }
  return allocation->device;
}

DeviceAccess::DeviceAccess(int device, std::initializer_list<const void*> needed) {
  set_accessible(device);
  for (const void* address : needed) {
    const Allocation* allocation = find_live(static_cast<const std::byte*>(address));
    if (allocation != nullptr) open_without_keys(*allocation);
  }
}

DeviceAccess::~DeviceAccess() {
  set_accessible(kHost);
  while (const Allocation* allocation = memory.last_opened) {
    protect(*allocation, PROT_NONE);
    allocation->is_open = false;
    memory.last_opened = allocation->opened_before;
  }
}

void check_red_zones(int device) {
  for (const auto& [end, allocation] : memory.live) {
    if (allocation.device == device && (memory.has_keys || allocation.is_open)) {
      check_zones(allocation, allocation.data() - kAlignment);
    }
  }
}

}  // namespace emulator
