// test_tensor_formats.py checks the same readers and writers against NumPy and safetensors.

#include <sys/stat.h>

#include "core/dtypes.h"
#include "oploom/runtime/files.h"
#include "tests/runtime/files/scratch_folder.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

using namespace runtime;
using TensorFiles = ScratchFolder;

std::string little_endian(size_t value, size_t bytes) {
  std::string text;
  for (size_t i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

std::string npy(const std::string& header, const std::string& data = "") {
  return "\x93NUMPY" + little_endian(1, 2) + little_endian(header.size(), 2) + header + data;
}

std::string npy_of(const std::string& descr, const std::string& shape, const std::string& data) {
  return npy("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}", data);
}

std::string safetensors(const std::string& header, const std::string& data = "") {
  return little_endian(header.size(), 8) + header + data;
}

std::string entry(const std::string& name, const std::string& shape, const std::string& offsets,
                  const std::string& dtype = "U8") {
  return '"' + name + R"(":{"dtype":")" + dtype + R"(","shape":)" + shape + R"(,"data_offsets":)" +
         offsets + "}";
}

TEST_F(TensorFiles, EveryDTypeShapeAndLayoutComesBack) {
  Random random;
  NamedTensors tensors;
  for (int i = 0; i < kScalarTypeCount; ++i) {
    for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{5}, Shape{3, 1, 4}, Shape(64, 1)}) {
      const Tensor values = random_edge_tensor(random, shape, static_cast<ScalarType>(i));
      const Layout layout = kEveryLayout[tensors.size() % kEveryLayout.size()];
      tensors.emplace_back("\"é\n" + std::to_string(tensors.size()),
                           shape.size() < 64 ? in_layout(values, layout) : values);
    }
  }
  save_safetensors(tensors, folder / "new" / "all.safetensors");
  const NamedTensors loaded = load_safetensors(folder / "new" / "all.safetensors");
  ASSERT_EQ(loaded.size(), tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    const auto& [name, tensor] = tensors[i];
    EXPECT_EQ(loaded[i].first, name);
    EXPECT_TRUE(same_bits(loaded[i].second, tensor));
    if (tensor.dtype() == kBFloat16) continue;
    save_npy(tensor, folder / "one.npy");
    EXPECT_TRUE(same_bits(load_npy(folder / "one.npy"), tensor));
  }
}

TEST_F(TensorFiles, ARefusedWriteLeavesTheOldFile) {
  const Tensor one = filled(1, {2}, kFloat32);
  const fs::path path = write("old", "kept");
  EXPECT_REFUSED(save_npy(filled(1, {2}, kBFloat16), path), TypeError, "bfloat16");
  EXPECT_REFUSED(save_npy(Tensor(), path), ValueError, "undefined");
  EXPECT_REFUSED(save_npy(expanded(one, {1LL << 40, 2}), path), ValueError, "256 GiB");
  EXPECT_REFUSED(save_safetensors({{"a", Tensor()}}, path), ValueError, "'a'", "undefined");
  EXPECT_REFUSED(save_safetensors({{"a", one}, {"a", one}}, path), ValueError, "taken");
  EXPECT_REFUSED(save_safetensors({{"__metadata__", one}}, path), ValueError, "reserved");
  EXPECT_REFUSED(save_safetensors({{"\xff", one}}, path), ValueError, "UTF-8");
  EXPECT_EQ(read_file(path), "kept");
  EXPECT_EQ(names(), std::set<std::string>{"old"});
}

TEST_F(TensorFiles, OnlyRegularFilesAreReadOrReplaced) {
  const Tensor one = filled(1, {2}, kFloat32);
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_REFUSED(load_npy(folder / "absent"), FileError, "absent", "No such file");
  EXPECT_REFUSED(load_npy(folder), FileError, "folder");
  EXPECT_REFUSED(load_safetensors(folder / "pipe"), FileError, "not a regular file");
  EXPECT_REFUSED(save_npy(one, folder / "pipe"), FileError, "regular file");
  EXPECT_REFUSED(save_npy(one, folder), FileError, "regular file");
  EXPECT_REFUSED(save_npy(one, write("file", "") / "below"), FileError, "cannot write");
  EXPECT_REFUSED(save_npy(one, folder / std::string("a\0b", 3)), ValueError, "null byte");
  EXPECT_REFUSED(load_npy(""), ValueError, "not empty");
}

TEST_F(TensorFiles, AWriteFollowsALinkAndKeepsThePermissions) {
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(write("real", "old"), own);
  fs::create_symlink("real", folder / "link");
  save_npy(filled(7, {}, kInt8), folder / "link");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(load_npy(folder / "real").item<int>(), 7);
  EXPECT_EQ(fs::status(folder / "real").permissions(), own);
}

TEST_F(TensorFiles, AFileCutAnywhereOrTooLongIsRefused) {
  const Tensor tensor = filled(1, {2, 3}, kInt16);
  save_npy(tensor, folder / "a");
  save_safetensors({{"a", tensor}}, folder / "b");
  const std::string a = read_file(folder / "a");
  const std::string b = read_file(folder / "b");
  for (size_t size = 0; size < a.size(); ++size) {
    EXPECT_REFUSED(load_npy(write("cut", a.substr(0, size))), ValueError, "cut: ", "truncated");
  }
  for (size_t size = 0; size < b.size(); ++size) {
    EXPECT_REFUSED(load_safetensors(write("cut", b.substr(0, size))), ValueError, "truncated");
  }
  EXPECT_REFUSED(load_npy(write("long", a + "x")), ValueError, "too long");
  EXPECT_REFUSED(load_safetensors(write("long", b + "x")), ValueError, "too long");
}

