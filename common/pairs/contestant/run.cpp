#include "core/system/activity.hpp"
#include "pairs/device/gpu.hpp"
#include "parity/engine.hpp"

namespace parity {
namespace {

Contestant own_side(const Variant& variant, const Backend& backend) {
  if (!variant.on(backend.side())) {
    throw BackendError(concat("the variant ", variant.name, " was not built for ", backend.name()));
  }
  return {backend.name(), backend.side(), variant.on(backend.side())};
}

Launch prepare(Workspace& workspace, const Contestant& contestant) {
  announce({"preparing", contestant.name});
  const Backend& backend = workspace.backend();
  const Parameters& parameters = workspace.parameters();
  if (backend.threads() > 0 && parameters.declares("team_size") &&
      parameters.integer("team_size") > backend.threads()) {
    throw BackendError(concat("team_size=", parameters.text("team_size"),
                              " needs more threads than ", backend.space(), "'s ",
                              backend.threads()));
  }
  return contestant.prepare(workspace);
}

}  // namespace

std::optional<std::string> why_unavailable(const Backend& backend, int device) {
  auto reason = backend.needs_gpu() ? gpu().why_unavailable(device) : std::nullopt;
  if (reason && backend.side() == Side::kokkos) {
    return concat("a Kokkos built with CUDA needs a GPU to start, so use a host build (", *reason,
                  ')');
  }
  return reason;
}

void start(Backend& backend, StartOptions options) {
  if (const auto reason = why_unavailable(backend, options.device)) {
    throw BackendError(concat("the back end ", backend.name(), " cannot run: ", *reason));
  }
  if (backend.needs_gpu()) {
    gpu().open(options.device);
    options.stream = gpu().stream();
  }
  backend.start(options);
  if (backend.needs_gpu()) gpu().restore_settings();
}

Run::Run(const Problem& problem, const Variant& variant, Backend& backend, bool bare)
    : Run(problem, own_side(variant, backend), backend, bare) {}

Run::Run(const Problem& problem, const Contestant& contestant, Backend& backend, bool bare)
    : name_(contestant.name),
      workspace_(problem, backend, bare),
      launch_(prepare(workspace_, contestant)) {
  // A user's own preparation may have made execution space instances.
  if (backend.on_gpu()) gpu().restore_settings();
}

void Run::reset(int round) {
  announce({"running", name_});
  workspace_.reset(round);
}

void Run::launch() {
  launch_();
  if (backend().on_gpu()) gpu().check_last_launch();
}

Arrays Run::execute(int round) {
  reset(round);
  launch();
  return download();
}

}  // namespace parity
