#include "explain/profiler/profiler_tools.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <sstream>

#include "core/system/child.hpp"
#include "parity/error.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

/// Symbols are long, and the kernel takes no argument of more than 128 KiB.
constexpr std::size_t longest_symbol_list = 100000;

struct ToolOutput {
  std::string text;
  std::string trouble;  ///< empty if it ran to its end
};

/// What the command writes to descriptor 3. Its other output is not ours to show.
ToolOutput run_tool(const std::string& tool, const std::string& arguments, int seconds,
                    SharedInput* input = nullptr) {
  constexpr int not_found = 127;
  ChildSetup setup{{"/bin/sh", "-c",
                    concat("PATH=\"$PATH:${CUDA_HOME:-/usr/local/cuda}/bin\" ", tool,
                           " 3>&1 >/dev/null 2>&1 ", arguments)}};
  setup.input = input;
  setup.most_output = std::numeric_limits<std::size_t>::max();
  Ending ending = Child(setup).wait(seconds);
  ToolOutput output{std::move(ending.output[0]), ""};
  if (ending.timed_out) {
    output.trouble = concat(tool, " did not finish in ", seconds, " s");
  } else if (ending.code == not_found) {
    output.trouble = tool + " is neither on the PATH nor in $CUDA_HOME/bin";
  }
  return output;
}

std::vector<std::string> few_enough(const std::set<std::string>& symbols) {
  std::vector<std::string> taken;
  std::size_t length = 0;
  for (const std::string& symbol : symbols) {
    length += symbol.size() + 1;
    if (length <= longest_symbol_list) taken.push_back(symbol);
  }
  return taken;
}

std::string without_blanks_around(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// Nsight Compute quotes every field, and none holds a quote.
std::vector<std::string> quoted_fields(const std::string& line) {
  std::vector<std::string> fields;
  std::istringstream parts(line);
  std::string between;
  for (std::string field; std::getline(parts, between, '"') && std::getline(parts, field, '"');) {
    fields.push_back(field);
  }
  return fields;
}

Instruction counted_instruction(const std::vector<std::string>& columns,
                                const std::vector<std::string>& fields) {
  static const std::map<std::string, double Instruction::*> counts = {
      {"Instructions Executed", &Instruction::warps},
      {"Thread Instructions Executed", &Instruction::threads},
      {"Predicated-On Thread Instructions Executed", &Instruction::enabled_threads},
      {"L2 Theoretical Sectors Global", &Instruction::sectors},
      {"L2 Theoretical Sectors Global Ideal", &Instruction::ideal_sectors},
      {"L1 Wavefronts Shared", &Instruction::wavefronts},
      {"L1 Wavefronts Shared Ideal", &Instruction::ideal_wavefronts}};
  const std::string stall = "stall_";
  Instruction instruction;
  instruction.address = std::strtoull(fields[0].c_str(), nullptr, 16);
  instruction.text = without_blanks_around(fields[1]);
  for (std::size_t k = 2; k < columns.size(); ++k) {
    const std::string& column = columns[k];
    const auto value = static_cast<double>(std::strtoull(fields[k].c_str(), nullptr, 10));
    if (const auto count = counts.find(column); count != counts.end()) {
      instruction.*count->second = value;
    } else if (value > 0 && column.rfind(stall, 0) == 0 && column.back() != ')') {
      instruction.stalls[column.substr(stall.size())] = value;
    }
  }
  return instruction;
}

std::string ncu_complaint(const std::string& text) {
  if (text.find("ERR_NVGPUCTRPERM") != std::string::npos) {
    return "the driver lets only administrators read them (ERR_NVGPUCTRPERM)";
  }
  const std::string mark = "==ERROR== ";
  const std::size_t at = text.find(mark);
  if (at == std::string::npos) return "ncu saw no launch of some kernels";
  const std::size_t start = at + mark.size();
  return "ncu reports: " + text.substr(start, text.find('\n', start) - start);
}

}  // namespace

