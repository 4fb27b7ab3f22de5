// Checking and timing as function calls, for tests and for programs with their own main.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parity/catalogue.hpp"
#include "parity/result.hpp"

namespace parity {

/// Generates a problem or, given `inputs`, reads it. With no seed, it takes the one saved with the
/// inputs, or else 1. Throws InputError.
Problem make_problem(const Scenario& scenario, const Settings& settings = {},
                     std::optional<std::uint64_t> seed = std::nullopt,
                     const std::vector<std::string>& inputs = {});
/// The same from arrays in memory.
Problem make_problem_from(const Scenario& scenario, Arrays inputs, const Settings& settings = {});

/// Why a back end cannot run on this machine, or nothing if it can.
std::optional<std::string> why_unavailable(const Backend& backend, int device = 0);

/// Starts a back end, and the GPU if it needs one. Throws BackendError if it is unavailable.
void start(Backend& backend, StartOptions options = {});

/// One contestant on one back end, holding one problem. Building it allocates and uploads.
class Run {
 public:
  Run(const Problem& problem, const Variant& variant, Backend& backend, bool bare = false);
  Run(const Problem& problem, const Contestant& contestant, Backend& backend, bool bare = false);

  void reset(int round = 0);
  /// Enqueues the work, and throws BackendError if that fails.
  void launch();
  Arrays download() { return workspace_.download(); }
  /// Reset, launch and download.
  Arrays execute(int round = 0);

  Workspace& workspace() { return workspace_; }
  Backend& backend() const { return workspace_.backend(); }
  /// The contestant's.
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  Workspace workspace_;
  Launch launch_;
};

/// What `check` or `compare` is asked to do: the command line's options, as data.
struct Request {
  enum class Size { automatic, small, full };

  std::vector<std::string> names;     ///< scenarios or cases; none means all
  std::vector<std::string> variants;  ///< none means all
  std::vector<std::string> backends;  ///< or contestants; none means all that are available
  Settings settings;
  std::vector<std::pair<std::string, std::vector<std::string>>> sweeps;
  std::vector<std::string> inputs;
  Size size = Size::automatic;
  std::optional<std::uint64_t> seed;  ///< none means the one saved with the inputs, or else 1
  int device = 0;
  std::vector<std::string> kokkos_arguments;

  /// The contestant that the others are compared with. None means `cuda`, or else the first.
  std::string baseline;
  /// For every floating-point output, in place of what it declares.
  std::optional<Tolerance> tolerance;
  bool bare_buffers = false;
  bool explain = false;
  /// Also times rows whose results differ, and marks them.
  bool time_anyway = false;
  std::optional<double> max_ratio;
  double max_seconds = 0;  ///< of timing, for each row; 0 means 1 on a GPU and 0.25 on a host
  std::string program = "parity";  ///< for replay commands

  /// Called before each row, with the rows so far, the row about to run, and the rows in all.
  std::function<void(const Record&, const Result&, std::size_t)> on_progress;
  /// Called with each row as it is finished.
  std::function<void(const Result&)> on_row;
};

/// Both throw InputError for a bad request, and BackendError if a named back end cannot start.
/// A back end that fails later gives a row with the verdict `failed`.
Record check(const Catalogue& catalogue, const Request& request = {});
Record compare(const Catalogue& catalogue, const Request& request = {});

}  // namespace parity
