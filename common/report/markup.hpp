// Fills Mustache templates, which escape every value for XML, HTML and SVG.
#pragma once

#include <initializer_list>
#include <string>

namespace parity::report {

struct Slot {
  Slot(const char* key, std::string value);
  /// A coordinate, to a tenth of a pixel.
  Slot(const char* key, double value);

  const char* name;
  std::string text;
};

/// `{{name}}` takes text, and `{{{name}}}` takes markup that an earlier call made. An empty slot
/// is false, so `{{#name}}...{{/name}}` leaves it out.
std::string fill(const char* pattern, std::initializer_list<Slot> slots);

}  // namespace parity::report
