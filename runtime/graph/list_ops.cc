#include "runtime/graph/list_ops.h"

#include <algorithm>

#include "core/fail.h"
#include "runtime/graph/size_arithmetic.h"

namespace oploom::runtime {
namespace {

/// Otherwise a few nodes could ask for any amount of memory.
constexpr int64_t kLongestList = int64_t{1} << 16;

void check_length(double length) {
  if (length > kLongestList) fail<ValueError>("a list may have {} items at most", kLongestList);
}

size_t place_in(const Value::List& items, const Value& given) {
  const int64_t count = std::ssize(items);
  const int64_t index = lists::integer(given, "the index");
  if (index < -count || index >= count) {
    fail<IndexError>("index {} is out of range for a list of {}", index, count);
  }
  return index < 0 ? index + count : index;
}

}  // namespace

int64_t lists::integer(const Value& value, const char* what) {
  if (value.plain() == nullptr || value.plain()->tag() != Arg::Tag::Int) {
    fail<TypeError>("expected {} to be an integer, but got {}", what, value.description());
  }
  return value.plain()->integer();
}

Value lists::pack(const Value::List& args) {
  if (std::ranges::any_of(args, &Value::list)) fail<TypeError>("a list cannot hold a list");
  return Value(args);
}

Value lists::get(const Value::List& args) {
  return (*args[0].list())[place_in(*args[0].list(), args[1])];
}

Value lists::length(const Value::List& args) { return Value(Arg(std::ssize(*args[0].list()))); }

Value lists::product(const Value::List& args) {
  Scalar total = 1;
  for (const Value& item : *args[0].list()) total = times(total, integer(item, "an item"));
  return Value(Arg(total));
}

Value lists::range(const Value::List& args) {
  const int64_t first = integer(args[0], "the start");
  const int64_t end = integer(args[1], "the end");
  check_length(minus(end, first).float64());
  Value::List items;
  for (int64_t each = first; each < end; ++each) items.emplace_back(Arg(each));
  return Value(std::move(items));
}

Value lists::slice(const Value::List& args) {
  const Value::List& items = *args[0].list();
  const auto bound = [&](const Value& given) {
    const int64_t index = integer(given, "a bound");
    return std::clamp<int64_t>(index < 0 ? index + std::ssize(items) : index, 0, std::ssize(items));
  };
  const int64_t first = bound(args[1]);
  return Value(Value::List(items.begin() + first, items.begin() + std::max(first, bound(args[2]))));
}

Value lists::join(const Value::List& args) {
  Value::List items = *args[0].list();
  check_length(static_cast<double>(items.size() + args[1].list()->size()));
  items.insert(items.end(), args[1].list()->begin(), args[1].list()->end());
  return Value(std::move(items));
}

Value lists::replace(const Value::List& args) {
  Value::List items = *args[0].list();
  // Ops take dim 0 of a tensor that has no dims.
  if (items.empty()) return args[0];
  const Value::List places = args[1].list() != nullptr ? *args[1].list() : Value::List{args[1]};
  const Value::List* values = args[2].list();
  if (values != nullptr && values->size() != places.size()) {
    fail<ValueError>("expected a value for each of {} places, but got {}", places.size(),
                     values->size());
  }
  for (size_t i = 0; i < places.size(); ++i) {
    items[place_in(items, places[i])] = values != nullptr ? (*values)[i] : args[2];
  }
  return Value(std::move(items));
}

Value lists::sizes(const Value::List& args) {
  Value::List items;
  items.reserve(args[0].tensor()->dim());
  for (const int64_t size : args[0].tensor()->sizes()) items.emplace_back(Arg(size));
  return Value(std::move(items));
}

}  // namespace oploom::runtime
