#pragma once

// An entry of ops.yaml as the library sees it. The generator writes one Op for each.

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "core/dtypes.h"
#include "core/shape.h"
#include "oploom/boxed.h"

namespace oploom {

// codegen/model.py has the same limits, and enforces them.
inline constexpr int kMaxArguments = 16;
inline constexpr int kMaxResults = 4;
inline constexpr int kMaxOperands = 8;
inline constexpr int kMaxTensorOperands = 4;
inline constexpr int kSimdLevelCount = 3;

enum class Form : uint8_t { Functional, Out, InPlace };

enum class ArgType : uint8_t {
  Tensor,
  TensorList,
  Scalar,
  Int,
  IntList,
  Float,
  Bool,
  String,
  ScalarType,
  Device,
  FloatList,
  BoolList,
};

// docs/schema.md says what the values of these four mean.
enum class Role : uint8_t { None, Operand, Divisor, Mask, Parameter, Value };
enum class Absent : uint8_t { Zero, Lowest, Highest, LowestFinite, HighestFinite };
enum class Promote : uint8_t { Common, IntToFloat, IntToInt64, ToBool };
enum class ScalarPolicy : uint8_t { Refuse, Wrap, Widen, Compare };

struct Param {
  const char* name;
  ArgType type;
  bool optional = false;
  bool keyword_only = false;
  /// The N of `int[N]`, `float[N]` or `bool[N]`; otherwise 0.
  uint8_t length = 0;
  /// A `Tensor(a!)`, whose elements the op updates.
  bool written = false;
  /// A `Tensor?[]`, in which an undefined tensor stands for None.
  bool has_holes = false;
  /// The op reads no element of this tensor.
  bool layout_only = false;
  Role role = Role::None;
  /// What a functor gets for an optional operand that is None.
  Absent absent = Absent::Zero;
  bool has_default = false;
  Arg default_value = {};

  /// Whether one integer may stand for the list.
  constexpr bool takes_single() const { return type == ArgType::IntList && length > 0; }
};

struct Result {
  /// Empty unless the signature names it.
  const char* name = "";
  /// Set when the schema fixes the dtype.
  std::optional<ScalarType> dtype = std::nullopt;
};

/// What a shape rule says of one result. A dynamic op's rule leaves the sizes empty.
struct TensorSpec {
  TensorSpec() {}  // NOLINT(modernize-use-equals-default): see SmallVector().
  TensorSpec(IntList shape, ScalarType element_type) : sizes(shape), dtype(element_type) {}

  Dims sizes;
  ScalarType dtype = kFloat32;
  /// An argument with these sizes, whose order in memory a fresh result takes.
  const Tensor* like = nullptr;
  /// The kernel gets an `out` that is dense with dim 1 innermost, and a fresh result stays so.
  bool channels_last = false;
  /// If not null, a fresh result has these strides, in a storage of `span` elements.
  const int64_t* strides = nullptr;
  int64_t span = 0;
  /// For ops that take mixed devices.
  std::optional<Device> device;
  /// Set, for every result, by a dynamic op's rule when these arguments fix the sizes after all.
  /// The call then runs as a structured one, and its kernel finds the outputs allocated.
  bool sized = false;

  /// What to allocate, before apply_memory_format().
  IntList allocated_sizes() const { return strides != nullptr ? IntList(span) : IntList(sizes); }
};

template <size_t Count>
using TensorSpecs = std::array<TensorSpec, Count>;

struct Call;
struct FusedProduct;
struct Op;
class UndoLog;

struct Kernel {
  void (*run)(Call& call) = nullptr;
  /// For a kind with a shared driver: its loops, by SIMD level.
  const void* loops[kSimdLevelCount] = {};
};

/// A value of a string argument that hands the call to another op.
struct Case {
  std::string_view value;
  const Op* op;
};

struct Op {
  /// "sum.dim_IntList", or "cumsum" for a default overload.
  const char* name;
  const char* signature;
  /// The entry's `kind`, for tools that describe ops. Shared code asks the properties below.
  std::string_view kind;
  ArrayRef<Param> params;
  ArrayRef<Result> results;
  /// The one result is a list of tensors.
  bool returns_list = false;
  /// The one result is a bool tensor with no dims, which typed and Python calls give as a bool.
  bool returns_bool = false;
  /// A pointwise op's operands in the order in which its loop takes them, as argument positions.
  /// Those after the first kMaxTensorOperands are always numbers.
  ArrayRef<uint8_t> operands = {};

