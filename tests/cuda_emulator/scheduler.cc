// A worker runs one CUDA thread after another on its own stack. When a thread must wait, its worker
// waits with it and another takes over. The first worker is the caller, so a kernel that never
// waits never switches. Released threads run before new ones start, which lets one warp get as far
// ahead of the others as the barriers allow.

#include "tests/cuda_emulator/scheduler.h"

#include <alloca.h>

#include <array>
#include <bit>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <deque>
#include <utility>
#include <vector>

#include "tests/cuda_emulator/fault.h"
#include "tests/cuda_emulator/launch_limits.h"
#include "tests/cuda_emulator/ordering.h"
#include "tests/cuda_emulator/shared_memory.h"
#include "tests/cuda_emulator/stack_switch.h"
#include "tests/cuda_emulator/warp.h"

uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;

namespace emulator {
namespace {

using boost::context::fiber;

constexpr size_t kStackBytes = 256 << 10;
/// Of one block. A wait for a block that comes later would never end.
constexpr int kMostPauses = 1 << 20;

struct Worker {
  fiber context;
  Stack stack;
};

class Scheduler {
 public:
  void run(const Launch& launch) {
    const dim3 blocks = gridDim = launch.blocks;
    const dim3 threads = blockDim = launch.threads;
    thread_count_ = 0;
    for (unsigned z = 0; z < threads.z; ++z) {
      for (unsigned y = 0; y < threads.y; ++y) {
        for (unsigned x = 0; x < threads.x; ++x) indices_[thread_count_++] = {x, y, z};
      }
    }
    const uint64_t block_count = uint64_t{blocks.x} * blocks.y * blocks.z;
    const Ordering ordering = next_ordering(block_count, thread_count_);
    order_ = ordering.threads.data();
    body_ = &launch.thread;

    SharedMemory shared(launch);
    uint64_t block = ordering.first_block;
    for (uint64_t i = 0; i < block_count; ++i) {
      blockIdx = {static_cast<unsigned>(block % blocks.x),
                  static_cast<unsigned>(block / blocks.x % blocks.y),
                  static_cast<unsigned>(block / blocks.x / blocks.y)};
      shared.poison();
      run_block();
      block = (block + ordering.block_step) % block_count;
    }
  }

  void barrier(int line) {
    if (at_barrier_.empty()) barrier_line_ = line;
    if (line != barrier_line_) {
      fault("divergent barrier: threads wait at lines %d and %d", barrier_line_, line);
    }
    if (at_barrier_.size() + 1 < thread_count_) {
      at_barrier_.push_back(thread_);
      suspend();
    } else {
      ready_.insert(ready_.end(), at_barrier_.rbegin(), at_barrier_.rend());
      at_barrier_.clear();
    }
  }

  void pause() {
    if (++pauses_ > kMostPauses) fault("a thread waits for what no running block will do");
    if (ready_.empty() && paused_.empty() && started_ == thread_count_) return;
    paused_.push_back(thread_);
    suspend();
  }

  uint64_t exchange(const WarpCall& call) {
    const unsigned lane = thread_ % warpSize;
    Warp& warp = warps_[thread_ / warpSize];
    if (const unsigned released = warp.arrive(lane, call)) {
      release(released & ~(1U << lane));
    } else {
      suspend();
    }
    return warp.result(lane);
  }

 private:
  void run_block() {
    for (unsigned first = 0; first < thread_count_; first += warpSize) {
      warps_[first / warpSize].reset(std::min<unsigned>(warpSize, thread_count_ - first));
    }
    started_ = finished_ = 0;
    pauses_ = 0;
    run_new_threads();
    // Whoever finishes the block's last thread comes back here.
    if (finished_ < thread_count_) switch_to(next_worker());
  }

  void run_new_threads() {
    while (started_ < thread_count_ && ready_.empty()) {
      enter(order_[started_++]);
      (*body_)();
      ++finished_;
      release(warps_[thread_ / warpSize].leave(thread_ % warpSize));
    }
  }

