// Files and memory, handled so that a failure loses nothing.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace parity {

/// Writes beside `path` and renames, so that a full disk or Ctrl-C leaves an earlier file whole.
/// /dev/stdout and its like are added to. Throws InputError, naming the path and the cause.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);
void write_file(const std::string& path, const std::string& text);
/// Throws what `write_file` would for a missing or unwritable folder, before any work is done.
void require_writable(const std::string& path);
/// Throws InputError if an output is, under any spelling, another output, an input, or a file in an
/// input folder. "-" is standard output, and an empty path is none.
void require_distinct_files(const std::vector<std::string>& inputs,
                            const std::vector<std::string>& outputs);

/// A file's bytes, unpacked if it is gzipped. Throws InputError if it cannot be read, or if
/// `expansion` times its size would not fit in memory.
std::string read_file(const std::string& path, double expansion = 1);

/// Bytes that this process can still allocate, given free memory, its cgroup and `ulimit -v`.
double available_host_memory();
/// Throws InputError, saying that `what` needs `bytes`, unless they are available.
void require_host_memory(double bytes, const std::string& what);
/// Such as "1.5 GiB".
std::string describe_bytes(double bytes);

/// One word for a POSIX shell, quoted if it needs to be.
std::string shell_word(const std::string& word);

}  // namespace parity
