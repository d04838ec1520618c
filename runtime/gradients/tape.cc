#include "runtime/gradients/tape.h"

#include <algorithm>
#include <atomic>
#include <list>

#include "core/dispatch.h"
#include "core/overlap.h"
#include "core/tensor_layout.h"
#include "runtime/gradients/eager_evaluator.h"

namespace oploom::runtime {
namespace {

using detail::Storage;

struct Alias : Storage {
  detail::StorageRef memory;
};

Storage& storage_of(const Tensor& tensor) { return *TensorAccess::storage(tensor).get(); }

std::pair<const std::byte*, const std::byte*> bounds_of(const Tensor& tensor) {
  const Extent extent = extent_of(tensor.sizes(), tensor.strides());
  const int64_t width = item_size(tensor.dtype());
  return {tensor.data_ptr() + extent.low * width, tensor.data_ptr() + (extent.high + 1) * width};
}

bool can_have_gradient(const Tensor& tensor) {
  return tensor.numel() > 0 && is_floating(tensor.dtype());
}

}  // namespace

Tensor with_new_identity(const Tensor& tensor) {
  Storage& own = storage_of(tensor);
  auto* alias = new Alias;
  alias->data = own.data;
  alias->bytes = own.bytes;
  alias->device = own.device;
  alias->read_only = own.read_only;
  alias->borrowed = own.borrowed;
  alias->destroy = [](Storage* self) { delete static_cast<Alias*>(self); };
  // Straight to the memory, so that aliases of aliases form no chain.
  alias->memory =
      own.original != nullptr ? static_cast<Alias&>(own).memory : TensorAccess::storage(tensor);
  alias->original = alias->memory.get();
  detail::StorageRef record(alias);
  Tensor result = tensor;
  TensorAccess::rebind(result, std::move(record), tensor.data_ptr());
  return result;
}

/// A call, or with no op, a copy or an overwrite.
struct Tape::Entry {
  struct Read {
    size_t argument;
    /// In a list.
    size_t item;
    Region region;
  };
  struct Write {
    size_t result;
    Region region;
    /// The block's first.
    bool creates;
  };

  const Op* op = nullptr;
  Needs needs;
  /// A symbol stands for one of `tensors`, which a write may yet replace by a copy.
  Value::List args;
  Value::List results;
  std::vector<std::unique_ptr<Tensor>> tensors;
  std::list<std::string> texts;
  std::vector<Read> reads;
  std::vector<Write> writes;

