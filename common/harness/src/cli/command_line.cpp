#include "parity/command_line.hpp"

#include <CLI/CLI.hpp>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/commands.hpp"
#include "parity/diff.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

std::pair<std::string, std::string> split_assignment(const char* option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) refuse(option, ' ', text, ": expected KEY=VALUE");
  return {text.substr(0, equals), text.substr(equals + 1)};
}

/// An option that is validated, and refused, in the same words as a scenario's parameter.
void add_number(CLI::App& command, const Parameter& rule,
                const std::function<void(const Parameters&, const std::string&)>& take) {
  const auto parse = [=](const std::string& text) {
    Parameters number({rule});
    number.set(rule.name, text);
    take(number, rule.name);
  };
  command.add_option_function<std::string>(rule.name, parse, rule.help)->type_name("NUMBER");
}

template <class Target>
void add_real(CLI::App& command, const char* option, double least, Target& target,
              const char* help) {
  add_number(
      command, Parameter::real(option, "1", least, 1e300, help),
      [&](const Parameters& number, const std::string& name) { target = number.real(name); });
}

template <class Target>
void add_whole(CLI::App& command, const char* option, Target& target, const char* help) {
  add_number(command, Parameter::integer(option, "0", 0, std::numeric_limits<Target>::max(), help),
             [&](const Parameters& number, const std::string& name) {
               target = static_cast<Target>(number.unsigned_integer(name));
             });
}

void add_repeatable(CLI::App& command, const char* option, std::vector<std::string>& values,
                    const char* type, const char* help) {
  command.add_option(option, values, help)->allow_extra_args(false)->type_name(type);
}

class CommandLine {
 public:
  CommandLine(const Catalogue& catalogue, const std::vector<Command>& extra_commands)
      : catalogue_(catalogue) {
    app_.require_subcommand(1);
    app_.footer(
        "--kokkos-* arguments go to Kokkos.\nExit codes: 0 agreed, 1 results differ, "
        "2 bad usage or input, 3 slower than the gate, 4 a back end is missing or failed.");
    add_list();
    add_check("check", "Compare results, over edge sizes or the given input", Purpose::check);
    add_check("compare", "Compare results, then speed", Purpose::compare);
    add_run();
    add_diff();
    add_report();
    add_record_digests();
    for (const Command& extra : extra_commands) {
      CLI::App& command =
          add(extra.name, extra.help, [&] { return extra.run(request_.names, request_.device); });
      command.add_option("NAME", request_.names, "Default: all");
      add_device(command);
    }
  }

  int run(int argc, const char* const* argv) {
    request_.program = argv[0];
    std::vector<std::string> words{shell_word(argv[0])};
    std::vector<const char*> ours{argv[0]};
    for (int i = 1; i < argc; ++i) {
      words.push_back(shell_word(argv[i]));
      if (std::string_view(argv[i]).rfind("--kokkos-", 0) == 0) {
        request_.kokkos_arguments.emplace_back(argv[i]);
      } else {
        ours.push_back(argv[i]);
      }
    }
    command_ = join(words, " ");
    try {
      app_.parse(static_cast<int>(ours.size()), ours.data());
    } catch (const CLI::Success& help) {
      return app_.exit(help);
    } catch (const CLI::ParseError& error) {
      const bool unknown = ours.size() > 1 && app_.get_subcommands().empty();
      refuse(unknown ? concat("unknown command '", ours[1], '\'') : error.what(), "; see --help");
    }
    read_assignments();
    return static_cast<int>(actions_.at(app_.get_subcommands().front())());
  }

 private:
  CLI::App& add(const std::string& name, const std::string& help, std::function<Exit()> action) {
    CLI::App* command = app_.add_subcommand(name, help);
    actions_[command] = std::move(action);
    return *command;
  }

  void add_device(CLI::App& command) {
    add_whole(command, "--device", request_.device, "The GPU to use (default 0)");
  }

  void add_formats(CLI::App& command) {
    for (const cli::Format& format : cli::formats()) {
      command.add_option(format.option, paths_[format.option], format.help)->type_name("FILE");
    }
  }

  void add_selection(CLI::App& command) {
    add_repeatable(command, "--variant", request_.variants, "NAME", "direct or tuned");
    add_repeatable(command, "--backend", request_.backends, "NAME", "cuda, kokkos or kokkos-host");
    add_repeatable(command, "--set", settings_, "KEY=VALUE", "Set a parameter");
    add_repeatable(command, "--input", request_.inputs, "PATH",
                   "A file in the scenario's format, or a folder of NAME.npy");
    command.add_option("--size", size_, "Default: full on a GPU with room for it, else small")
        ->check(CLI::IsMember({"small", "full"}));
    add_whole(command, "--seed", request_.seed, "Seed of generated inputs (default 1)");
    add_device(command);
    command.add_flag("--bare-buffers", request_.bare_buffers,
                     "No guards or poison, for compute-sanitizer");
    add_formats(command);
  }

