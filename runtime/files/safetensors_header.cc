#include "runtime/files/safetensors_header.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "core/dtypes.h"
#include "core/shape.h"
#include "runtime/files/limits.h"
#include "runtime/files/quoting.h"

namespace oploom::runtime::files {
namespace {

using nlohmann::json;

/// In the order of ScalarType.
constexpr std::array<std::string_view, kScalarTypeCount> kDTypeCodes = {
    "BOOL", "U8", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64"};

/// It works on events, since nlohmann's tree hides repeated keys, and takes many times the memory
/// of its text. Metadata and unknown fields are passed over, as the format's own reader does.
class HeaderReader final : public json::json_sax_t {
 public:
  std::vector<StoredTensor> tensors;

  bool null() override { return unless_passed_over(); }
  bool boolean(bool /*value*/) override { return unless_passed_over(); }
  bool number_integer(int64_t /*negative*/) override { return unless_passed_over(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return unless_passed_over();
  }
  bool binary(json::binary_t& /*value*/) override { return unless_passed_over(); }

  bool number_unsigned(uint64_t value) override {
    if (depth_ != 3 || !in_list_field() || value > INT64_MAX) return unless_passed_over();
    if (numbers_.size() == kMaxRank) refuse(format_text("more than {} dims", kMaxRank));
    numbers_.push_back(static_cast<int64_t>(value));
    return true;
  }

  bool string(std::string& value) override {
    if (depth_ != 2 || field_ != kDType) return unless_passed_over();
    tensors.back().dtype_code = value;
    return true;
  }

  bool key(std::string& key) override {
    if (depth_ == 1) {
      if (!names_.insert(key).second) fail<ValueError>("the header names {} twice", shown(key));
      in_metadata_ = key == kMetadataKey;
      if (!in_metadata_) tensors.emplace_back().name = key;
      field_ = kOther;
      seen_ = 0;
    } else if (depth_ == 2 && !in_metadata_) {
      field_ = key == "dtype"          ? kDType
               : key == "shape"        ? kShape
               : key == "data_offsets" ? kOffsets
                                       : kOther;
      if ((seen_ & field_) != 0) refuse(shown(key) + " twice");
      seen_ |= field_;
    }
    return true;
  }

  bool start_object(size_t /*size*/) override {
    if (depth_ > 1) unless_passed_over();
    return descend();
  }

  bool end_object() override {
    if (--depth_ == 1 && !in_metadata_ && seen_ != (kDType | kShape | kOffsets)) {
      refuse("no 'dtype', no 'shape' or no 'data_offsets'");
    }
    return true;
  }

  bool start_array(size_t /*size*/) override {
    if (depth_ != 2 || !in_list_field()) unless_passed_over();
    numbers_.clear();
    return descend();
  }

  bool end_array() override {
    --depth_;
    if (field_ == kShape) tensors.back().sizes = numbers_;
    if (field_ == kOffsets) {
      if (numbers_.size() != 2 || numbers_[0] > numbers_[1]) {
        refuse("'data_offsets' that are not a beginning and an end");
      }
      tensors.back().begin = numbers_[0];
      tensors.back().end = numbers_[1];
    }
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const json::exception& /*error*/) override {
    fail<ValueError>("the header is damaged: it is not JSON at its byte {}", position);
  }

 private:
  enum Field : uint8_t { kOther = 0, kDType = 1, kShape = 2, kOffsets = 4 };

  bool in_list_field() const { return field_ == kShape || field_ == kOffsets; }

  [[noreturn]] void refuse(const std::string& fault) const {
    fail<ValueError>("the header is damaged: tensor {} has {}", shown(tensors.back().name), fault);
  }

  /// Refuses a value, except where any value may be.
  bool unless_passed_over() const {
    if (in_metadata_ || (depth_ >= 2 && field_ == kOther)) return true;
    if (depth_ == 0) fail<ValueError>("the header is damaged: it is not a JSON object");
    refuse(depth_ == 1        ? "no fields"
           : field_ == kDType ? "a 'dtype' that is not text"
                              : "a 'shape' or 'data_offsets' that is not a list of sizes");
  }

  bool descend() {
    if (++depth_ > kMaxNesting) fail<ValueError>("the header nests more than {} deep", kMaxNesting);
    return true;
  }

  size_t depth_ = 0;
  bool in_metadata_ = false;
  Field field_ = kOther;
  int seen_ = 0;
  std::vector<int64_t> numbers_;
  std::set<std::string> names_;
};

}  // namespace

std::string_view dtype_code(ScalarType dtype) { return kDTypeCodes.at(static_cast<size_t>(dtype)); }

std::optional<ScalarType> dtype_from_code(std::string_view code) {
  const auto* found = std::ranges::find(kDTypeCodes, code);
  if (found == kDTypeCodes.end()) return std::nullopt;
  return static_cast<ScalarType>(found - kDTypeCodes.begin());
}

std::vector<StoredTensor> parse_safetensors_header(std::string_view json) {
  HeaderReader reader;
  json::sax_parse(json, &reader);
  return std::move(reader.tensors);
}

std::string safetensors_header(const std::vector<StoredTensor>& tensors) {
  std::string text = "{";
  for (const StoredTensor& tensor : tensors) {
    if (text.size() > 1) text += ',';
    text += format_text(R"({}:{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})",
                        double_quoted(tensor.name), tensor.dtype_code, IntList(tensor.sizes),
                        tensor.begin, tensor.end);
  }
  text += '}';
  text.resize(round_up(static_cast<int64_t>(text.size()), 8), ' ');
  return text;
}

}  // namespace oploom::runtime::files
