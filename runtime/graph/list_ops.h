#pragma once

// The runtime's own nodes on lists, with which a gradient's formula works out sizes.

#include "runtime/graph/value.h"

namespace oploom::runtime::lists {

/// Throws TypeError, which calls the value `what`, unless it is an integer.
int64_t integer(const Value& value, const char* what);

// Each takes a node's arguments, whose sorts are checked.
Value pack(const Value::List& args);
Value get(const Value::List& args);
Value length(const Value::List& args);
Value product(const Value::List& args);
Value range(const Value::List& args);
Value slice(const Value::List& args);
Value join(const Value::List& args);
Value replace(const Value::List& args);
Value sizes(const Value::List& args);

}  // namespace oploom::runtime::lists
