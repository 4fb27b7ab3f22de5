#include "cli/options.hpp"

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "parity/system.hpp"

namespace parity::cli {
namespace {

/// Kokkos would abort, or say only "stoi".
void require_count_if_expected(const std::string& word) {
  const std::size_t equals = word.find('=');
  const std::string option = word.substr(0, equals);
  for (const char* counted : {"threads", "num-threads", "numa", "device", "device-id"}) {
    if (option != concat("--kokkos-", counted)) continue;
    if (equals == std::string::npos) refuse(option, " needs a number, as in ", option, "=2");
    Parameters({Parameter::integer(option, "0", 0, 1 << 20, "")})
        .set(option, word.substr(equals + 1));
  }
}

}  // namespace

void Options::flag(const char* option, bool& target, const char* help) {
  command_.add_flag(option, target, help);
}

void Options::text(const char* option, std::string& target, const char* type, const char* help,
                   bool required) {
  command_.add_option(option, target, help)->type_name(type)->required(required);
}

void Options::repeatable(const char* option, std::vector<std::string>& target, const char* type,
                         const char* help) {
  command_.add_option(option, target, help)->allow_extra_args(false)->type_name(type);
}

void Options::words(const char* name, std::vector<std::string>& target, int least, int most,
                    const char* help) {
  CLI::Option* option = command_.add_option(name, target, help)->required(least > 0);
  if (most != any_number) option->expected(least, most);
}

void Options::value(const Parameter& rule, const std::function<void(const Parameters&)>& take) {
  const auto parse = [=](const std::string& typed) {
    Parameters given({rule});
    given.set(rule.name, typed);
    take(given);
  };
  command_.add_option_function<std::string>(rule.name, parse, rule.help)
      ->type_name(rule.choices.empty() ? "NUMBER" : join(rule.choices, "|"));
}

void Options::tolerance(std::optional<Tolerance>& target) {
  const auto given = [&target]() -> Tolerance& { return target ? *target : target.emplace(); };
  value(Parameter::integer("--ulps", "0", 0, std::numeric_limits<std::uint64_t>::max(),
                           "Elements agree if they are within this many steps"),
        [=](const Parameters& number) { given().ulps = number.unsigned_integer("--ulps"); });
  value(Parameter::real("--absolute", "0", 0, 1e300, "Or within this distance"),
        [=](const Parameters& number) { given().absolute = number.real("--absolute"); });
  for (const auto& [option, help] :
       {std::pair("--relative", "Or within this share of the larger"),
        std::pair("--tolerance", "The same; for traces, of its array's largest")}) {
    value(Parameter::real(option, "0", 0, 1e300, help),
          [=, name = option](const Parameters& number) { given().relative = number.real(name); });
  }
}

void Options::strict(bool& target) {
  flag("--strict", target, "Exit 5 if nothing failed, but something asked for was not shown");
}

void Options::formats(OutputPaths& target) {
  for (const Format& format : cli::formats()) {
    text(format.option, target[format.option], "FILE", format.help);
  }
}

Exit dispatch(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands) {
  CLI::App app("Tells whether moving CUDA code to Kokkos changes its answers or its speed.");
  app.require_subcommand(1);
  app.footer(
      "--kokkos-* arguments go to Kokkos.\nExit codes: 0 agreed, 1 results differ, 2 bad usage or "
      "input, 3 slower than the gate,\n4 a back end or program is missing or failed, 5 cannot "
      "tell; with --strict, also if something else was not shown.");
  std::map<const CLI::App*, Action> actions;
  for (const Subcommand& subcommand : subcommands) {
    CLI::App* command = app.add_subcommand(subcommand.name, subcommand.help);
    Options options(*command);
    actions[command] = subcommand.declare(options);
  }

  Invocation invocation{argv[0], shell_word(argv[0]), {}};
  std::vector<const char*> ours{argv[0]};
  bool options_ended = false;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    invocation.command += ' ' + shell_word(word);
    options_ended = options_ended || word == "--";
    if (!options_ended && word.rfind("--kokkos-", 0) == 0) {
      require_count_if_expected(word);
      invocation.kokkos_arguments.push_back(word);
    } else {
      ours.push_back(argv[i]);
    }
  }
  try {
    app.parse(static_cast<int>(ours.size()), ours.data());
  } catch (const CLI::Success& help) {
    return static_cast<Exit>(app.exit(help));
  } catch (const CLI::ParseError& error) {
    const bool unknown = ours.size() > 1 && app.get_subcommands().empty();
    refuse(unknown ? concat("unknown command '", ours[1], '\'') : error.what(), "; see --help");
  }
  return actions.at(app.get_subcommands().front())(invocation);
}

}  // namespace parity::cli
