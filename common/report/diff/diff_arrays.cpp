// What differs between two sets of NumPy arrays. Only one pair is in memory at a time.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <set>

#include "core/npy/stored_array.hpp"
#include "parity/difference.hpp"
#include "report/diff/comparison.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

namespace fs = std::filesystem;

/// Everything under one path, by names such as "step3/u" and "state.npz/u".
struct Contents {
  ArrayReaders arrays;
  std::map<std::string, fs::path> other_files;

  void add_file(const fs::path& file, const std::string& name) {
    if (!arrays.emplace(name, [file] { return read_stored_npy(file); }).second) {
      refuse(file.string(), ": another file also holds the array '", name, "'");
    }
  }
  void add_archive(const fs::path& file, const std::string& prefix) {
    for (const auto& [name, read] : npz_readers(file)) arrays[prefix + name] = read;
  }
  void add_folder(const fs::path& folder, const std::string& prefix, std::set<fs::path> above) {
    std::error_code error;
    if (!above.insert(fs::canonical(folder, error)).second) return;  // a link back up
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      std::error_code broken_link;
      if (name[0] == '.') continue;
      if (entry->is_directory(broken_link)) {
        add_folder(entry->path(), prefix + name + '/', above);
      } else if (is_npz(name)) {
        add_archive(entry->path(), prefix + name + '/');
      } else if (const auto array = npy_name(name)) {
        add_file(entry->path(), prefix + *array);
      } else {
        other_files[prefix + name] = entry->path();
      }
    }
    if (error) refuse(folder.string(), ": ", error.message());
  }
};

Contents contents_of(const std::string& path, const std::string& name_if_lone) {
  Contents contents;
  if (fs::is_directory(path)) {
    contents.add_folder(path, "", {});
  } else if (is_npz(path)) {
    contents.add_archive(path, "");
  } else {
    contents.add_file(path, name_if_lone);
  }
  if (contents.arrays.empty()) refuse(path, ": it holds no .npy files");
  return contents;
}

/// The keys of both, with "step3" before "step10".
template <class Map>
std::vector<std::string> names_in(const Map& before, const Map& after) {
  const auto earlier = [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  };
  std::set<std::string, decltype(earlier)> names(earlier);
  for (const Map* side : {&before, &after}) {
    for (const auto& item : *side) names.insert(item.first);
  }
  return {names.begin(), names.end()};
}

std::string form_of(const StoredArray& stored) {
  return concat(stored.half_bits ? "f16" : name_of(stored.array.type()), ' ',
                describe(stored.array.shape()));
}

bool holds_only_nan(const Array& array) {
  std::int64_t index = 0;
  while (index < array.size() && std::isnan(array.value(index))) ++index;
  return index == array.size();
}

/// As `find_mismatch`, with ULPs and bit patterns in half precision.
std::optional<Mismatch> find_half_mismatch(const StoredArray& before, const StoredArray& after,
                                           std::optional<Tolerance> tolerance) {
  std::optional<Mismatch> mismatch = find_mismatch(before.array, after.array);
  if (!mismatch) return std::nullopt;
  const auto rank = [](int bits) { return bits < 0x8000 ? bits : 0x7FFF - bits; };
  const auto* old_bits = before.half_bits->data<std::uint16_t>();
  const auto* new_bits = after.half_bits->data<std::uint16_t>();
  const auto* old_values = before.array.data<float>();

  // Elements within the ULPs are made equal, which leaves the other two distances to judge.
  Array rest = Array::from(after.array.to_vector<float>(), after.array.shape());
  auto* values = rest.data<float>();
  mismatch->max_ulps = 0;
  for (std::int64_t i = 0; i < rest.size(); ++i) {
    if (std::isnan(old_values[i]) && std::isnan(values[i])) continue;
    const std::uint64_t ulps = std::isunordered(old_values[i], values[i])
                                   ? UINT64_MAX
                                   : std::abs(rank(old_bits[i]) - rank(new_bits[i]));
    mismatch->max_ulps = std::max(mismatch->max_ulps, ulps);
    if (tolerance && ulps <= tolerance->ulps && std::isfinite(old_values[i] - values[i])) {
      values[i] = old_values[i];
    }
  }
  if (tolerance) tolerance->ulps = 0;
  const std::optional<Mismatch> beyond = find_mismatch(before.array, rest, tolerance);
  mismatch->beyond_tolerance = beyond ? beyond->beyond_tolerance : 0;
  if (mismatch->beyond_tolerance > 0) mismatch->first_index = beyond->first_index;

  std::int64_t first = 0;
  for (std::size_t axis = 0; axis < mismatch->first_index.size(); ++axis) {
    first = first * rest.extent(axis) + mismatch->first_index[axis];
  }
  const auto element = [&](const StoredArray& side) {
    return concat(side.array.value(first), " (0x", std::hex, std::setfill('0'), std::setw(4),
                  side.half_bits->data<std::uint16_t>()[first], ')');
  };
  mismatch->left_value = element(before);
  mismatch->right_value = element(after);
  return mismatch;
}