  bool has_out = false;
  bool has_inplace = false;
  bool has_method = false;

  DTypeSet dtypes = kAllDTypes;
  Promote promote = Promote::Common;
  ScalarPolicy scalars = ScalarPolicy::Refuse;

  // What the kind implies; codegen/table.py has the table.
  /// The shape rule checks `dtypes` itself.
  bool checks_dtypes = false;
  /// The kernel writes an output of any strides.
  bool strided_out = false;
  /// The kernel is right when its output is, element for element, one of its inputs.
  bool aliased_out = false;
  /// The kernel runs even if the results are empty, since it may have data to check or update.
  bool runs_when_empty = false;
  /// The results' sizes may depend on the data.
  bool dynamic = false;
  /// `out` gives the device, unless an argument does.
  bool device_from_out = false;
  /// Some parameter is `written`.
  bool writes_arguments = false;

  // The traits of docs/schema.md. A kind may imply some.
  bool needs_elements = false;
  bool any_out = false;
  bool mixed_devices = false;
  bool random = false;
  bool updates_self = false;
  bool literal_dims = false;
  bool may_copy = false;
  bool uninitialised = false;
  bool product = false;
  bool channels_last = false;
  bool either_layout = false;
  bool reads_strides = false;
  bool undoable = false;
  bool quantizer = false;
  bool same_size_is_identity = false;
  bool varargs = false;
  /// The stated bound on a math function's error, or 0.
  float max_ulp = 0;

  /// Positions of the arguments that shared code reads, or -1.
  int8_t dim_arg = -1;
  int8_t keepdim_arg = -1;
  int8_t dtype_arg = -1;
  int8_t device_arg = -1;
  /// A reduction's one further number, which its reducer gets when it finishes.
  int8_t parameter_arg = -1;
  /// A bool argument without which the op only reads its `written` ones.
  int8_t writes_when_arg = -1;
  int8_t case_arg = -1;
  ArrayRef<Case> cases = {};
  /// The argument that `prepack` rearranges for the CPU kernel, when it is a graph's constant.
  int8_t packed_arg = -1;
  /// A bit for each argument that `prepack` reads, `packed_arg` included.
  uint16_t prepack_reads = 0;
  Tensor (*prepack)(const Arg* args) = nullptr;
  /// Undoes `prepack`. With this, the kernel reads no element of an argument that was packed.
  void (*unpack)(const Tensor& packed, Tensor& constant) = nullptr;
  /// The results' sizes as a Python expression, for tracers whose sizes are symbols; or empty.
  const char* sizes = "";

  /// Refuses arguments that the kind's own rule would let through.
  void (*check)(const Call& call) = nullptr;
  /// Fills call.specs, after checking the arguments.
  void (*shape_rule)(Call& call) = nullptr;
  /// Appends the views that a view op returns.
  void (*view_rule)(const Arg* args, Tensor* single, std::vector<Tensor>* list) = nullptr;
  /// Sets a decomposition's `results`, or its `list`, to what other ops give.
  void (*decomposition)(const Arg* args, Tensor* results, std::vector<Tensor>* list) = nullptr;

  /// Serves every device when `any_device` is set.
  Kernel cpu = {};
  bool any_device = false;

  constexpr bool is_view() const { return view_rule != nullptr; }
  constexpr bool is_decomposition() const { return decomposition != nullptr; }
  constexpr bool is_pointwise() const { return !operands.empty(); }
};

/// One call on its way through the dispatcher.
struct Call {
  Call(const Op& called, const Arg* arguments) : op(called), args(arguments) {}

  const Op& op;
  const Arg* args;
  Device device;
  /// What a pointwise op, reduction or scan casts its operands to.
  ScalarType common = kFloat32;
  TensorSpec specs[kMaxResults];
  /// Where the kernel writes.
  Tensor* outs[kMaxResults] = {};
  /// What `op.prepack` made of its argument, or null.
  const Tensor* packed = nullptr;
  /// What a graph runs together with a `product`, or null.
  FusedProduct* fused = nullptr;
  /// Set when an `undoable` op updates a session's state in place.
  UndoLog* undo_log = nullptr;

  /// Once the shape rule has run: whether only the kernel can size the results.
  bool is_dynamic() const { return op.dynamic && !specs[0].sized; }
};

/// Every op of ops.yaml, sorted by name. Generated.
OPLOOM_API ArrayRef<const Op*> builtin_ops();

}  // namespace oploom
