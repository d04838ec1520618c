#include "runtime/files/quoting.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/fail.h"

namespace oploom::runtime::files {
namespace {

using Handler = nlohmann::json::error_handler_t;

std::string json_string(std::string_view text, Handler bad_bytes) {
  return nlohmann::json(text).dump(-1, ' ', false, bad_bytes);
}

}  // namespace

bool is_utf8(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }) ||
         json_string(text, Handler::ignore) == json_string(text, Handler::replace);
}

std::string double_quoted(std::string_view text) {
  if (!is_utf8(text)) fail<ValueError>("expected UTF-8 text, but got {}", shown(text));
  return json_string(text, Handler::strict);
}

std::string shown(std::string_view text) {
  constexpr size_t kLongest = 120;
  std::string result = json_string(text.substr(0, kLongest), Handler::replace);
  result.front() = result.back() = '\'';
  return text.size() > kLongest ? result + "..." : result;
}

}  // namespace oploom::runtime::files