  void add_list() {
    CLI::App& command = add("list", "Show scenarios, parameters, variants and back ends",
                            [&] { return cli::list(catalogue_, as_json_, request_.device); });
    command.add_flag("--json", as_json_, "Print JSON");
    add_device(command);
  }

  void add_check(const char* name, const char* help, Purpose purpose) {
    CLI::App& command = add(name, help, [this, purpose] {
      return cli::check_or_compare(catalogue_, request_, purpose, paths_, command_);
    });
    command.add_option("SCENARIO", request_.names, "Scenarios or cases (default: all)");
    add_selection(command);
    add_repeatable(command, "--sweep", sweeps_, "KEY=V1,V2", "Run once for each value");
    if (purpose == Purpose::check) return;
    add_real(command, "--max-ratio", 1e-3, request_.max_ratio,
             "Exit 3 if Kokkos / CUDA is above this, over its whole interval");
    add_real(command, "--max-seconds", 1e-3, request_.max_seconds,
             "Of timing for each row (default 1, and 0.25 on a host)");
    command.add_flag("--explain", request_.explain, "Profile both sides and name what differs");
  }

  void add_run() {
    CLI::App& command = add("run", "Run one back end and write its arrays",
                            [&] { return cli::run(catalogue_, request_, out_, paths_, command_); });
    command.add_option("SCENARIO", request_.names, "A scenario or case")->required()->expected(1);
    command.add_option("--out", out_, "For NAME.npy and inputs/NAME.npy")->type_name("DIR");
    add_selection(command);
  }

  void add_diff() {
    CLI::App& command = add("diff", "Compare two result files, .npy files or folders of them", [&] {
      const CLI::App& used = *app_.get_subcommand("diff");
      DiffOptions options{request_.max_ratio, std::nullopt};
      if (used.count("--ulps") + used.count("--absolute") + used.count("--relative") > 0) {
        options.tolerance = tolerance_;
      }
      return diff(files_[0], files_[1], options, std::cout);
    });
    command.add_option("FILE", files_, "The old, then the new")->required()->expected(2);
    add_real(command, "--max-ratio", 1e-3, request_.max_ratio,
             "Exit 3 if new / old is above this, over its whole interval");
    add_whole(command, "--ulps", tolerance_.ulps, "Tolerance for arrays");
    add_real(command, "--absolute", 0, tolerance_.absolute, "Tolerance for arrays");
    add_real(command, "--relative", 0, tolerance_.relative, "Tolerance for arrays");
  }

  void add_report() {
    CLI::App& command = add("report", "Show result files, or merge them into other formats",
                            [&] { return cli::report(files_, paths_); });
    command.add_option("RESULT", files_, "Files from --json")->required();
    add_formats(command);
  }

  void add_record_digests() {
    CLI::App& command = add("record-digests", "Record CUDA's digests, for machines with no GPU",
                            [&] { return cli::record_digests(catalogue_, request_, out_); });
    command.add_option("--out", out_, "The file to write")->required()->type_name("FILE");
    add_device(command);
  }

  void read_assignments() {
    for (const std::string& text : settings_) {
      const auto [name, value] = split_assignment("--set", text);
      request_.settings[name] = value;
    }
    for (const std::string& text : sweeps_) {
      const auto [name, values] = split_assignment("--sweep", text);
      request_.sweeps.emplace_back(name, CLI::detail::split(values, ','));
    }
    if (!size_.empty())
      request_.size = size_ == "full" ? Request::Size::full : Request::Size::small;
  }

  const Catalogue& catalogue_;
  CLI::App app_{"Tells whether moving CUDA code to Kokkos changes its answers or its speed."};
  std::map<const CLI::App*, std::function<Exit()>> actions_;

  Request request_;
  cli::OutputPaths paths_;
  std::vector<std::string> settings_;
  std::vector<std::string> sweeps_;
  std::vector<std::string> files_;
  std::string size_;
  std::string out_;
  std::string command_;
  Tolerance tolerance_;
  bool as_json_ = false;
};

int complain(const char* message, Exit exit) {
  std::cerr << "parity: " << message << '\n';
  return static_cast<int>(exit);
}

}  // namespace

int run_command_line(int argc, const char* const* argv, const Catalogue& catalogue,
                     const std::vector<Command>& extra_commands) {
  // Past a file size limit, a write should fail with a message instead of ending the program.
  std::signal(SIGXFSZ, SIG_IGN);
  int exit = 0;
  try {
    exit = CommandLine(catalogue, extra_commands).run(argc, argv);
    if (!std::cout.flush()) refuse("cannot write to standard output");
  } catch (const InputError& error) {
    exit = complain(error.what(), Exit::bad_input);
  } catch (const std::bad_alloc&) {
    exit = complain("out of host memory", Exit::bad_input);
  } catch (const std::exception& error) {
    exit = complain(error.what(), Exit::backend_failed);
  }
  // Runtimes cannot shut down cleanly on a lost GPU, and some would abort.
  if (gpu_is_lost()) std::_Exit(exit);
  return exit;
}

}  // namespace parity
