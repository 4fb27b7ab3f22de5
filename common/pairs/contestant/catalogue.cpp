#include "parity/catalogue.hpp"

#include <set>

#include "pairs/contestant/names.hpp"
#include "pairs/device/gpu.hpp"

namespace parity {
namespace {

class CudaBackend final : public Backend {
 public:
  std::string name() const override { return "cuda"; }
  Side side() const override { return Side::cuda; }
  bool on_gpu() const override { return true; }
  std::string space() const override { return "CUDA"; }
  std::string version() const override { return gpu().runtime_version(); }
  std::shared_ptr<std::byte> allocate(const std::string& /*label*/, std::size_t bytes) override {
    return gpu().allocate(bytes);
  }
};

}  // namespace

Catalogue::Catalogue() { add(std::make_shared<CudaBackend>()); }

Entry& Catalogue::add(Scenario scenario, std::vector<Variant> variants) {
  if (!scenario.define) refuse("the scenario '", scenario.name, "' has no define function");
  if (!Parameters(scenario.parameters).declares("team_size")) {
    scenario.parameters.push_back(
        Parameter::integer("team_size", "1", 1, 3, "threads in a team on a host").launch_shape());
  }
  for (const Variant& variant : variants) {
    std::set<std::string> taken{"cuda", "kokkos", "kokkos-host"};
    for (const Contestant& other : variant.others) {
      if (!other.name.empty() && taken.insert(other.name).second) continue;
      refuse(scenario.name, ": the contestant '", other.name, "' needs a name of its own");
    }
  }
  if (scenario.cases.empty()) scenario.cases.push_back({"default", {}, {}, {}});
  return entries_.emplace_back(Entry{std::move(scenario), std::move(variants)});
}

void Catalogue::add(std::shared_ptr<Backend> backend) { backends_.push_back(std::move(backend)); }

const Entry& Catalogue::entry(const std::string& name) const {
  for (const Entry& entry : entries_) {
    if (entry.scenario.name == name) return entry;
  }
  refuse("unknown scenario '", name, "'; the known ones are ",
         list_names(entries_, [](const Entry& entry) { return entry.scenario.name; }));
}

Backend& Catalogue::backend(const std::string& name) const {
  for (const auto& backend : backends_) {
    if (backend->name() == name) return *backend;
  }
  // In a host build, Kokkos's default space is its host space.
  for (const auto& backend : backends_) {
    if (name == "kokkos-host" && backend->name() == "kokkos" && !backend->on_gpu()) return *backend;
  }
  refuse("unknown back end '", name, "'; the known ones are ",
         list_names(backends_, [](const auto& backend) { return backend->name(); }));
}

}  // namespace parity
