#include <iomanip>
#include <iostream>

#include <nlohmann/json.hpp>

#include "cli/pairs/commands.hpp"
#include "pairs/contestant/names.hpp"

namespace parity::cli {
namespace {

using Json = nlohmann::ordered_json;

Json scenario_as_json(const Entry& entry) {
  const Scenario& scenario = entry.scenario;
  Json json = {{"name", scenario.name}, {"summary", scenario.summary}};
  for (const Variant& variant : entry.variants) json["variants"].push_back(variant.name);
  for (const Case& each : scenario.cases) json["cases"].push_back(scenario.name + '/' + each.name);
  for (const Parameter& parameter : scenario.parameters) {
    Json item = {
        {"name", parameter.name}, {"default", parameter.default_value}, {"help", parameter.help}};
    if (!parameter.choices.empty()) item["choices"] = parameter.choices;
    json["parameters"].push_back(item);
  }
  return json;
}

void print_json(const Catalogue& catalogue, int device) {
  Json json;
  for (const Entry& entry : catalogue.entries())
    json["scenarios"].push_back(scenario_as_json(entry));
  for (const auto& backend : catalogue.backends()) {
    const auto reason = why_unavailable(*backend, device);
    Json item = {{"name", backend->name()},
                 {"space", backend->space()},
                 {"version", backend->version()},
                 {"available", !reason}};
    if (reason) item["reason"] = *reason;
    json["backends"].push_back(item);
  }
  std::cout << json.dump(2) << '\n';
}

void print_text(const Catalogue& catalogue, int device) {
  const auto name_of_item = [](const auto& item) { return item.name; };
  for (const Entry& entry : catalogue.entries()) {
    const Scenario& scenario = entry.scenario;
    std::cout << scenario.name << ": " << scenario.summary
              << "\n  cases: " << list_names(scenario.cases, name_of_item)
              << "\n  variants: " << list_names(entry.variants, name_of_item) << '\n';
    for (const Parameter& parameter : scenario.parameters) {
      std::cout << "  " << std::left << std::setw(24)
                << parameter.name + '=' + parameter.default_value << ' ' << parameter.help;
      if (!parameter.choices.empty()) std::cout << " (" << join(parameter.choices, "|") << ')';
      std::cout << '\n';
    }
    std::cout << '\n';
  }
  std::cout << "back ends:\n";
  for (const auto& backend : catalogue.backends()) {
    const auto reason = why_unavailable(*backend, device);
    std::cout << "  " << std::left << std::setw(12) << backend->name() << ' '
              << (reason ? "unavailable: " + *reason
                         : concat(backend->space(), ", version ", backend->version()))
              << '\n';
  }
}

}  // namespace

Exit list(const Catalogue& catalogue, bool as_json, int device) {
  (as_json ? print_json : print_text)(catalogue, device);
  return Exit::agreed;
}

}  // namespace parity::cli
