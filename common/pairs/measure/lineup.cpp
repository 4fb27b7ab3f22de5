#include "pairs/measure/lineup.hpp"

#include <algorithm>
#include <set>

namespace parity {
namespace {

const Contestant* find_contestant(const Catalogue& catalogue, const std::string& name,
                                  std::set<std::string>& known) {
  for (const Entry& entry : catalogue.entries()) {
    for (const Variant& variant : entry.variants) {
      for (const Contestant& other : variant.others) {
        if (other.name == name) return &other;
        known.insert(other.name);
      }
    }
  }
  return nullptr;
}

/// Where a name runs, and what it is called in a row.
struct Place {
  std::string name;
  Backend* backend;
};

Place place_of(const Catalogue& catalogue, const std::string& name, int device) {
  std::set<std::string> known;
  const Contestant* contestant = find_contestant(catalogue, name, known);
  if (contestant == nullptr) {
    try {
      Backend& backend = catalogue.backend(name);
      return {backend.name(), &backend};
    } catch (const InputError& error) {
      refuse(error.what(), known.empty() ? "" : ", and the contestants ", join(known));
    }
  }
  Backend* found = nullptr;
  for (const auto& backend : catalogue.backends()) {
    if (backend->side() != contestant->side) continue;
    if (found == nullptr || why_unavailable(*found, device)) found = backend.get();
  }
  if (found == nullptr) throw BackendError(name + " has no back end in this program");
  return {name, found};
}

std::vector<Place> named_places(const Catalogue& catalogue, const Request& request) {
  std::vector<Place> places;
  places.reserve(request.backends.size());
  for (const std::string& name : request.backends) {
    places.push_back(place_of(catalogue, name, request.device));
  }
  return places;
}

bool names(const std::vector<Place>& places, const std::string& name) {
  return std::any_of(places.begin(), places.end(),
                     [&](const Place& place) { return place.name == name; });
}

}  // namespace

std::vector<Backend*> choose_backends(const Catalogue& catalogue, const Request& request,
                                      std::vector<std::string>& notes) {
  std::vector<Place> needed = named_places(catalogue, request);
  if (!request.baseline.empty()) {
    const Place baseline = place_of(catalogue, request.baseline, request.device);
    if (!needed.empty() && !names(needed, baseline.name)) {
      refuse("--baseline ", request.baseline, " is not among those that --backend names");
    }
    needed.push_back(baseline);
  }
  std::vector<Backend*> chosen;
  for (const auto& backend : catalogue.backends()) {
    const bool is_needed = std::any_of(needed.begin(), needed.end(), [&](const Place& place) {
      return place.backend == backend.get();
    });
    if (!request.backends.empty() && !is_needed) continue;
    if (const auto reason = why_unavailable(*backend, request.device)) {
      const std::string sentence = concat(backend->name(), " cannot run here: ", *reason);
      if (is_needed) throw BackendError(sentence);
      notes.push_back(sentence);
    } else {
      chosen.push_back(backend.get());
    }
  }
  if (chosen.empty()) throw BackendError(concat("no back end can run.\n", join(notes, "\n")));
  return chosen;
}

std::vector<Entrant> line_up(const Catalogue& catalogue, const Request& request,
                             const Variant& variant, const std::vector<Backend*>& backends) {
  const std::vector<Place> named = named_places(catalogue, request);
  std::vector<Entrant> entrants;
  std::set<Side> sides;
  for (Backend* backend : backends) {
    const Contestant own{backend->name(), backend->side(), variant.on(backend->side())};
    if (names(named, own.name) && !own.prepare) {
      throw BackendError(concat("the variant ", variant.name, " was not built for ", own.name));
    }
    const auto enter = [&](const Contestant& contestant) {
      if (!contestant.prepare || contestant.side != backend->side()) return;
      if (named.empty() || names(named, contestant.name)) entrants.push_back({contestant, backend});
    };
    enter(own);
    if (sides.insert(backend->side()).second) {
      std::for_each(variant.others.begin(), variant.others.end(), enter);
    }
  }
  if (request.baseline.empty()) return entrants;
  const std::string baseline = place_of(catalogue, request.baseline, request.device).name;
  const auto found = std::find_if(entrants.begin(), entrants.end(), [&](const Entrant& entrant) {
    return entrant.contestant.name == baseline;
  });
  if (found == entrants.end()) {
    throw BackendError(concat("the variant ", variant.name, " has no contestant ", baseline,
                              " to be its baseline"));
  }
  std::rotate(entrants.begin(), found, found + 1);
  return entrants;
}

}  // namespace parity
