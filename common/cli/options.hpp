// How a subcommand declares its arguments. Only options.cpp sees CLI11, which is slow to compile.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parity/problem.hpp"

namespace CLI {
class App;
}

namespace parity::cli {

/// Paths by option. An empty path was not asked for, and "-" is standard output.
using OutputPaths = std::map<std::string, std::string>;

/// Each target must live as long as the subcommand's action.
class Options {
 public:
  static constexpr int any_number = -1;

  explicit Options(CLI::App& command) : command_(command) {}

  void flag(const char* option, bool& target, const char* help);
  void text(const char* option, std::string& target, const char* type, const char* help,
            bool required = false);
  void repeatable(const char* option, std::vector<std::string>& target, const char* type,
                  const char* help);
  /// The words that are no options. Everything after "--" is one.
  void words(const char* name, std::vector<std::string>& target, int least, int most,
             const char* help);
  /// An option that is validated, and refused, in the same words as a scenario's parameter.
  void value(const Parameter& rule, const std::function<void(const Parameters&)>& take);

  template <class Target>
  void real(const char* option, double least, Target& target, const char* help) {
    value(Parameter::real(option, "1", least, 1e300, help),
          [&target, option](const Parameters& given) { target = given.real(option); });
  }
  template <class Target>
  void whole(const char* option, Target& target, const char* help) {
    value(Parameter::integer(option, "0", 0, std::numeric_limits<Target>::max(), help),
          [&target, option](const Parameters& given) {
            target = static_cast<Target>(given.unsigned_integer(option));
          });
  }

  /// --ulps, --absolute, and --relative or its other name, --tolerance.
  void tolerance(std::optional<Tolerance>& target);
  void strict(bool& target);
  void formats(OutputPaths& target);

 private:
  CLI::App& command_;
};

struct Invocation {
  std::string program;
  std::string command;  ///< the whole command line, quoted for a POSIX shell
  std::vector<std::string> kokkos_arguments;
};

using Action = std::function<Exit(const Invocation&)>;

struct Subcommand {
  std::string name;
  std::string help;
  /// Declares the arguments, and returns what runs once they are read.
  std::function<Action(Options&)> declare;
};

/// Reads the command line and runs the subcommand that it names. Throws InputError for bad usage.
Exit dispatch(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands);

}  // namespace parity::cli