Listings read_disassembly(const std::string& text, int capability) {
  const std::string target_mark = "code for sm_";
  const std::string function_mark = "Function : ";
  Listings listings;
  std::map<std::string, int> targets;
  Listing* listing = nullptr;
  int target = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    line = without_blanks_around(line);
    if (line.rfind(target_mark, 0) == 0) {
      target = static_cast<int>(std::strtol(&line[target_mark.size()], nullptr, 10));
    } else if (line.rfind(function_mark, 0) == 0) {
      // The driver takes the newest code of the card's own generation.
      const std::string symbol = line.substr(function_mark.size());
      const bool runs = target / 10 == capability / 10 && target <= capability;
      listing = runs && target > targets[symbol] ? &(listings[symbol] = {}) : nullptr;
      if (listing != nullptr) targets[symbol] = target;
    } else if (listing != nullptr && line.rfind("/*", 0) == 0) {
      const std::size_t start = line.find("*/");
      const std::size_t end = line.find(';');
      if (end == std::string::npos || start > end) continue;
      Instruction& instruction = listing->emplace_back();
      instruction.address = std::strtoull(&line[2], nullptr, 16);
      instruction.text = without_blanks_around(line.substr(start + 2, end - start - 2));
    }
  }
  return listings;
}

Listings read_source_page(const std::string& text) {
  Listings listings;
  std::string symbol;
  std::vector<std::string> columns;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> fields = quoted_fields(line);
    if (fields.size() < 2 || line.front() != '"') continue;
    if (fields[0] == "Kernel Name") {
      // A kernel comes again for each other process.
      symbol = listings.count(fields[1]) == 0 ? fields[1] : "";
    } else if (fields[0] == "Address") {
      columns = fields;
    } else if (!symbol.empty() && fields.size() == columns.size()) {
      listings[symbol].push_back(counted_instruction(columns, fields));
    }
  }
  return listings;
}

Listings disassemble(const std::vector<std::string>& binaries, const std::set<std::string>& symbols,
                     int capability, std::string& why_not, int seconds) {
  Listings listings;
  std::set<std::string> missing = symbols;
  for (const std::string& binary : binaries) {
    if (missing.empty()) break;
    const std::string arguments = concat("-sass -fun ", shell_word(join(few_enough(missing), ",")),
                                         ' ', shell_word(binary), " >&3");
    const ToolOutput output = run_tool("cuobjdump", arguments, seconds);
    if (!output.trouble.empty()) {
      why_not = output.trouble;
      return listings;
    }
    listings.merge(read_disassembly(output.text, capability));
    for (const auto& found : listings) missing.erase(found.first);
  }
  if (!missing.empty()) {
    why_not = "cuobjdump, which needs nvdisasm, found none for this card in the program";
  }
  return listings;
}

Listings count_instructions(const std::string& command, const std::set<std::string>& symbols,
                            std::string& why_not, int seconds, SharedInput* input) {
  std::string names = join(few_enough(symbols), "|");
  std::replace(names.begin(), names.end(), '$', '.');
  // The launch's number is a pattern too, and a bare 1 would take 10, 21 and every other with a 1.
  const std::string arguments = concat(
      "--log-file /dev/fd/3 --clock-control none --target-processes all --apply-rules no "
      "--section SourceCounters "
      "--kernel-name-base mangled --kernel-id ",
      shell_word("::regex:^(" + names + ")$:^1$"), " --kill yes --launch-count ",
      few_enough(symbols).size(), " --print-kernel-base mangled --page source --csv /bin/sh -c ",
      shell_word(command));
  const ToolOutput output = run_tool("ncu", arguments, seconds, input);
  Listings listings = read_source_page(output.text);
  const auto seen = [&](const std::string& symbol) { return listings.count(symbol) > 0; };
  if (!std::all_of(symbols.begin(), symbols.end(), seen)) {
    why_not = output.trouble.empty() ? ncu_complaint(output.text) : output.trouble;
  }
  return listings;
}

std::vector<std::string> own_binaries() {
  std::vector<std::string> paths{concat("/proc/", getpid(), "/exe")};
  const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
    // The driver and the profiler are large, and hold none of the user's kernels.
    const std::string name = std::filesystem::path(library->dlpi_name).filename();
    const auto is = [&](const char* start) { return name.rfind(start, 0) == 0; };
    if (library->dlpi_name[0] == '/' && !is("libcuda.") && !is("libcupti.") && !is("libnvidia")) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    }
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

}  // namespace parity
