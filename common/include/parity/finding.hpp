#pragma once

#include <map>
#include <string>

namespace parity {

enum class Effect {
  note,   ///< worth knowing
  doubt,  ///< something that was asked for was not shown: exit 5 under --strict
  fault,  ///< why the row did not pass
  cause,  ///< from --explain
};
std::string name_of(Effect effect);

/// Something that was found, as data. Only a format puts it into words.
struct Finding {
  /// Such as "shared gpu". docs/results-format.md lists the kinds, with their names and figures.
  std::string kind;
  Effect effect = Effect::note;
  // NOLINTBEGIN(readability-redundant-member-init): lets callers leave these out.
  std::map<std::string, std::string> names = {};
  std::map<std::string, double> figures = {};
  // NOLINTEND(readability-redundant-member-init)
};

}  // namespace parity