TEST_F(TensorFiles, NpyHeadersMayBeSpelledAsPythonAllows) {
  const std::string header = "{\"shape\":(2L,),\n \"fortran_order\":True,\"descr\":\">i2\"}\n";
  EXPECT_EQ(load_npy(write("a", npy(header, "\1\2\3\4"))).to_vector<int>(),
            (std::vector{0x102, 0x304}));
}

TEST_F(TensorFiles, BadNpyHeadersAreNamed) {
  std::string many_dims = "(";
  for (int i = 0; i < 65; ++i) many_dims += "1,";
  const std::pair<std::string, std::string> cases[] = {
      {"PK\3\4 and so on", "zip archive"},
      {"1,2,3\n4,5,6\n", "expected a .npy file"},
      {"\x93NUMPY" + little_endian(4, 6), "got 4.0"},
      {"\x93NUMPY" + little_endian(2, 2) + little_endian(UINT32_MAX, 4), "at most 1048576 bytes"},
      {npy("{'descr': '<f4', 'shape': ()}"), "lacks"},
      {npy("{'shape': (), 'shape': ()}"), "repeated"},
      {npy("{'descr': '<f4"), "expected a string"},
      {npy("{} {}"), "expected its end"},
      {npy_of("'|O'", "()", ""), "'|O'"},
      {npy_of("'<'", "()", "xx"), "expected a dtype"},
      {npy_of("[('a', '<f4')]", "()", ""), "records"},
      {npy_of("'|u1'", "(-1,)", ""), "0 or more"},
      {npy_of("'|u1'", "(1.5,)", "x"), "expected ')'"},
      {npy_of("'|u1'", "(99999999999999999999,)", ""), "expected a size"},
      {npy_of("'|u1'", "(4294967296, 4294967296)", ""), "2^58"},
      {npy_of("'<f8'", "(1000000, 1000000)", ""), "256 GiB"},
      {npy_of("'<f8'", "(100000, 100000)", ""), "truncated"},
      {npy_of("'|u1'", many_dims + ")", "x"), "64 dims"},
  };
  for (const auto& bad : cases) {
    EXPECT_REFUSED(load_npy(write("bad", bad.first)), ValueError, bad.second);
  }
}

TEST_F(TensorFiles, SafetensorsMetadataAndUnknownFieldsArePassedOver) {
  const std::string header =
      R"({"__metadata__":{"shape":"x"},"b":{"more":[{"shape":[-1]}],"dtype":"I8","shape":[],)"
      R"("data_offsets":[1,2]},)" +
      entry("a", "[1]", "[0,1]") + "}  ";
  const NamedTensors tensors = load_safetensors(write("a", safetensors(header, "\5\xfe")));
  ASSERT_EQ(tensors.size(), 2);
  EXPECT_EQ(tensors[0].second.item<int>(), -2);
  EXPECT_EQ(tensors[1].second.item<int>(), 5);
}

TEST_F(TensorFiles, BadSafetensorsHeadersAreNamed) {
  const std::string a = entry("a", "[2]", "[0,2]");
  std::string many_dims = "[1";
  for (int i = 0; i < 64; ++i) many_dims += ",1";
  const std::pair<std::string, std::string> cases[] = {
      {"[]", "not a JSON object"},
      {"{" + a, "not JSON"},
      {"{\"\xff\":1}", "not JSON"},
      {"{" + a + "," + a + "}", "'a' twice"},
      {R"({"a":5})", "no fields"},
      {R"({"a":{"dtype":"U8"}})", "no 'shape'"},
      {R"({"a":{"dtype":8}})", "not text"},
      {R"({"a":{"shape":[],"shape":[]}})", "'shape' twice"},
      {"{" + entry("a", "[-2]", "[0,2]") + "}", "list of sizes"},
      {"{" + entry("a", "[[2]]", "[0,2]") + "}", "list of sizes"},
      {"{" + entry("a", "[2.0]", "[0,2]") + "}", "list of sizes"},
      {"{" + entry("a", "[2]", "[0,18446744073709551615]") + "}", "list of sizes"},
      {"{" + entry("a", "[2]", "[2,0]") + "}", "a beginning and an end"},
      {"{" + entry("a", "[3]", "[0,2]") + "}", "takes 3 bytes"},
      {"{" + entry("a", "[1]", "[1,2]") + "}", "begin at byte 0"},
      {"{" + a + "," + entry("b", "[2]", "[0,2]") + "}", "begin at byte 2"},
      {"{" + entry("a", "[2]", "[0,2]", "F8_E4M3") + "}", "no dtype 'F8_E4M3'"},
      {"{" + entry("a", "[1099511627776]", "[0,1099511627776]") + "}", "256 GiB"},
      {"{" + entry("a", many_dims + "]", "[0,1]") + "}", "64 dims"},
      {R"({"__metadata__":)" + std::string(100000, '['), "nests"},
  };
  for (const auto& bad : cases) {
    EXPECT_REFUSED(load_safetensors(write("bad", safetensors(bad.first, "xx"))), ValueError,
                   bad.second);
  }
  EXPECT_REFUSED(load_safetensors(write("bad", "version 1 of something else")), ValueError,
                 "starts with 'version '");
}

}  // namespace
}  // namespace oploom::test
