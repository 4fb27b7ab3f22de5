// Reading UTF-8 text files line by line, for the formats that are not tables.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parity {

using Indices = std::vector<std::size_t>;

/// A whole text file, plain or gzipped. A byte-order mark and line ends (LF, CRLF or CR) are not
/// part of any line.
class TextFile {
 public:
  /// Throws InputError if the file cannot be read, is not text, or cannot fit in memory.
  explicit TextFile(const std::string& path);

  const std::string& path() const { return path_; }
  /// Every line, blank ones included.
  const std::vector<std::string_view>& lines() const { return lines_; }
  /// "path:line" for an index into `lines`.
  std::string place(std::size_t line) const;
  /// The end of a note, such as "; left out lines 1, 2". Empty if `lines` is.
  std::string left_out(const Indices& lines) const;

 private:
  std::string path_;
  std::unique_ptr<const std::string> text_;  ///< stays in place when the file is moved
  std::vector<std::string_view> lines_;
};

bool starts_with(std::string_view text, std::string_view start);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t");
/// Shortened and with control characters escaped, for a message.
std::string abridged(std::string_view text);
/// The same, in quotes.
std::string excerpt(std::string_view text);
/// With commas between; a long list is cut short, and says by how much.
std::string first_few(const std::vector<std::string>& items);

/// Each parses the whole of `text`, or gives nothing. `parse_real` accepts "inf" and "nan",
/// and Fortran's "1.5D+00".
std::optional<double> parse_real(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// The one path of a scenario that reads a single file. Throws InputError if there are more.
const std::string& only_path(const std::vector<std::string>& paths, std::string_view scenario);

}  // namespace parity
