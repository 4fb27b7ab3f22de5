#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "core/system/byte_source.hpp"
#include "core/system/destination.hpp"
#include "parity/error.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_to_write(const std::string& path, int error = errno) {
  refuse("cannot write ", path, ": ", std::strerror(error));
}

/// Pipes and devices are written in place; a rename would replace them.
bool is_special(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

/// Opening /dev/stdout again would empty a file that the shell opened to append to.
void write_descriptor(int descriptor, const std::string& shown_path,
                      const std::function<void(std::ostream&)>& write) {
  std::ostringstream out;
  write(out);
  const std::string bytes = out.str();
  std::cout.flush();
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::write(descriptor, bytes.data() + done, bytes.size() - done);
    if (count < 0 && errno != EINTR) refuse_to_write(shown_path);
    done += std::max<ssize_t>(count, 0);
  }
}

void write_stream(const std::string& file, const std::string& shown_path,
                  const std::function<void(std::ostream&)>& write) {
  std::ofstream out(file, std::ios::binary);
  if (out) write(out);
  if (out) out.close();
  if (!out) refuse_to_write(shown_path);
}

}  // namespace

void require_writable(const std::string& path) {
  const Destination destination = destination_of(path);
  if (destination.descriptor || is_special(path)) return;
  if (fs::is_directory(destination.file)) refuse_to_write(path, EISDIR);
  if (access((destination.file.parent_path() / "").c_str(), W_OK) != 0) refuse_to_write(path);
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  const Destination destination = destination_of(path);
  if (destination.descriptor) return write_descriptor(*destination.descriptor, path, write);
  if (is_special(path)) return write_stream(path, path, write);
  const PartialName partial(destination.file.parent_path());
  write_stream(partial.path(), path, write);
  if (std::rename(partial.path().c_str(), destination.file.c_str()) != 0) refuse_to_write(path);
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
