#include "runtime/files/draft_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

namespace oploom::runtime::files {

fs::path prepare_target(const fs::path& path) {
  check_path(path);
  try {
    fs::path target = fs::weakly_canonical(fs::absolute(path));
    if (!target.has_filename() || (fs::exists(target) && !fs::is_regular_file(target))) {
      fail<FileError>("cannot write '{}': expected the path of a regular file", path.string());
    }
    fs::create_directories(target.parent_path());
    return target;
  } catch (const fs::filesystem_error& error) {
    fail_to("write", path, error.code().value());
  }
}

DraftFile::DraftFile(fs::path target, Checksum* checksum)
    : target_(std::move(target)), checksum_(checksum) {
  const fs::path folder = target_.parent_path();
  folder_ = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat replaced {};
  const bool replaces = stat(target_.c_str(), &replaced) == 0;
  const mode_t mode = replaces ? replaced.st_mode & 0777 : 0666;
  for (int attempt = 0; !descriptor_.is_open(); ++attempt) {
    path_ = folder / format_text("{}{}-{}.tmp", kDraftPrefix, getpid(), attempt);
    const int number = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (number < 0 && errno != EEXIST) fail_to("write", target_);
    descriptor_ = Descriptor(number);
  }
  // The umask may have narrowed the mode. A file system that has no modes refuses, harmlessly.
  if (replaces) fchmod(descriptor_.get(), mode);
}

DraftFile::~DraftFile() {
  if (!path_.empty()) unlink(path_.c_str());
}

void DraftFile::write(const void* data, size_t bytes) {
  for (const auto* next = static_cast<const char*>(data); bytes > 0;) {
    const ssize_t count = ::write(descriptor_.get(), next, std::min(bytes, kPieceBytes));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to("write", target_);
    if (checksum_ != nullptr) checksum_->add(next, count);
    next += count;
    bytes -= count;
  }
}

void DraftFile::finish() {
  if (descriptor_.is_open() && fsync(descriptor_.get()) != 0) fail_to("write", target_);
  descriptor_ = Descriptor();
}

void DraftFile::publish_as(const fs::path& path) {
  finish();
  if (std::rename(path_.c_str(), path.c_str()) != 0) fail_to("write", path);
  path_.clear();
  // So that renames reach the disk in order. The file is in place, so a failure is no error.
  if (folder_.is_open()) fsync(folder_.get());
}

}  // namespace oploom::runtime::files
