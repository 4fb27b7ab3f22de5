#include "parity/diff.hpp"

#include <filesystem>
#include <fstream>

#include "cli/diff/comparison.hpp"
#include "parity/difference.hpp"
#include "parity/npy.hpp"
#include "report/text/words.hpp"

namespace parity {
namespace {

namespace fs = std::filesystem;

constexpr const char* folder = "a folder";
constexpr const char* npy_file = "a .npy file";
constexpr const char* result_file = "a result file";

std::string kind_of(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) refuse(path, ": ", error.message());
  if (fs::is_directory(status)) return folder;
  // Only a regular file can be looked into and then read again.
  std::string magic(6, '\0');
  if (fs::is_regular_file(status)) std::ifstream(path, std::ios::binary).read(magic.data(), 6);
  return magic == "\x93NUMPY" || fs::path(path).extension() == ".npy" ? npy_file : result_file;
}

Arrays read_folder(const std::string& path) {
  Arrays arrays = read_npy_folder(path);
  if (arrays.empty()) refuse(path, ": the folder holds no .npy file");
  return arrays;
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
  const auto read = [&](const std::string& path) {
    return kind == folder ? read_folder(path)
                          : Arrays{{fs::path(old_path).stem().string(), read_npy(path)}};
  };
  const Arrays before = read(old_path);
  return report::compare_arrays(before, read(new_path), options.tolerance);
}

std::string form_of(const Array& array) {
  return name_of(array.type()) + " " + describe(array.shape());
}

}  // namespace

report::Comparison report::compare_arrays(const Arrays& before, const Arrays& after,
                                          const std::optional<Tolerance>& tolerance) {
  Section table;
  table.grid.columns = {{"array"}, {"type and shape"}, {"verdict"}};
  Section details;
  Exit exit = Exit::agreed;
  const auto add_row = [&](const std::string& name, const Array& array, const std::string& verdict,
                           bool agrees) {
    table.grid.rows.push_back({name, form_of(array), verdict});
    if (!agrees) exit = Exit::differs;
  };
  for (const auto& [name, old_array] : before) {
    const auto found = after.find(name);
    if (found == after.end()) {
      add_row(name, old_array, "missing from new", false);
    } else if (form_of(old_array) != form_of(found->second)) {
      add_row(name, old_array, "differs: new is " + form_of(found->second), false);
    } else if (auto mismatch = find_mismatch(old_array, found->second, tolerance)) {
      mismatch->output = name;
      mismatch->left = "old";
      mismatch->right = "new";
      const bool allowed = tolerance && mismatch->beyond_tolerance == 0;
      add_row(name, old_array, name_of(allowed ? Verdict::within_tolerance : Verdict::differs),
              allowed);
      details.verbatim += parity::describe(*mismatch);
    } else {
      add_row(name, old_array, name_of(Verdict::identical), true);
    }
  }
  for (const auto& [name, new_array] : after) {
    if (before.count(name) == 0) add_row(name, new_array, "missing from old", false);
  }
  return {{table, details}, exit};
}

Exit diff(const std::string& old_path, const std::string& new_path, const DiffOptions& options,
          std::ostream& out) {
  const report::Comparison comparison = compare_paths(old_path, new_path, options);
  report::Document document(1);
  document[0].lines = {"old: " + old_path, "new: " + new_path};
  report::append(document, comparison.document);
  out << report::render_text(document);
  return comparison.exit;
}

}  // namespace parity
