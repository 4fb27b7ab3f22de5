#include "parity/diff.hpp"

#include <filesystem>
#include <fstream>

#include "core/npy/stored_array.hpp"
#include "report/diff/comparison.hpp"
#include "report/text/words.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

constexpr const char* collection = "a folder or .npz file";
constexpr const char* npy_file = "a .npy file";
constexpr const char* result_file = "a result file";

std::string kind_of(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) refuse(path, ": ", error.message());
  if (fs::is_directory(status) || is_npz(path)) return collection;
  // Only a regular file can be looked into and then read again.
  std::string magic(6, '\0');
  if (fs::is_regular_file(status)) std::ifstream(path, std::ios::binary).read(magic.data(), 6);
  return magic == "\x93NUMPY" || npy_name(path) ? npy_file : result_file;
}

report::Comparison compare_paths(const std::string& old_path, const std::string& new_path,
                                 const DiffOptions& options) {
  const std::string kind = kind_of(old_path);
  const std::string new_kind = kind_of(new_path);
  if (kind != new_kind) {
    refuse("cannot compare ", kind, " (", old_path, ") with ", new_kind, " (", new_path, ")");
  }
  if (kind == result_file) {
    if (options.tolerance) refuse("a tolerance needs .npy files: result files hold only digests");
    const Record before = read_record(old_path);
    return report::compare_records(before, read_record(new_path), options.max_ratio);
  }
  if (options.max_ratio) refuse("--max-ratio needs result files: .npy files hold no times");
  return report::compare_arrays(old_path, new_path, options.tolerance);
}

}  // namespace

Exit diff(const std::string& old_path, const std::string& new_path, const DiffOptions& options,
          std::ostream& out) {
  const report::Comparison comparison = compare_paths(old_path, new_path, options);
  report::Document document(1);
  document[0].lines = {"old: " + old_path, "new: " + new_path};
  report::append(document, comparison.document);
  std::vector<std::string> gaps;
  gaps.reserve(comparison.not_shown.size());
  for (const auto& [gap, count] : comparison.not_shown) {
    gaps.push_back(concat(report::count_of(count, gap.first), ' ', gap.second));
  }
  if (!gaps.empty()) document.emplace_back().lines = {"Not shown: " + join(gaps, "; ")};
  out << report::render_text(document);
  const bool doubted = options.strict && comparison.exit == Exit::agreed && !gaps.empty();
  return doubted ? Exit::not_shown : comparison.exit;
}

}  // namespace parity
