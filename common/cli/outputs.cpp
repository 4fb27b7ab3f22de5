#include <algorithm>
#include <filesystem>
#include <iostream>

#include "cli/commands.hpp"
#include "core/system/watcher.hpp"
#include "explain/explain.hpp"
#include "parity/formats.hpp"
#include "parity/system.hpp"
#include "report/portability.hpp"
#include "report/text/findings.hpp"

namespace parity::cli {
namespace {

template <std::string (*render)(const Record&)>
std::string merged(const std::vector<Record>& records) {
  return render(records.size() == 1 ? records.front() : merge(records));
}

/// A single run beside the host has two platforms too, but was not made to compare them.
report::Document across_setups(const std::vector<Record>& records) {
  return {records.size() > 1 ? report::portability(report::by_setup(records)) : report::Section{}};
}

std::string after_a_gap(const std::string& text) { return text.empty() ? text : "\n" + text; }

std::string markdown_of(const std::vector<Record>& records) {
  return merged<to_markdown>(records) +
         after_a_gap(report::render_markdown(across_setups(records)));
}

}  // namespace

const std::vector<Format>& formats() {
  static const std::vector<Format> all = {
      {"--json", "Write the result file", merged<to_json>},
      {"--junit", "Write JUnit XML", merged<to_junit>},
      {"--csv", "Write CSV", merged<to_csv>},
      {"--markdown", "Write a Markdown summary", markdown_of},
      {"--benchmark-json", "Write Google Benchmark's JSON", merged<to_benchmark_json>},
      {"--p3", "Write the CSV of the P3 Analysis Library", to_p3},
      {"--html", "Write one self-contained page", to_html},
      {"--svg", "Write the ratio plot", to_ratio_svg}};
  return all;
}

void require_writable(const OutputPaths& paths, const std::vector<std::string>& inputs,
                      std::vector<std::string> other_outputs) {
  for (const auto& [option, path] : paths) other_outputs.push_back(path);
  require_distinct_files(inputs, other_outputs);
  for (const auto& [option, path] : paths) {
    if (!path.empty() && path != "-") parity::require_writable(path);
  }
}

void publish(const std::string& text, const std::vector<Record>& records,
             const OutputPaths& paths) {
  const bool piped = std::any_of(paths.begin(), paths.end(),
                                 [](const auto& output) { return output.second == "-"; });
  (piped ? std::cerr : std::cout) << text << std::flush;
  // One output that cannot be written must not cost the others.
  std::vector<std::string> failures;
  for (const Format& format : formats()) {
    const auto path = paths.find(format.option);
    if (path == paths.end() || path->second.empty()) continue;
    try {
      if (path->second == "-") {
        std::cout << format.render(records) << std::flush;
      } else {
        write_file(path->second, format.render(records));
      }
    } catch (const InputError& error) {
      if (!a_reader_left() || !std::filesystem::is_fifo(path->second)) {
        failures.emplace_back(error.what());
      }
    }
  }
  if (!failures.empty()) refuse(join(failures, "\n"));
}

namespace {

Exit report_on(const std::vector<std::string>& result_files, bool explain,
               const OutputPaths& paths) {
  require_writable(paths, result_files);
  std::vector<Record> records(result_files.size());
  std::transform(result_files.begin(), result_files.end(), records.begin(), read_record);
  for (Record& record : records) {
    if (!explain) break;
    explain_again(record);
    report::put_into_words(record);
  }
  const bool writes = std::any_of(paths.begin(), paths.end(),
                                  [](const auto& output) { return !output.second.empty(); });
  std::string tables;
  for (const Record& record : records) tables += writes ? "" : to_table(record);
  if (!writes) tables += after_a_gap(report::render_text(across_setups(records)));
  Watcher watcher;
  const auto held = watcher.hold();
  publish(tables, records, paths);
  return Exit::agreed;
}

}  // namespace

Action declare_report(Options& options) {
  struct Arguments {
    std::vector<std::string> files;
    bool explain = false;
    OutputPaths paths;
  };
  const auto given = std::make_shared<Arguments>();
  options.words("RESULT", given->files, 1, Options::any_number, "Files from --json");
  options.flag("--explain", given->explain,
               "Work out the causes again from what the files observed");
  options.formats(given->paths);
  return
      [given](const Invocation&) { return report_on(given->files, given->explain, given->paths); };
}

}  // namespace parity::cli
