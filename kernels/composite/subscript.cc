#include "kernels/composite/subscript.h"

#include <algorithm>

#include "core/backend.h"
#include "core/boxed_call.h"
#include "core/dispatch.h"
#include "core/overlap.h"
#include "core/tensor_layout.h"

namespace oploom {
namespace {

using Kind = TensorIndex::Kind;

/// Applies the items of an index from the front, each as a call of a view op.
class ViewBuilder {
 public:
  explicit ViewBuilder(const Tensor& base) : base_(base) {}

  /// The dim of the view that the next item applies to.
  int64_t rank() const { return dim_; }

  void keep(int64_t count) { dim_ += count; }

  void insert_dim() {
    static const Op& op = *find_op("unsqueeze").op;
    apply(op, {view(), dim_++});
  }

  void select(int64_t index) {
    static const Op& op = *find_op("select.int").op;
    // The op would name a dim of the view, which the caller has never seen.
    if (index < -size() || index >= size()) {
      fail<IndexError>("index {} is out of range for dim {} of size {}", index,
                       dim_ + base_.dim() - view().dim(), size());
    }
    apply(op, {view(), dim_, index});
  }

  void slice(const Slice& slice) {
    static const Op& op = *find_op("slice.Tensor").op;
    if (slice.start != 0 || slice.stop < size() || slice.step != 1) {
      apply(op, {view(), dim_, slice.start, slice.stop, slice.step});
    }
    ++dim_;
  }

  /// With `is_result`, the view is all that the index gives, so some op must have made it.
  Tensor finish(bool is_result) {
    static const Op& alias = *find_op("alias").op;
    if (current_ == &base_ && !is_result) return base_;
    if (current_ == &base_) apply(alias, {base_});
    return std::move(views_[next_ ^ 1]);
  }

 private:
  const Tensor& view() const { return *current_; }
  int64_t size() const { return view().sizes()[dim_]; }
  void apply(const Op& op, std::initializer_list<Arg> args) {
    dispatch_view(op, args.begin(), &views_[next_], nullptr);
    current_ = &views_[next_];
    next_ ^= 1;
  }

