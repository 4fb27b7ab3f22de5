#include "parity/command_line.hpp"

#include <cstdlib>
#include <sstream>

#include "cli/pairs/commands.hpp"
#include "explain/explain.hpp"

namespace parity::cli {
namespace {

std::pair<std::string, std::string> split_assignment(const char* option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) refuse(option, ' ', text, ": expected KEY=VALUE");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

/// What the commands that run a catalogue's kernels are given. Only one of them runs.
struct Selection {
  Request request;
  std::vector<std::string> settings;
  std::vector<std::string> sweeps;
  std::string out;
  OutputPaths paths;
  bool as_json = false;
  bool strict = false;

  void declare_device(Options& options) {
    options.whole("--device", request.device, "The GPU to use (default 0)");
  }

  void declare(Options& options) {
    options.repeatable("--variant", request.variants, "NAME", "direct or tuned");
    options.repeatable("--backend", request.backends, "NAME",
                       "cuda, kokkos, kokkos-host, or another contestant");
    options.repeatable("--set", settings, "KEY=VALUE", "Set a parameter");
    options.repeatable("--input", request.inputs, "PATH",
                       "A file in the scenario's format, or a folder of NAME.npy");
    options.value(Parameter::choice("--size", {"small", "full"},
                                    "Default: full on a GPU with room for it, else small"),
                  [this](const Parameters& given) {
                    request.size =
                        given.text("--size") == "full" ? Request::Size::full : Request::Size::small;
                  });
    options.value(
        Parameter::integer("--seed", "1", 0, UINT64_MAX,
                           "Seed of generated inputs (default 1, or that of a run's folder)"),
        [this](const Parameters& given) { request.seed = given.unsigned_integer("--seed"); });
    declare_device(options);
    options.flag("--bare-buffers", request.bare_buffers,
                 "No guards or poison, for compute-sanitizer");
    options.formats(paths);
  }

  Request read(const Invocation& invocation) const {
    Request whole = request;
    whole.program = invocation.program;
    whole.kokkos_arguments = invocation.kokkos_arguments;
    for (const std::string& text : settings) {
      const auto [name, value] = split_assignment("--set", text);
      whole.settings[name] = value;
    }
    for (const std::string& text : sweeps) {
      const auto [name, list] = split_assignment("--sweep", text);
      auto& values = whole.sweeps.emplace_back(name, std::vector<std::string>()).second;
      std::istringstream items(list);
      for (std::string item; std::getline(items, item, ',');) values.push_back(item);
    }
    return whole;
  }
};

Action declare_check(Options& options, const Catalogue& catalogue, Selection& given,
                     Purpose purpose) {
  Request& request = given.request;
  options.words("SCENARIO", request.names, 0, Options::any_number,
                "Scenarios or cases (default: all)");
  given.declare(options);
  options.repeatable("--sweep", given.sweeps, "KEY=V1,V2", "Run once for each value");
  options.text("--baseline", request.baseline, "NAME",
               "The contestant to compare the others with (default: cuda, or else the first)");
  options.tolerance(request.tolerance);
  options.strict(given.strict);
  options.flag("--explain", request.explain, "Say why the results or the times differ");
  if (purpose == Purpose::compare) {
    options.real("--max-ratio", 1e-3, request.max_ratio,
                 "Exit 3 if a time over the baseline's is above this, over its whole interval");
    options.real("--max-seconds", 1e-3, request.max_seconds,
                 "Of timing for each row (default 1, and 0.25 on a host)");
    options.flag("--time-anyway", request.time_anyway, "Also time rows whose results differ");
  }
  return [&, purpose](const Invocation& invocation) {
    return check_or_compare(catalogue, given.read(invocation), purpose, given.strict, given.paths,
                            invocation.command);
  };
}

std::vector<Subcommand> subcommands_of(const Catalogue& catalogue, Selection& given) {
  std::vector<Subcommand> all{
      {"list", "Show scenarios, parameters, variants and back ends",
       [&](Options& options) -> Action {
         options.flag("--json", given.as_json, "Print JSON");
         given.declare_device(options);
         return [&](const Invocation&) {
           return list(catalogue, given.as_json, given.request.device);
         };
       }},
      {"check", "Compare results, over edge sizes or the given input",
       [&](Options& options) { return declare_check(options, catalogue, given, Purpose::check); }},
      {"compare", "Compare results, then speed",
       [&](Options& options) {
         return declare_check(options, catalogue, given, Purpose::compare);
       }},
      {"run", "Run one back end and write its arrays",
       [&](Options& options) -> Action {
         options.words("SCENARIO", given.request.names, 1, 1, "A scenario or case");
         options.text("--out", given.out, "DIR", "For NAME.npy and inputs/NAME.npy");
         given.declare(options);
         return [&](const Invocation& invocation) {
           return run(catalogue, given.read(invocation), given.out, given.paths,
                      invocation.command);
         };
       }},
      {"record-digests", "Record CUDA's digests, for machines with no GPU",
       [&](Options& options) -> Action {
         options.text("--out", given.out, "FILE", "The file to write", true);
         given.declare_device(options);
         return [&](const Invocation& invocation) {
           return record_digests(catalogue, given.read(invocation), given.out);
         };
       }}};
  const std::vector<Subcommand> shared = tool_subcommands(catalogue.commit);
  all.insert(all.end() - 1, shared.begin(), shared.end());
  return all;
}

Subcommand subcommand_of(const Command& extra, Selection& given) {
  return {extra.name, extra.help, [&](Options& options) -> Action {
            options.words("NAME", given.request.names, 0, Options::any_number, "Default: all");
            given.declare_device(options);
            return [&](const Invocation&) {
              return extra.run(given.request.names, given.request.device);
            };
          }};
}

}  // namespace

}  // namespace parity::cli

int parity::run_command_line(int argc, const char* const* argv, const Catalogue& catalogue,
                             const std::vector<Command>& extra_commands) {
  using namespace cli;
  Selection given;
  std::vector<Subcommand> subcommands = subcommands_of(catalogue, given);
  for (const Command& extra : extra_commands) subcommands.push_back(subcommand_of(extra, given));
  if (argc > 0) allow_restart(argv);
  const Exit exit = run_subcommand(argc, argv, subcommands);
  // Runtimes cannot shut down cleanly on a lost GPU, and some would abort.
  if (gpu_is_lost()) std::_Exit(static_cast<int>(exit));
  return static_cast<int>(exit);
}
