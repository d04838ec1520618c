// A library is read as a file before it is loaded. The loader would run the code of one that is no
// pack, crash on one that is cut short, and blame a missing symbol for one of another version.

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "core/packs.h"

namespace oploom {
namespace {

class LibraryFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  explicit LibraryFile(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) fail_to_read();
  }
  LibraryFile(const LibraryFile&) = delete;
  LibraryFile& operator=(const LibraryFile&) = delete;
  ~LibraryFile() { close(descriptor_); }

  /// Fewer bytes where the file ends.
  std::string read(uint64_t offset, size_t count) const {
    std::string bytes(count, '\0');
    const auto start = static_cast<off_t>(offset & (UINT64_MAX >> 2));
    const ssize_t got = pread(descriptor_, bytes.data(), count, start);
    if (got < 0) fail_to_read();
    bytes.resize(got);
    return bytes;
  }

  template <class T>
  T record_at(uint64_t offset) const {
    const std::string bytes = read(offset, sizeof(T));
    if (bytes.size() < sizeof(T)) fail<ValueError>("the library is cut short");
    T record;
    std::memcpy(&record, bytes.data(), sizeof(T));
    return record;
  }

  std::string text_at(uint64_t offset) const {
    constexpr size_t kLongest = 64;
    const std::string bytes = read(offset, kLongest);
    return bytes.substr(0, bytes.find('\0'));
  }

 private:
  [[noreturn]] static void fail_to_read() {
    fail<FileError>("{}", std::generic_category().message(errno));
  }

  int descriptor_;
};

std::string version_built_for(const std::string& path) {
  const LibraryFile file(path);
  if (file.read(0, SELFMAG) != ELFMAG) fail<ValueError>("this is not a shared library");
  const auto header = file.record_at<ElfW(Ehdr)>(0);
  const auto section = [&](size_t index) {
    return file.record_at<ElfW(Shdr)>(header.e_shoff + index * sizeof(ElfW(Shdr)));
  };
  // From the last, which ends the file.
  for (size_t i = header.e_shnum; i-- > 0;) {
    const uint64_t name = section(header.e_shstrndx).sh_offset + section(i).sh_name;
    if (file.text_at(name) == OPLOOM_PACK_SECTION) return file.text_at(section(i).sh_offset);
  }
  fail<ValueError>("this library is not an op pack");
}

std::string load(const std::string& path) {
  if (path.find('\0') != std::string::npos) fail<ValueError>("the path has a NUL");
  check_pack_version(version_built_for(path));
  // The loader would search its own folders for a name with no slash.
  const std::string exact = path.find('/') == std::string::npos ? "./" + path : path;
  void* library = dlopen(exact.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail<FileError>("{}", dlerror());
  try {
    void* entry = dlsym(library, "oploom_pack");
    if (entry == nullptr) fail<ValueError>("this library is not an op pack");
    const OpPack& pack = *reinterpret_cast<const OpPack* (*)()>(entry)();
    register_pack(pack);
    return pack.name;
  } catch (const Error&) {
    dlclose(library);
    throw;
  }
}

}  // namespace

std::string load_pack(const std::string& path) {
  try {
    return load(path);
  } catch (Error& error) {
    error.add_context(path);
    throw;
  }
}

}  // namespace oploom
