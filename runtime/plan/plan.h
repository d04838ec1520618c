#pragma once

// A segment worked out for one set of shapes: kernels with their arguments ready, and a place for
// every result. It belongs to one executor, which points its tensors at memory.

#include <deque>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <vector>

#include "core/cuda_backend.h"
#include "core/fused_product.h"
#include "core/pointwise_chain.h"
#include "runtime/graph/call_arguments.h"
#include "runtime/plan/frame.h"

namespace oploom::runtime {

inline constexpr int64_t kArenaAlignment = 64;

/// The memory of one result or import, which all views of it share.
struct Buffer {
  enum class Place : uint8_t {
    Arena,
    /// An input, state, or an earlier segment's result.
    Imported,
    /// It outlives the segment, so it is allocated for each run.
    Own,
    /// It exists only block by block, inside a fused chain.
    Fused,
  };

  /// A tensor of the plan that lies in this buffer, `offset` bytes in.
  struct User {
    Tensor* tensor;
    int64_t offset;
  };

  Place place = Place::Arena;
  int64_t bytes = 0;
  Device device;
  SmallVector<User, 4> users;
  /// The input or result that it holds, and a tensor that spans all of it during a run.
  ValueId base = kNoValue;
  const Tensor* memory = nullptr;
  /// For an import: how far its first element is from the buffer's start.
  int64_t first_element = 0;
  /// The step that writes it, and the last that reads it; past the end if an output does.
  int64_t born = -1;
  int64_t dies = -1;
  /// The dying buffer that it is written over, or null.
  Buffer* reuses = nullptr;
  int64_t arena_offset = 0;
  /// The graph output that takes it over with no copy, or -1.
  int output = -1;
  /// The state variable whose memory it takes, or -1.
  int state = -1;
};

struct Step {
  enum class Action : uint8_t {
    Kernel,
    /// A view that turned out to need a copy.
    Copy,
    // These give results that have no buffer, and end a segment.
    Dynamic,
    Fallback,
    ReadElement,
  };

  Action action = Action::Kernel;
  const Instruction* instruction = nullptr;
  CallArguments arguments;
  std::vector<Tensor> outs;
  /// The buffer of each of `arguments.tensors`, and of each of `outs`. It is null for a constant,
  /// and for a tensor whose elements the op does not read.
  SmallVector<Buffer*, 4> reads;
  SmallVector<Buffer*, 2> writes;
  std::optional<Call> call;
  const Kernel* kernel = nullptr;
  /// The steps from `group_begin` to `group_end` run as one. The first of several has the chain,
  /// or is a product whose kernel runs the others.
  int64_t group_begin = 0;
  int64_t group_end = 0;
  std::unique_ptr<PointwiseChain> chain;
  std::unique_ptr<FusedProduct> fused;
};

struct PlannedOutput {
  Tensor tensor;
  /// Null for a constant.
  Buffer* buffer = nullptr;
};

/// What a plan puts in the frame for later segments. The fields are those of a Slot.
struct Export {
  ValueId id = kNoValue;
  Value value = {};
  ValueId base = kNoValue;
  const Tensor* memory = nullptr;
};

/// Consecutive steps that all can, or all cannot, be replayed as a CUDA graph.
struct StepRange {
  int64_t begin = 0;
  int64_t end = 0;
  bool replays = false;
  std::vector<CapturedWork::Use> uses = {};
  /// Where the tensors of `uses` were in the last run.
  std::vector<const std::byte*> addresses = {};
  std::unique_ptr<CapturedWork> work = nullptr;
};

struct Plan {
  /// The position of the next segment's first instruction. See Note [Segments].
  int64_t end = 0;
  bool is_last = false;
  /// The slots of the frame that it reads. Their layouts, or their values if they are numbers,
  /// decide the plan.
  std::vector<ValueId> imports;
  /// Keeps the imported views of constants alive, since the cache knows them by their addresses.
  std::vector<Tensor> imported_constants;
  /// Planning is on the path of every new shape, and much of its time would go to malloc.
  std::pmr::monotonic_buffer_resource memory;
  // Deques, since both are pointed into while they grow.
  std::pmr::deque<Buffer> buffers{&memory};
  std::pmr::deque<Step> steps{&memory};
  /// The buffers that are bound anew for each run: Imported and Own.
  std::vector<Buffer*> outside_arena;
  std::vector<Export> exports;
  /// In the last segment: the outputs, and the next value of each state variable.
  std::vector<PlannedOutput> outputs;
  std::vector<PlannedOutput> next_state;
  /// So many steps at the end may write over the state, and wait until nothing else can fail.
  int64_t commit_steps = 0;
  /// With Options::cuda_graphs: the ranges of steps before and from the commit steps, by the first
  /// step.
  std::map<int64_t, std::vector<StepRange>> step_ranges;

  int64_t arena_bytes = 0;
  int64_t peak_live_bytes = 0;
  int64_t intermediate_bytes = 0;

  void group(int64_t first, int64_t past) {
    for (int64_t s = first; s < past; ++s) {
      steps[s].group_begin = first;
      steps[s].group_end = past;
    }
  }
};

/// Whether `a` and `b` step through memory alike.
bool same_layout(const Tensor& a, const Tensor& b);
/// How far into its buffer a tensor starts, while it is still a placeholder.
int64_t offset_in_buffer(const Tensor& placeholder);
/// A result of a prepared call, with its layout and no memory.
Tensor placeholder_result(const Call& call, size_t index);

/// Whether the step at `time` may write its result over `buffer`, which has the same size.
bool can_overwrite(const Plan& plan, int64_t time, const Buffer& buffer);

// The passes that make a plan, in order.

/// Runs the shape rules and the views, from the instruction at `begin` to the end of its segment.
void infer_steps(const Program& program, int64_t begin, const Frame& frame, Plan& plan);
void fuse_products(Plan& plan, const Options& options);
void fuse_pointwise_steps(Plan& plan);
void commit_state_in_place(const Program& program, Plan& plan);
void reuse_dying_buffers(Plan& plan);
void place_in_arena(Plan& plan);

/// Throws Error if some step would read bytes that do not hold its operand. It judges by the
/// addresses of the plan's tensors, once they point into `arena`, and shares no code with the
/// passes.
void verify_plan(const Plan& plan, const std::byte* arena);

}  // namespace oploom::runtime
