#include "report/markup.hpp"

#include <kainjow/mustache.hpp>
#include <stdexcept>

#include "report/text/words.hpp"

namespace parity::report {

Slot::Slot(const char* key, std::string value) : name(key), text(std::move(value)) {}
Slot::Slot(const char* key, double value) : name(key), text(fixed(value, 1)) {}

std::string fill(const char* pattern, std::initializer_list<Slot> slots) {
  kainjow::mustache::mustache parsed(pattern);
  if (!parsed.is_valid()) throw std::logic_error("report template: " + parsed.error_message());
  kainjow::mustache::data values;
  for (const Slot& slot : slots) {
    if (!slot.text.empty()) values.set(slot.name, slot.text);
  }
  return parsed.render(values);
}

}  // namespace parity::report
