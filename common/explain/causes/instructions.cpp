#include "explain/causes/instructions.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace parity::causes {
namespace {

using Words = std::initializer_list<const char*>;

/// "@P0 LDG.E.64 R2, ..." has the name LDG and the modifiers E and 64.
class Opcode {
 public:
  explicit Opcode(const std::string& instruction) {
    std::istringstream words(instruction);
    while (words >> whole_ && whole_.front() == '@') continue;
    name_ = whole_.substr(0, whole_.find('.'));
    whole_ += '.';
  }

  bool is(Words names) const { return std::find(names.begin(), names.end(), name_) != names.end(); }
  bool has(Words modifiers) const {
    return std::any_of(modifiers.begin(), modifiers.end(), [&](const std::string& modifier) {
      return whole_.find('.' + modifier + '.') != std::string::npos;
    });
  }

 private:
  std::string name_;
  std::string whole_;
};

const char* access_bytes(const Opcode& op) {
  if (op.has({"128", "256"})) return "16";
  if (op.has({"64"})) return "8";
  if (op.has({"U16", "S16"})) return "2";
  return op.has({"U8", "S8"}) ? "1" : "4";
}

std::string memory_class(const Opcode& op, const std::string& text) {
  if (op.is({"LDL", "STL"})) {
    // R1 is the stack pointer. Any other address was worked out from an index.
    const bool fixed =
        text.find("[R1]") != std::string::npos || text.find("[R1+") != std::string::npos;
    return fixed ? "local fixed" : "local indexed";
  }
  if (op.is({"ATOM", "ATOMG", "ATOMS", "RED", "REDG"})) {
    if (op.has({"CAS", "CAST"})) return "compare and swap";
    return op.has({"F32", "F64", "F16x2"}) ? "atomic float" : "atomic integer";
  }
  if (op.is({"LDG", "LD"}) && op.has({"SYS"}) && op.has({"STRONG"})) return "system load";
  if (op.is({"LDG", "LD"})) return std::string("load ") + access_bytes(op);
  if (op.is({"STG", "ST"})) return std::string("store ") + access_bytes(op);
  if (op.is({"LDSM", "STSM"})) return "shared 16";
  if (op.is({"LDS", "STS"})) return std::string("shared ") + access_bytes(op);
  return op.is({"LDC", "ULDC", "LDCU"}) ? "constant" : "";
}

std::string float_class(const Opcode& op) {
  // What exact division, sine and exponential do to their arguments, and the fast ones leave out.
  if (op.is({"FCHK"}) || (op.is({"FFMA"}) && op.has({"SAT"}))) return "range check";
  if (op.is({"FADD", "FMUL", "FFMA"}) && op.has({"FTZ"})) return "f32 flushing";
  if (op.is({"FADD", "FADD32I"})) return "f32 add";
  if (op.is({"FMUL", "FMUL32I"})) return "f32 multiply";
  if (op.is({"FFMA", "FFMA32I"})) return "f32 fma";
  if (op.is({"DADD"})) return "f64 add";
  if (op.is({"DMUL"})) return "f64 multiply";
  if (op.is({"DFMA"})) return "f64 fma";
  if (op.is({"FSETP", "FSET", "FSEL", "FMNMX", "DSETP", "DMNMX"})) return "float comparison";
  if (op.is({"F2F"}) && op.has({"F64"}) && op.has({"F32"})) return "change of precision";
  if (!op.is({"MUFU"})) return "";
  return op.has({"SQRT", "SIN", "COS", "LG2", "TANH"}) ? "approximation" : "special function";
}

std::string integer_class(const Opcode& op) {
  // A division by a variable starts from the divisor as a float, rounded up, and goes on with the
  // high halves of products.
  if (op.is({"I2F", "UI2F"}) && op.has({"RP"})) {
    return op.has({"U64", "S64"}) ? "division 64" : "division 32";
  }
  if (op.is({"I2F", "I2FP", "F2I", "F2F", "F2FP", "FRND"})) return "conversion";
  if (op.is({"MOV", "UMOV", "S2R", "S2UR", "CS2R", "R2UR"}) || op.has({"MOV"})) return "move";
  if (!op.is({"IMAD",  "IADD",   "IADD3", "VIADD",  "LEA",       "ISETP", "SHF",
              "LOP3",  "IABS",   "IMNMX", "VIMNMX", "VIADDMNMX", "SEL",   "PRMT",
              "UIMAD", "UIADD3", "ULEA",  "UISETP", "USHF",      "ULOP3", "USEL"})) {
    return "";
  }
  if (op.is({"IMAD"}) && op.has({"HI"})) return "integer high product";
  return op.has({"X", "EX", "64", "S64", "U64"}) ? "integer 64" : "integer 32";
}

std::string stall_class(const std::string& reason) {
  static const std::map<std::string, const char*> classes = {
      {"long_sb", "global memory"}, {"lg", "global memory"},     {"tex", "global memory"},
      {"drain", "global memory"},   {"membar", "global memory"}, {"short_sb", "shared memory"},
      {"mio", "shared memory"},     {"barrier", "barriers"},     {"imc", "constants"}};
  const auto found = classes.find(reason);
  return found == classes.end() ? "instructions" : found->second;
}

/// No more threads reach an instruction than pass any earlier one that no branch can skip.
double threads_reaching(const Listing& listing, const Instruction& goal) {
  double fewest = goal.enabled_threads;
  std::uint64_t skipped_until = 0;
  for (const Instruction& instruction : listing) {
    if (instruction.address >= goal.address) break;
    if (instruction.address >= skipped_until && instruction.threads > 0) {
      fewest = std::min(fewest, instruction.threads);
    }
    const std::size_t target_at = instruction.text.rfind("0x");
    if (!Opcode(instruction.text).is({"BRA"}) || target_at == std::string::npos) continue;
    const std::uint64_t target = std::strtoull(&instruction.text[target_at], nullptr, 16);
    if (target <= goal.address) skipped_until = std::max(skipped_until, target);
  }
  return fewest;
}

}  // namespace

