#pragma once

// The calls that one function made on values that depend on its arguments. See Note [Gradients of
// memory].

#include <functional>
#include <optional>
#include <unordered_map>

#include "runtime/gradients/interpreter.h"
#include "runtime/gradients/memory_gradient.h"

namespace oploom::runtime {

/// The same elements, in a record of their own that no tape knows.
Tensor with_new_identity(const Tensor& tensor);

class Tape {
 public:
  struct Entry;
  /// Gives a copy of a tensor that the outer tapes know to be one.
  using Copier = std::function<Tensor(const Tensor&)>;

  Tape();
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape();

  /// Starts to follow an argument, which has an identity of its own and does not overlap itself.
  void watch(const Tensor& leaf);
  bool traces(const Tensor& tensor) const { return block_of(tensor).has_value(); }
  std::optional<Region> read(const Tensor& tensor);

  /// Keeps what the call's gradients need. Null if no gradient can flow through the call.
  Entry* begin_call(const Op& op, const Arg* args);
  void end_call(Entry& entry, Tensor* const* outs);
  /// With a null `from`, what `to` held no longer matters to anything after this.
  void record_write(const Tensor& to, const Tensor* from);

  /// Throws ValueError if `to` overlaps an argument.
  void refuse_write_to_leaf(const Tensor& to) const;
  /// Copies what the tape keeps of the memory that `to` is about to overwrite.
  void protect_from(const Tensor& to, const Copier& copy);
  /// Copies whatever the tape keeps that someone else could overwrite.
  void protect_all(const Copier& copy);

  /// The gradient for each leaf, undefined for 0. Unless the tape `is_kept`, this frees it.
  std::vector<Tensor> pull(ArrayRef<std::optional<Region>> outputs, TensorList cotangents,
                           bool is_kept);

 private:
  /// A tensor whose elements a formula will read, and its bounds in memory.
  struct Saved {
    Tensor* tensor;
    const std::byte* begin;
    const std::byte* end;
  };

  std::optional<size_t> block_of(const Tensor& tensor) const;
  Region region_in(size_t block, const Tensor& tensor);
  void write(Entry& entry, size_t result, const Tensor& tensor);
  Value keep(Entry& entry, const Tensor& tensor, bool is_read);
  Value keep_argument(Entry& entry, size_t position, const Arg& arg);
  void pull_through(Entry& entry, std::vector<MemoryGradient>& gradients) const;

  std::unordered_map<uint64_t, size_t> blocks_by_identity_;
  std::vector<Block> blocks_;
  std::vector<std::unique_ptr<Entry>> entries_;
  std::vector<Saved> saved_;
  std::vector<Tensor> leaves_;
  std::vector<std::optional<Region>> leaf_regions_;
};

}  // namespace oploom::runtime