  void enter(unsigned thread) {
    thread_ = thread;
    threadIdx = indices_[thread];
  }

  /// Makes lanes of the current warp ready, to run in the direction that the block started in.
  void release(unsigned lanes) {
    const unsigned first = thread_ / warpSize * warpSize;
    while (lanes != 0) {
      const bool ascending = order_[0] < order_[thread_count_ - 1];
      const unsigned lane = ascending ? std::bit_width(lanes) - 1 : std::countr_zero(lanes);
      ready_.push_back(first + lane);
      lanes &= ~(1U << lane);
    }
  }

  void suspend() {
    const unsigned thread = thread_;
    workers_[thread] = current_;
    switch_to(next_worker());
    enter(thread);
  }

  Worker* next_worker() {
    if (!ready_.empty()) return workers_[pop(ready_)];
    if (started_ < thread_count_) return idle_.empty() ? new_worker() : pop(idle_);
    if (!paused_.empty()) {
      const unsigned thread = paused_.front();
      paused_.pop_front();
      return workers_[thread];
    }
    if (finished_ == thread_count_) return &caller_;
    if (at_barrier_.empty()) fault("divergent warp: lanes wait for others that never come");
    fault("divergent barrier: only %zu of %u threads reach line %d", at_barrier_.size(),
          thread_count_, barrier_line_);
  }

  Worker* new_worker() {
    // Stacks that all began at the same place in a page would share a few cache sets.
    const size_t stagger = ++worker_count_ * 320 % 4096;
    const auto work = [this, stagger](fiber&& from) -> fiber {
      arrive(std::move(from));
      *static_cast<volatile char*>(alloca(stagger + 1)) = 0;
      while (true) {
        run_new_threads();
        Worker* next = next_worker();
        idle_.push_back(current_);
        switch_to(next);
      }
    };
    boost::context::protected_fixedsize_stack stacks(kStackBytes);
    const boost::context::stack_context stack = stacks.allocate();
    const boost::context::preallocated place(stack.sp, stack.size, stack);
    return new Worker{fiber(std::allocator_arg, place, stacks, work),
                      {static_cast<std::byte*>(stack.sp) - stack.size, stack.size}};
  }

  void switch_to(Worker* next) {
    previous_ = std::exchange(current_, next);
    before_switch(previous_->stack, next->stack);
    arrive(std::move(next->context).resume());
  }

  void arrive(fiber&& from) {
    after_switch(previous_->stack, current_->stack);
    previous_->context = std::move(from);
  }

  template <class T>
  static T pop(std::vector<T>& stack) {
    const T top = stack.back();
    stack.pop_back();
    return top;
  }

  const std::function<void()>* body_ = nullptr;
  const uint16_t* order_ = nullptr;
  unsigned thread_count_ = 0;
  unsigned started_ = 0;
  unsigned finished_ = 0;
  unsigned thread_ = 0;
  std::array<uint3, kMaxBlockThreads> indices_{};
  std::array<Warp, kMaxBlockThreads / warpSize> warps_{};
  std::vector<unsigned> ready_;
  std::vector<unsigned> at_barrier_;
  int barrier_line_ = 0;
  std::deque<unsigned> paused_;
  int pauses_ = 0;

  Worker caller_;
  Worker* current_ = &caller_;
  Worker* previous_ = nullptr;
  /// Where each waiting thread is.
  std::array<Worker*, kMaxBlockThreads> workers_{};
  std::vector<Worker*> idle_;
  size_t worker_count_ = 0;
};

// Never destroyed, since its workers never finish.
Scheduler& scheduler = *new Scheduler;
thread_local bool running = false;

}  // namespace

void run_grid(const Launch& launch) {
  running = true;
  scheduler.run(launch);
  running = false;
}

bool in_kernel() { return running; }

void barrier(int line) { scheduler.barrier(line); }
void pause() { scheduler.pause(); }

uint64_t exchange(WarpOp op, unsigned mask, uint64_t value, unsigned operand, int width) {
  return scheduler.exchange({value, mask, operand, static_cast<unsigned>(width), op});
}

}  // namespace emulator