  const Tensor& base_;
  /// Each op reads one of these and writes the other.
  Tensor views_[2];
  const Tensor* current_ = &base_;
  int next_ = 0;
  int64_t dim_ = 0;
};

bool is_mask(const Tensor& array) { return array.dtype() == kBool || array.dtype() == kUInt8; }

/// A mask uses a dim for each of its own, so a bool uses none.
int64_t dims_used_by(const Tensor& array) { return is_mask(array) ? array.dim() : 1; }

/// How many dims the ellipsis stands for.
int64_t dims_left(const Tensor& base, ArrayRef<TensorIndex> items) {
  int64_t used = 0;
  int64_t ellipses = 0;
  for (const TensorIndex& item : items) {
    ellipses += item.kind() == Kind::Rest ? 1 : 0;
    used += item.kind() == Kind::Integer || item.kind() == Kind::Range ? 1 : 0;
    if (item.kind() != Kind::Array) continue;
    if (!item.array().defined()) fail<ValueError>("an index is an undefined tensor");
    used += dims_used_by(item.array());
  }
  if (ellipses > 1) fail<IndexError>("expected at most one ellipsis, but got {}", ellipses);
  if (used > base.dim()) {
    fail<IndexError>("got {} indices for a tensor with {} dims", used, base.dim());
  }
  return base.dim() - used;
}

/// As in PyTorch and NumPy, a value may have more leading dims of size 1 than its destination.
Tensor without_leading_ones(const Tensor& tensor) {
  size_t ones = 0;
  const IntList sizes = tensor.sizes();
  while (ones < sizes.size() && sizes[ones] == 1) ++ones;
  const auto rest = [&](IntList list) { return IntList(list.data() + ones, list.size() - ones); };
  return strided_view(tensor, rest(sizes), rest(tensor.strides()));
}

void run_plainly(const Op& op, Form form, const Arg* args, Tensor* const* outs) {
  dispatch(op, form, args, outs);
}

}  // namespace

Subscript Subscript::of(const Tensor& base, ArrayRef<TensorIndex> items) {
  const int64_t left = dims_left(base, items);
  ViewBuilder view(base);
  std::vector<Tensor> indices;
  int64_t covered = 0;
  const auto add_array = [&](const Tensor& given) {
    if (given.dim() == 0 && !is_mask(given) && !is_floating(given.dtype())) {
      return view.select(given.item<int64_t>());
    }
    // As in PyTorch, indices on the CPU serve a tensor on any device.
    const Tensor array = given.to(given.device().is_cpu() ? base.device() : given.device(),
                                  is_mask(given) ? kBool : given.dtype());
    indices.resize(indices.size() + view.rank() - covered);
    const int64_t used = dims_used_by(array);
    // A bool is a mask over a new dim of size 1.
    used > 0 ? view.keep(used) : view.insert_dim();
    indices.push_back(used > 0 ? array : strided_view(array, {1}, {1}));
    covered = view.rank();
  };
  for (const TensorIndex& item : items) {
    if (item.kind() == Kind::Integer) view.select(item.position());
    if (item.kind() == Kind::Range) view.slice(item.slice());
    if (item.kind() == Kind::NewDim) view.insert_dim();
    if (item.kind() == Kind::Rest) view.keep(left);
    if (item.kind() == Kind::Array) add_array(item.array());
  }
  return {view.finish(indices.empty()), std::move(indices)};
}

Tensor Subscript::gather(Runner run) const {
  static const Op& op = *find_op("index.Tensor").op;
  const Arg args[] = {view, indices};
  Tensor result;
  Tensor* outs[] = {&result};
  run(op, Form::Functional, args, outs);
  return result;
}

void Subscript::assign(const Tensor& values, Runner run) {
  if (!values.defined()) fail<ValueError>("the value is an undefined tensor");
  const auto copy_into = [&](Tensor& to, const Tensor& from) {
    static const Op& copy = *find_op("copy_").op;
    const Arg args[] = {to, from, /*non_blocking=*/false};
    Tensor* outs[] = {&to};
    run(copy, Form::InPlace, args, outs);
  };
  Tensor source = without_leading_ones(values);
  if (indices.empty()) return copy_into(view, source);
  const ScalarType dtype = can_cast(source.dtype(), view.dtype()) ? view.dtype() : source.dtype();
  // With an overlap, the dispatcher would copy the whole view instead.
  if (dtype != source.dtype() || source.device() != view.device() || may_overlap(source, view)) {
    Tensor copy = allocate_tensor(source.sizes(), dtype, view.device());
    copy_into(copy, source);
    source = std::move(copy);
  }
  static const Op& index_put = *find_op("index_put_").op;
  const Arg args[] = {view, indices, source, /*accumulate=*/false};
  Tensor* outs[] = {&view};
  run(index_put, Form::InPlace, args, outs);
}

Indexed Tensor::operator[](const TensorIndex& index) const { return {*this, index}; }

Indexed Tensor::operator[](std::initializer_list<TensorIndex> indices) const {
  return {*this, indices};
}

Indexed::Indexed(const Tensor& base, ArrayRef<TensorIndex> items) {
  Subscript subscript = Subscript::of(base, items);
  if (subscript.indices.empty()) {
    Tensor::operator=(std::move(subscript.view));
    return;
  }
  Tensor::operator=(subscript.gather(run_plainly));
  source_ = std::move(subscript.view);
  indices_ = std::move(subscript.indices);
}

// NOLINTBEGIN(misc-unconventional-assign-operator)
void Indexed::operator=(const Tensor& value) && {
  const Tensor& target = indices_.empty() ? *this : source_;
  Subscript{target, indices_}.assign(value, run_plainly);
}

void Indexed::operator=(Scalar value) && {
  const Tensor element = allocate_tensor({}, dtype(), kCPU);
  visit_dtype(dtype(), [&]<class T>() { *element.mutable_data<T>() = value.to<T>(); });
  std::move(*this) = element;
}

Tensor& Indexed::operator=(const Tensor& other) & {
  Tensor::operator=(other);
  source_ = Tensor();
  indices_.clear();
  return *this;
}
// NOLINTEND(misc-unconventional-assign-operator)

void Indexed::write_back(const Tensor& value) {
  if (!indices_.empty()) std::move(*this) = value;
}

}  // namespace oploom
