#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "parity/backend.hpp"
#include "parity/scenario.hpp"
#include "parity/workspace.hpp"

namespace parity {

/// A further entry in a variant's rows. It runs on the first back end of its side.
struct Contestant {
  std::string name;
  Side side = Side::kokkos;
  Prepare prepare;
};

/// One way to solve a scenario. `cuda` and `kokkos` run on each back end of their side, and take
/// that back end's name. A side that was not built is left empty.
struct Variant {
  std::string name;
  Prepare cuda;
  Prepare kokkos;
  // NOLINTNEXTLINE(readability-redundant-member-init): lets callers leave it out.
  std::vector<Contestant> others = {};

  const Prepare& on(Side side) const { return side == Side::cuda ? cuda : kokkos; }
};

struct Entry {
  Scenario scenario;
  std::vector<Variant> variants;
  /// False keeps it out of commands that name no scenario.
  bool by_default = true;
};

/// All that the command line, the tests and the reports know about scenarios and back ends.
class Catalogue {
 public:
  /// Starts with the native CUDA back end.
  Catalogue();

  /// Also gives the scenario the parameter `team_size`, and a case if it has none.
  Entry& add(Scenario scenario, std::vector<Variant> variants);
  void add(std::shared_ptr<Backend> backend);

  const std::deque<Entry>& entries() const { return entries_; }
  const std::vector<std::shared_ptr<Backend>>& backends() const { return backends_; }
  /// Both throw InputError, listing the known names.
  const Entry& entry(const std::string& name) const;
  Backend& backend(const std::string& name) const;

  /// The text of a file from `parity record-digests`.
  std::string recorded_digests;
  /// The commit that the kernels were built from.
  std::string commit = "unknown";
  /// Whether the kernels were built with contraction and fast maths, and so cannot be identical.
  bool fast_math = false;
  /// The release of Kokkos that the kernels were tuned for, such as "4.7". Times on another say so.
  std::string tuned_for_kokkos;

 private:
  std::deque<Entry> entries_;
  std::vector<std::shared_ptr<Backend>> backends_;
};

}  // namespace parity