  Value::List resolved(const Value::List& values) const {
    Value::List made = values;
    for (Value& value : made) {
      if (value.list() != nullptr) value = Value(resolved(*value.list()));
      if (value.symbol() != nullptr) value = Value(*tensors[value.symbol()->number]);
    }
    return made;
  }
};

Tape::Tape() = default;
Tape::~Tape() = default;

std::optional<size_t> Tape::block_of(const Tensor& tensor) const {
  if (!can_have_gradient(tensor)) return std::nullopt;
  const auto found = blocks_by_identity_.find(storage_of(tensor).identity);
  return found != blocks_by_identity_.end() ? std::optional(found->second) : std::nullopt;
}

Region Tape::region_in(size_t block, const Tensor& tensor) {
  const int64_t offset = (tensor.data_ptr() - storage_of(tensor).data) / item_size(tensor.dtype());
  const Extent extent = extent_of(tensor.sizes(), tensor.strides());
  blocks_[block].low = std::min(blocks_[block].low, offset + extent.low);
  blocks_[block].high = std::max(blocks_[block].high, offset + extent.high);
  return {block, offset, Dims(tensor.sizes()), Dims(tensor.strides())};
}

std::optional<Region> Tape::read(const Tensor& tensor) {
  const std::optional<size_t> block = block_of(tensor);
  return block ? std::optional(region_in(*block, tensor)) : std::nullopt;
}

void Tape::write(Entry& entry, size_t result, const Tensor& tensor) {
  if (!can_have_gradient(tensor)) return;
  static std::atomic<uint64_t> last_identity{0};
  uint64_t& identity = storage_of(tensor).identity;
  if (identity == 0) identity = ++last_identity;
  const bool creates = !traces(tensor);
  if (creates) {
    blocks_.push_back({tensor.dtype(), tensor.device(), INT64_MAX, INT64_MIN});
    blocks_by_identity_[identity] = blocks_.size() - 1;
  }
  entry.writes.push_back({result, region_in(blocks_by_identity_[identity], tensor), creates});
}

void Tape::watch(const Tensor& leaf) {
  Entry origin;
  write(origin, 0, leaf);
  leaves_.push_back(leaf);
  leaf_regions_.push_back(read(leaf));
}

Value Tape::keep(Entry& entry, const Tensor& tensor, bool is_read) {
  if (!tensor.defined()) return {};
  const bool has_elements = tensor.numel() > 0;
  entry.tensors.push_back(
      std::make_unique<Tensor>(is_read || !has_elements ? tensor : placeholder_for(tensor)));
  if (is_read && has_elements) {
    const auto [begin, end] = bounds_of(tensor);
    saved_.push_back({entry.tensors.back().get(), begin, end});
  }
  return Value(Symbol{static_cast<int32_t>(entry.tensors.size()) - 1, Symbol::OfTensor});
}

Value Tape::keep_argument(Entry& entry, size_t position, const Arg& arg) {
  const bool is_read = (entry.needs.reads >> position & 1) != 0;
  if (arg.is_tensor()) return keep(entry, arg.tensor(), is_read);
  if (arg.tag() == Arg::Tag::String) return Value(Arg(entry.texts.emplace_back(arg.string())));
  if (arg.tag() != Arg::Tag::TensorList) return owned_value(arg);
  Value::List items;
  items.reserve(arg.tensors().size());
  for (const Tensor& item : arg.tensors()) items.push_back(keep(entry, item, is_read));
  return Value(std::move(items));
}

Tape::Entry* Tape::begin_call(const Op& op, const Arg* args) {
  uint32_t traced = 0;
  for_each_tensor(op, args, [&](const Tensor& tensor, const Param& param) {
    if (traces(tensor)) traced |= 1U << (&param - op.params.data());
  });
  const Needs needs = traced != 0 ? needs_of(op, traced) : Needs();
  if (needs.arguments == 0) return nullptr;
  Entry& entry = *entries_.emplace_back(std::make_unique<Entry>());
  entry.op = &op;
  entry.needs = needs;
  entry.args.reserve(op.params.size());
  for (size_t i = 0; i < op.params.size(); ++i) {
    entry.args.push_back(keep_argument(entry, i, args[i]));
    if ((needs.arguments >> i & 1) == 0) continue;
    const TensorList items = args[i].is_tensor() ? TensorList(args[i].tensor()) : args[i].tensors();
    for (size_t k = 0; k < items.size(); ++k) {
      if (std::optional<Region> region = read(items[k])) entry.reads.push_back({i, k, *region});
    }
  }
  return &entry;
}

void Tape::end_call(Entry& entry, Tensor* const* outs) {
  // An inner tape may since have copied what the call overwrote, and that came first.
  const auto own =
      std::ranges::find(entries_.rbegin(), entries_.rend(), &entry, &std::unique_ptr<Entry>::get);
  std::rotate(entries_.rbegin(), own, own + 1);
  for (size_t i = 0; i < entry.op->results.size(); ++i) {
    entry.results.push_back(keep(entry, *outs[i], (entry.needs.reads & result_bit(i)) != 0));
    if ((entry.needs.results >> i & 1) != 0 || traces(*outs[i])) write(entry, i, *outs[i]);
  }
}

void Tape::record_write(const Tensor& to, const Tensor* from) {
  const std::optional<Region> source = from != nullptr ? read(*from) : std::nullopt;
  if (!source && !traces(to)) return;
  Entry& entry = *entries_.emplace_back(std::make_unique<Entry>());
  if (source) {
    entry.reads.push_back({0, 0, *source});
    entry.args.push_back(keep(entry, *from, false));
  }
  write(entry, 0, to);
}

void Tape::refuse_write_to_leaf(const Tensor& to) const {
  if (std::ranges::none_of(leaves_, [&](const Tensor& leaf) { return may_overlap(leaf, to); }))
    return;
  fail<ValueError>(
      "cannot write to an argument that a gradient is being taken for; clone it first");
}

void Tape::protect_from(const Tensor& to, const Copier& copy) {
  const auto [begin, end] = bounds_of(to);
  for (Saved& saved : saved_) {
    if (!std::less<>()(saved.begin, end) || !std::less<>()(begin, saved.end)) continue;
    *saved.tensor = copy(*saved.tensor);
    saved.begin = saved.end = nullptr;
  }
}

void Tape::protect_all(const Copier& copy) {
  leaves_.clear();
  std::unordered_map<const Storage*, int64_t> own_references;
  for (const Saved& saved : saved_) ++own_references[&storage_of(*saved.tensor)];
  std::erase_if(own_references, [](const auto& each) {
    const auto& [storage, count] = each;
    return storage->borrowed || storage->original != nullptr ||
           __atomic_load_n(&storage->references, __ATOMIC_ACQUIRE) != count;
  });
  for (const Saved& saved : saved_) {
    if (!own_references.contains(&storage_of(*saved.tensor))) *saved.tensor = copy(*saved.tensor);
  }
}

void Tape::pull_through(Entry& entry, std::vector<MemoryGradient>& gradients) const {
  Value::List arrived(entry.op != nullptr ? entry.op->results.size() : 1);
  for (const Entry::Write& write : entry.writes) {
    Tensor gradient = gradients[write.region.block].take(write.region, write.creates);
    if (gradient.defined()) arrived[write.result] = Value(std::move(gradient));
  }
  if (entry.reads.empty() || std::ranges::all_of(arrived, &Value::is_none)) return;
  EagerEvaluator evaluator(blocks_[entry.writes[0].region.block].device);
  const Value::List args = entry.resolved(entry.args);
  const Value::List found =
      entry.op != nullptr
          ? input_gradients(evaluator, {*entry.op, args, entry.resolved(entry.results), arrived},
                            entry.needs.arguments)
          : Value::List{gradient_of_copy(evaluator, arrived[0], args[0])};
  for (const Entry::Read& read : entry.reads) {
    const Value& value = found[read.argument];
    const Value& item = value.list() != nullptr ? (*value.list())[read.item] : value;
    if (item.is_none()) continue;
    if (item.tensor()->sizes() != IntList(read.region.sizes)) {
      fail<ValueError>("the formula of {} gives shape {} for a tensor of shape {}", entry.op->name,
                       item.tensor()->sizes(), read.region.sizes);
    }
    gradients[read.region.block].add(read.region, *item.tensor());
  }
}

std::vector<Tensor> Tape::pull(ArrayRef<std::optional<Region>> outputs, TensorList cotangents,
                               bool is_kept) {
  std::vector<MemoryGradient> gradients(blocks_.begin(), blocks_.end());
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::optional<Region>& region = outputs[i];
    if (region && cotangents[i].defined()) gradients[region->block].add(*region, cotangents[i]);
  }
  for (size_t i = entries_.size(); i-- > 0;) {
    pull_through(*entries_[i], gradients);
    if (!is_kept) entries_.pop_back();
  }
  std::vector<Tensor> found;
  found.reserve(leaf_regions_.size());
  for (const std::optional<Region>& region : leaf_regions_) {
    found.push_back(region ? gradients[region->block].take(*region, true) : Tensor());
  }
  return found;
}

}  // namespace oploom::runtime
