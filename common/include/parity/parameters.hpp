#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "parity/array.hpp"
#include "parity/error.hpp"

namespace parity {

/// Parameter values as a user types them, by name.
using Settings = std::map<std::string, std::string>;

/// Declares one parameter. A number whose default is "auto" has no value until a user or the
/// scenario gives it one.
struct Parameter {
  enum class Kind { integer, real, reals, choice, flag, text };

  static Parameter integer(std::string name, std::string default_value, std::uint64_t least,
                           std::uint64_t most, std::string help);
  static Parameter real(std::string name, std::string default_value, double least, double most,
                        std::string help);
  /// A comma-separated list of exactly `count` finite numbers.
  static Parameter reals(std::string name, std::string default_value, int count, std::string help);
  /// The first choice is the default.
  static Parameter choice(std::string name, std::vector<std::string> choices, std::string help);
  static Parameter flag(std::string name, bool default_value, std::string help);
  static Parameter text(std::string name, std::string default_value, std::string help);
  /// `precision=f32|f64`. A folder of .npy inputs sets it.
  static Parameter precision();

  /// Marks a launch shape: it may change the time but never the result.
  Parameter launch_shape() const;
  /// Marks an option that only says how to read a file, and so is no part of a problem's identity.
  Parameter reading() const;

  std::string name;
  Kind kind = Kind::text;
  std::string default_value;
  std::string help;
  long double least = 0;
  long double most = 0;
  std::vector<std::string> choices;
  bool shapes_launch = false;
  bool only_reads = false;
};

/// Validated values for a list of declared parameters.
class Parameters {
 public:
  Parameters() = default;
  explicit Parameters(std::vector<Parameter> declared);

  /// The user's choice. Throws InputError for an unknown name or an impossible value.
  void set(const std::string& name, const std::string& value);
  /// A value that stands unless the user chose one.
  void suggest(const std::string& name, const std::string& value);
  /// A value that the input dictates. Throws InputError if the user chose another.
  void dictate(const std::string& name, const std::string& value);
  void dictate(const std::string& name, std::int64_t value) { dictate(name, concat(value)); }

  bool declares(const std::string& name) const;
  bool chosen_by_user(const std::string& name) const { return chosen_.count(name) != 0; }
  bool is_auto(const std::string& name) const { return text(name) == "auto"; }

  const std::string& text(const std::string& name) const;
  std::int64_t integer(const std::string& name) const;
  std::uint64_t unsigned_integer(const std::string& name) const;
  double real(const std::string& name) const;
  std::vector<double> reals(const std::string& name) const;
  bool flag(const std::string& name) const { return text(name) == "true"; }
  /// The float type that `precision` names.
  Type precision() const { return text("precision") == "f64" ? Type::f64 : Type::f32; }

  const std::vector<Parameter>& declared() const { return declared_; }
  const Settings& values() const { return values_; }
  /// `value` in the one spelling that `values` would hold.
  std::string canonical(const std::string& name, const std::string& value) const;

 private:
  const Parameter& declaration(const std::string& name) const;

  std::vector<Parameter> declared_;
  Settings values_;
  std::set<std::string> chosen_;
};

}  // namespace parity
