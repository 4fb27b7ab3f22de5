// A libFuzzer target for the parser that PARITY_FUZZ names. Any input may be refused with an
// InputError; another exception, a crash, a hang or a huge allocation is a fault.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "parity/engine.hpp"
#include "parity/formats.hpp"
#include "parity/npy.hpp"
#include "parity/system.hpp"
#include "programs/blame/compare.hpp"
#include "programs/time/times.hpp"
#include "scenarios/factor/contract.hpp"
#include "scenarios/fcm/contract.hpp"
#include "scenarios/jagged/contract.hpp"
#include "scenarios/particles/contract.hpp"
#include "scenarios/qap/contract.hpp"
#include "scenarios/stencil/contract.hpp"

namespace parity {
namespace {

using Parser = std::function<void(const std::string& path)>;

// Whatever is accepted goes on to the printers, so they must survive it too.
void read_and_show_record(const std::string& path) {
  const Record record = read_record(path);
  to_table(record);
  to_junit(record);
  to_csv(record);
  to_json(record);
}

// Two traces, one after the other, go on to be compared.
void read_and_compare_traces(const std::string& path) {
  const trace::Trace a = trace::read_trace(path);
  const std::string bytes = read_file(path);
  trace::FileHeader header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof(header));
  const trace::Trace b = trace::read_trace(trace::MappedFile::of(bytes.substr(header.bytes)), path);
  const programs::OwnRuns runs{b, a};
  const auto found = programs::compare_traces({a, b}, {runs, runs}, {}, false);
  programs::rank_kernels({programs::times_of(a), programs::times_of(b)}, found.groups);
}

Parser parser_named(const std::string& name) {
  if (name == "npy") return read_npy;
  if (name == "npz") return read_npz;
  if (name == "trace") return read_and_compare_traces;
  if (name == "record") return read_and_show_record;
  const std::vector<Scenario> scenarios = {
      factor::scenario(),    fcm::scenario(), jagged::scenario(),
      particles::scenario(), qap::scenario(), stencil::scenario(),
  };
  for (const Scenario& scenario : scenarios) {
    if (scenario.name != name) continue;
    return [scenario](const std::string& path) { make_problem(scenario, {}, 1, {path}); };
  }
  refuse("PARITY_FUZZ must be npy, npz, record, trace or a scenario's name");
}

}  // namespace
}  // namespace parity

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("PARITY_FUZZ");
  static const parity::Parser parse = parity::parser_named(name == nullptr ? "" : name);
  // The parsers take paths, and this file never touches a disk.
  static const int file = memfd_create("input", 0);
  static const std::string path = parity::concat("/proc/self/fd/", file);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) {
    std::abort();
  }
  try {
    parse(path);
  } catch (const parity::InputError&) {
    return 0;
  }
  return 0;
}
