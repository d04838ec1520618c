#pragma once

// Matching the arguments of a Python call to an overload's parameters.

#include <forward_list>
#include <string>
#include <vector>

#include "core/number_lists.h"
#include "python/src/overload.h"

namespace oploom::python {

/// The arguments as vectorcall passes them: the positional ones, then one for each keyword.
struct PythonCall {
  PyObject* const* values;
  size_t positional_count;
  PyObject* keywords;
};

/// Every overload is tried as Exact first, so that a number prefers a Scalar parameter and a tensor
/// a Tensor one. Converting also takes arrays, NumPy scalars, numbers for tensor operands, and
/// tensors with no dims for numbers.
enum class Matching : uint8_t { Exact, Converting };

/// Why a call does not fit an overload. It is cheap to note, as another overload usually fits.
struct Mismatch {
  enum Reason : uint8_t { TooMany, UnknownKeyword, Repeated, Missing, WrongType };
  Reason reason;
  int param;
  /// The keyword or the value at fault, which the caller keeps alive.
  PyObject* culprit;

  std::string explain(const Overload& overload, const PythonCall& call) const;
};

/// The arguments for dispatch(), and whatever they point to. They stay valid without the GIL.
class Arguments {
 public:
  Arguments() {
  }  // NOLINT(modernize-use-equals-default): value-initialising would zero the buffers.

  /// Fills the arguments, or else mismatch(). Throws for a value of the right type that is
  /// unusable.
  bool match(const Overload& overload, const PythonCall& call, Matching matching);

  const Arg* args() const { return args_; }
  /// The object given for the first parameter.
  nb::handle first() const { return given_[0]; }
  /// Invalid when `out` is absent or None.
  nb::handle out() const { return out_; }
  const Mismatch& mismatch() const { return mismatch_; }

 private:
  static constexpr size_t kInlineIntegers = 32;

  bool place(const Overload& overload, const PythonCall& call, size_t positional_count);
  bool convert(const Param& param, nb::handle value, Arg& arg);
  bool convert_tensor(const Param& param, nb::handle value, Arg& arg);
  template <class ItemAt>
  bool convert_tensors(const Param& param, size_t count, const ItemAt& item_at, Arg& arg);
  bool convert_number(nb::handle value, Arg& arg) const;
  bool convert_number_list(const Param& param, nb::handle value, Arg& arg);
  bool convert_integer(nb::handle value, int64_t& integer) const;
  template <class ItemAt>
  bool convert_integers(size_t count, const ItemAt& item_at, Arg& arg);
  bool refuse(Mismatch::Reason reason, int param, PyObject* culprit) {
    mismatch_ = {reason, param, culprit};
    return false;
  }

  union {  // Left uninitialised, as most ops use few of them.
    Arg args_[kMaxArguments];
  };
  PyObject* given_[kMaxArguments];
  PyObject* out_;
  bool converting_;
  bool makes_view_ = false;
  Mismatch mismatch_;
  int64_t integers_[kInlineIntegers];
  size_t integers_used_;
  std::forward_list<std::vector<int64_t>> long_lists_;
  std::forward_list<std::vector<Tensor>> tensors_;
  NumberLists number_lists_;
};

}  // namespace oploom::python