std::string class_of(const std::string& instruction) {
  const Opcode op(instruction);
  for (const std::string& found :
       {memory_class(op, instruction), float_class(op), integer_class(op)}) {
    if (!found.empty()) return found;
  }
  if (op.is({"BAR"})) return "barrier";
  if (op.is({"WARPSYNC"}) && !op.has({"ALL"})) return "warp sync";
  if (op.is({"SHFL", "REDUX"})) return "shuffle";
  return op.is({"BRA", "BRX", "BSSY", "BSYNC", "CALL", "RET", "EXIT"}) ? "branch" : "other";
}

Tally tally_code(const Listing& listing) {
  Tally code;
  for (const Instruction& instruction : listing) ++code[class_of(instruction.text)];
  return code;
}

Counters tally_counters(const Listing& listing) {
  Counters counters;
  if (listing.empty()) return counters;
  const Instruction* busiest = &listing.front();
  for (const Instruction& instruction : listing) {
    if (instruction.warps == 0) continue;
    const std::string kind = class_of(instruction.text);
    counters.by_warps[kind] += instruction.warps;
    counters.by_threads[kind] += instruction.enabled_threads;
    counters.sectors += instruction.sectors;
    counters.ideal_sectors += instruction.ideal_sectors;
    counters.wavefronts += instruction.wavefronts;
    counters.ideal_wavefronts += instruction.ideal_wavefronts;
    for (const auto& [reason, samples] : instruction.stalls) {
      counters.stalls[stall_class(reason)] += samples;
    }
    if (instruction.sectors > busiest->sectors) busiest = &instruction;
  }
  const double samples = count_in(counters.stalls);
  for (auto& stall : counters.stalls)
    stall.second = std::round(1000 * stall.second / samples) / 1000;
  counters.threads = listing.front().threads;
  counters.working_threads = std::min(counters.threads, threads_reaching(listing, *busiest));
  if (busiest->warps > 0) counters.active_lanes = busiest->enabled_threads / busiest->warps;
  return counters;
}

double count_in(const Tally& tally, std::initializer_list<const char*> starts) {
  double sum = 0;
  for (const auto& [name, count] : tally) {
    for (const char* start : starts) sum += name.rfind(start, 0) == 0 ? count : 0;
  }
  return sum;
}

}  // namespace parity::causes
