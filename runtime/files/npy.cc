// NumPy's .npy format, versions 1 to 3, as numpy.lib.format describes it.

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "core/dtypes.h"
#include "core/tensor_layout.h"
#include "oploom/runtime/files.h"
#include "runtime/files/limits.h"
#include "runtime/files/quoting.h"
#include "runtime/files/tensor_bytes.h"

namespace oploom::runtime {
namespace files {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
/// In the order of ScalarType. NumPy has no bfloat16.
constexpr std::array<std::string_view, kScalarTypeCount> kTypeCodes = {
    "b1", "u1", "i1", "i2", "i4", "i8", "f2", "", "f4", "f8"};

struct Header {
  ScalarType dtype;
  bool big_endian;
  bool fortran_order;
  Dims sizes;
};

/// Reads a Python literal such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() {
    std::optional<std::string_view> descr;
    std::optional<bool> fortran_order;
    std::optional<Dims> sizes;
    expect("{");
    until("}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr" && !descr) {
        if (take("[")) fail<ValueError>("expected an array of numbers, but it holds records");
        descr = string();
      } else if (key == "fortran_order" && !fortran_order) {
        fortran_order = take("True");
        if (!*fortran_order) expect("False");
      } else if (key == "shape" && !sizes) {
        sizes = shape();
      } else {
        fail<ValueError>("the header is damaged: its key {} is unknown or repeated", shown(key));
      }
    });
    skip_spaces();
    if (!rest_.empty()) refuse("its end");
    if (!descr || !fortran_order || !sizes) {
      fail<ValueError>("the header is damaged: it lacks 'descr', 'fortran_order' or 'shape'");
    }
    return {parse_descr(*descr), descr->starts_with('>'), *fortran_order, *sizes};
  }

 private:
  static ScalarType parse_descr(std::string_view descr) {
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    const auto* found = std::ranges::find(kTypeCodes, code);
    if (code.empty() || found == kTypeCodes.end()) {
      fail<ValueError>(
          "expected a dtype of bool, uint8, int8 to int64, or float16 to float64, but got {}",
          shown(descr));
    }
    return static_cast<ScalarType>(found - kTypeCodes.begin());
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    fail<ValueError>("the header is damaged: expected {} at {}", expected,
                     shown(rest_.substr(0, 20)));
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(std::string_view token) {
    skip_spaces();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse(shown(token));
  }

  /// Items between commas, of which the last may have one too.
  template <class Item>
  void until(std::string_view closer, const Item& item) {
    while (!take(closer)) {
      item();
      if (!take(",")) return expect(closer);
    }
  }

  std::string_view string() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) refuse("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  Dims shape() {
    Dims sizes;
    expect("(");
    until(")", [&] {
      int64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc()) refuse("a size");
      rest_.remove_prefix(end - rest_.data());
      take("L");  // As Python 2 wrote it.
      sizes.push_back(size);
    });
    return sizes;
  }

  std::string_view rest_;
};

Header read_header(InputFile& file) {
  const std::string magic = file.read_text(std::min(kMagic.size(), file.remaining()), "header");
  if (!kMagic.starts_with(magic)) {
    fail<ValueError>("expected a .npy file, but it {}",
                     magic.starts_with("PK") ? "is a zip archive, as .npz and .pt files are"
                                             : "starts with " + shown(magic));
  }
  const size_t major = file.read_integer(1, "header");
  const size_t minor = file.read_integer(1, "header");
  if (major < 1 || major > 3 || minor != 0) {
    fail<ValueError>("expected .npy version 1.0, 2.0 or 3.0, but got {}.{}", major, minor);
  }
  const size_t length = file.read_integer(major == 1 ? 2 : 4, "header");
  if (length > kMaxNpyHeaderBytes) {
    fail<ValueError>("expected a header of at most {} bytes, but it claims {}", kMaxNpyHeaderBytes,
                     length);
  }
  const std::string text = file.read_text(length, "header");
  return HeaderParser(text).parse();
}

Tensor read_npy(InputFile& file) {
  const Header header = read_header(file);
  const size_t bytes = checked_bytes(header.sizes, header.dtype);
  file.expect_exactly(bytes, "elements");
  Tensor tensor = read_tensor(file, header.sizes, header.dtype);
  if (header.big_endian) {
    const int64_t width = item_size(header.dtype);
    std::byte* data = tensor.data_ptr();
    for (size_t i = 0; i < bytes; i += width) std::reverse(data + i, data + i + width);
  }
  if (!header.fortran_order) return tensor;
  Dims strides;
  int64_t stride = 1;
  for (const int64_t size : tensor.sizes()) {
    strides.push_back(stride);
    stride *= std::max<int64_t>(size, 1);
  }
  return dense_on_host(strided_view(tensor, header.sizes, strides));
}

/// Version 1.0, whose 65,535 bytes hold any shape that a tensor can have.
std::string header_for(const Tensor& tensor) {
  const std::string_view code = kTypeCodes.at(static_cast<size_t>(tensor.dtype()));
  if (code.empty()) {
    fail<TypeError>("a .npy file cannot hold {}; use .safetensors, or float32", tensor.dtype());
  }
  const std::string list = format_text("{}", tensor.sizes());
  std::string text = format_text("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 item_size(tensor.dtype()) == 1 ? '|' : '<', code,
                                 list.substr(1, list.size() - 2), tensor.dim() == 1 ? "," : "");
  const auto before = static_cast<int64_t>(kMagic.size()) + 4;
  text.resize(round_up(before + static_cast<int64_t>(text.size()) + 1, 64) - before, ' ');
  text.back() = '\n';
  return std::string(kMagic) + '\1' + '\0' + static_cast<char>(text.size() & 0xff) +
         static_cast<char>(text.size() >> 8) + text;
}

}  // namespace
}  // namespace files

Tensor load_npy(const std::filesystem::path& path) try {
  files::InputFile file(path);
  return files::about_file(path, [&] { return files::read_npy(file); });
} catch (const std::bad_alloc&) {
  files::fail_for_memory("read", path);
}

void save_npy(const Tensor& tensor, const std::filesystem::path& path) try {
  if (!tensor.defined()) fail<ValueError>("cannot save an undefined tensor");
  const std::string header = files::header_for(tensor);
  files::DraftFile file(files::prepare_target(path));
  file.write(header);
  files::write_tensor(file, tensor);
  file.publish();
} catch (const std::bad_alloc&) {
  files::fail_for_memory("write", path);
}

}  // namespace oploom::runtime
