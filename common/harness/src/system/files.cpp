#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "parity/error.hpp"
#include "parity/system.hpp"
#include "system/byte_source.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_to_write(const std::string& path, int error = errno) {
  refuse("cannot write ", path, ": ", std::strerror(error));
}

/// Pipes and devices such as /dev/stdout are written in place; a rename would replace them.
bool is_special(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

/// The file that a link leads to, so that the link survives.
fs::path destination_of(const std::string& path) {
  std::error_code error;
  fs::path destination = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) refuse_to_write(path, error.value());
  return destination;
}

/// A file beside its destination. Ctrl-C waits until it has been renamed or removed.
class PartialFile {
 public:
  explicit PartialFile(const fs::path& destination)
      : path_(concat(destination.string(), ".partial-", getpid())) {
    sigset_t interrupts;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &interrupts, &signals_);
  }
  ~PartialFile() {
    unlink(path_.c_str());
    pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
  }
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
  sigset_t signals_{};
};

void write_stream(const std::string& file, const std::string& shown_path,
                  const std::function<void(std::ostream&)>& write) {
  std::ofstream out(file, std::ios::binary);
  if (out) write(out);
  if (out) out.close();
  if (!out) refuse_to_write(shown_path);
}

}  // namespace

void require_writable(const std::string& path) {
  if (is_special(path)) return;
  const fs::path destination = destination_of(path);
  if (fs::is_directory(destination)) refuse_to_write(path, EISDIR);
  if (access((destination.parent_path() / "").c_str(), W_OK) != 0) refuse_to_write(path);
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  if (is_special(path)) return write_stream(path, path, write);
  const fs::path destination = destination_of(path);
  const PartialFile partial(destination);
  write_stream(partial.path(), path, write);
  if (std::rename(partial.path().c_str(), destination.c_str()) != 0) refuse_to_write(path);
}

void write_file(const std::string& path, const std::string& text) {
  write_file(path, [&](std::ostream& out) { out << text; });
}

std::string read_file(const std::string& path, double expansion) {
  try {
    const ByteSource source = open_bytes(path);
    // A gzipped file or a pipe shows its size only as it is read.
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    std::string bytes;
    for (std::size_t room = error ? 4096 : size + 1;; room *= 2) {
      require_host_memory(std::max(expansion, 1.0) * static_cast<double>(room), "it");
      const std::size_t filled = bytes.size();
      bytes.resize(room);
      bytes.resize(filled + source.read(bytes.data() + filled, room - filled));
      if (bytes.size() < room) return bytes;
    }
  } catch (const InputError& error) {
    refuse("cannot read ", path, ": ", error.what());
  }
}

std::string shell_word(const std::string& word) {
  constexpr const char* plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

}  // namespace parity
