#include "runtime/files/yaml_scalar.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/fail.h"
#include "runtime/files/quoting.h"

namespace oploom::runtime::files {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_word(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

/// None unless all of `text` is a T.
template <class T, class... Base>
std::optional<Scalar> parse_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) return std::nullopt;
  if (error != std::errc()) {
    fail<ValueError>("the number {} does not fit in {}", shown(text), dtype_of<T>());
  }
  return value;
}

}  // namespace

std::optional<Scalar> parse_yaml_number(std::string_view text) {
  if (is_one_of(text, {"true", "True", "TRUE"})) return true;
  if (is_one_of(text, {"false", "False", "FALSE"})) return false;
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) return std::numeric_limits<double>::quiet_NaN();
  if ((text.starts_with("0x") || text.starts_with("0o")) && !text.substr(2).starts_with('-')) {
    return parse_whole<int64_t>(text.substr(2), text[1] == 'x' ? 16 : 8);
  }
  const bool negative = text.starts_with('-');
  const std::string_view magnitude = text.substr(negative || text.starts_with('+') ? 1 : 0);
  if (is_one_of(magnitude, {".inf", ".Inf", ".INF"})) return negative ? -HUGE_VAL : HUGE_VAL;
  // from_chars would read "inf" and "nan", which are names here, and would not read a plus.
  if (magnitude.empty() || (!is_digit(magnitude[0]) && magnitude[0] != '.')) return std::nullopt;
  const std::string_view number = negative ? text : magnitude;
  if (!std::ranges::all_of(magnitude, is_digit)) return parse_whole<double>(number);
  if (magnitude.size() > 1 && magnitude[0] == '0') {
    fail<ValueError>("{} is octal in YAML 1.1 and decimal in 1.2; drop the leading zero",
                     shown(text));
  }
  return parse_whole<int64_t>(number);
}

std::string yaml_number(Scalar number) {
  if (number.dtype() == kBool) return number.int64() != 0 ? "true" : "false";
  if (!number.is_floating()) return std::to_string(number.int64());
  const double value = number.float64();
  if (std::isnan(value)) return ".nan";
  if (std::isinf(value)) return value < 0 ? "-.inf" : ".inf";
  std::string text = format_text("{}", value);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string yaml_text(std::string_view text) {
  const auto in_word = [](char c) {
    return starts_word(c) || is_digit(c) || c == '.' || c == ':' || c == '-';
  };
  const bool plain = !text.empty() && starts_word(text.front()) && text.back() != ':' &&
                     std::ranges::all_of(text, in_word) && !parse_yaml_number(text) &&
                     !is_one_of(text, {"null", "Null", "NULL", "yes", "Yes", "YES", "no", "No",
                                       "NO", "on", "On", "ON", "off", "Off", "OFF"});
  return plain ? std::string(text) : double_quoted(text);
}

}  // namespace oploom::runtime::files