bool same_bytes(const fs::path& a, const fs::path& b) {
  std::error_code error;
  if (fs::file_size(a, error) != fs::file_size(b, error) || error) return false;
  std::ifstream left(a, std::ios::binary);
  std::ifstream right(b, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return left && right && std::equal(Bytes(left), Bytes(), Bytes(right), Bytes());
}

class ArrayComparer {
 public:
  ArrayComparer(const std::string& old_path, const std::string& new_path,
                const std::optional<Tolerance>& tolerance)
      : lone_name_(npy_name(old_path).value_or(fs::path(old_path).stem())),
        before_(contents_of(old_path, lone_name_)),
        after_(contents_of(new_path, lone_name_)),
        in_archive_(is_npz(old_path) || is_npz(new_path)),
        tolerance_(tolerance) {
    table_.grid.columns = {{"array"}, {"type and shape"}, {"verdict"}};
  }

  Comparison compare() {
    for (const std::string& name : names_in(before_.arrays, after_.arrays)) {
      try {
        compare_named(name);
      } catch (const NotNumbers&) {
        // An archive or a tree may hold labels beside its numbers.
        if (!in_archive_ && name.find('/') == std::string::npos) throw;
        table_.grid.rows.push_back({name, "", "not compared: not plain numbers"});
        ++result_.not_shown[{"array", "not compared"}];
      }
    }
    for (const std::string& name : names_in(before_.other_files, after_.other_files)) {
      if (same_bytes(before_.other_files[name], after_.other_files[name])) continue;
      table_.lines.push_back(name + ": not the same in both, and not a NumPy file");
      ++result_.not_shown[{"other file", "not compared"}];
    }
    result_.document = {table_, details_};
    return result_;
  }

 private:
  void add_row(const std::string& name, const StoredArray& array, const std::string& verdict,
               bool agrees) {
    table_.grid.rows.push_back({name, form_of(array), verdict});
    if (!agrees) result_.exit = Exit::differs;
  }

  /// A folder from `parity run` may be held against one that has only the outputs.
  static bool is_input_beside_outputs(const std::string& name, const ArrayReaders& other) {
    const auto is_input = [](const std::string& each) { return each.rfind("inputs/", 0) == 0; };
    const auto first = other.lower_bound("inputs/");
    return is_input(name) && (first == other.end() || !is_input(first->first));
  }

  void compare_named(const std::string& name) {
    const bool in_old = before_.arrays.count(name) != 0;
    const StoredArray array = (in_old ? before_ : after_).arrays.at(name)();
    if (in_old && after_.arrays.count(name) != 0) {
      compare_pair(name, array, after_.arrays.at(name)());
      return;
    }
    const bool excused = is_input_beside_outputs(name, (in_old ? after_ : before_).arrays);
    add_row(name, array, in_old ? "missing from new" : "missing from old", excused);
    if (excused) ++result_.not_shown[{"input", "in one folder only"}];
  }

  void compare_pair(const std::string& name, const StoredArray& before, const StoredArray& after) {
    if (form_of(before) != form_of(after)) {
      add_row(name, before, "differs: new is " + form_of(after), false);
    } else if (auto mismatch = before.half_bits
                                   ? find_half_mismatch(before, after, tolerance_)
                                   : find_mismatch(before.array, after.array, tolerance_)) {
      mismatch->output = name;
      mismatch->left = "old";
      mismatch->right = "new";
      const bool allowed = tolerance_ && mismatch->beyond_tolerance == 0;
      add_row(name, before, name_of(allowed ? Verdict::within_tolerance : Verdict::differs),
              allowed);
      details_.verbatim += parity::describe(*mismatch);
    } else if (holds_only_nan(before.array)) {
      add_row(name, before, before.array.size() == 0 ? "vacuous: empty" : "vacuous: all NaN", true);
      ++result_.not_shown[{"array", "vacuous"}];
    } else {
      add_row(name, before, name_of(Verdict::identical), true);
    }
  }

  std::string lone_name_;
  Contents before_;
  Contents after_;
  bool in_archive_;
  std::optional<Tolerance> tolerance_;
  Section table_;
  Section details_;
  Comparison result_;
};

}  // namespace

Comparison compare_arrays(const std::string& old_path, const std::string& new_path,
                          const std::optional<Tolerance>& tolerance) {
  return ArrayComparer(old_path, new_path, tolerance).compare();
}

}  // namespace parity::report
