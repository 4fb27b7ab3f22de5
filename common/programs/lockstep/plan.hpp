// What lockstep knows of two programs before it starts. It says which arrays and kernels belong
// together, and nothing of when they run, which changes once B is given A's values.
#pragma once

#include "programs/lineup/kernel_groups.hpp"
#include "programs/lockstep/link.hpp"
#include "programs/verdict/rules.hpp"

namespace parity::programs {

/// For one process. Lockstep adds what it learns.
class Plan {
 public:
  struct Array {
    std::string name;
    std::string label;
    std::uint64_t bytes = 0;
    Element element = Element::f64;
    std::optional<trace::Form> form;
    double peak = 0;  ///< its typical element, when that was largest
    bool is_ignored = false;
    std::set<Index> partners;
  };
  struct Kernel {
    std::string name;
    trace::Action action = trace::Action::host_code;
    double launches = 0;
    std::set<Index> partners;
    /// For B's, the arrays that it leaves half done, for a later launch to finish.
    std::set<Index> unfinished;
    /// For A's, whether B does its work later, and no harm comes of that.
    bool is_put_off = false;

    /// For B's, whether it is launched several times for one launch of A's.
    bool is_in_pieces = false;
    bool is_kokkos_own = false;
    bool reduces = false;
    std::vector<Index> inputs;  ///< that it can reach or, on a host, was seen to read

    bool is_launch() const { return action <= trace::Action::host_kernel; }
  };

  Plan() = default;
  Plan(const Lineup& lineup, const KernelGroups& groups, const Rules& rules);

  /// These add one that the plan does not have.
  Index array_for(int side, Index allocation, const LiveArray& live);
  Index kernel_for(int side, const trace::TracedKernel& live);

  void pair_arrays(const Both<Index>& pair);
  /// Two kernels that only lockstep has found to be partners.
  void add_late_pair(const Both<Index>& pair);
  void pair_kernels(const Both<Index>& pair);
  /// Takes what a run that began with this plan learnt about when B does its work. The pairs that
  /// it found are left, since they may be mirror images that only a mistake made look alike.
  void learn_from(const Plan& used);

  Both<std::vector<Array>> arrays;
  Both<std::vector<Kernel>> kernels;
  /// The elements of the largest array, and so the most terms that a sum is likely to have.
  double terms = 1;
  /// Whether most arrays are floats on one side and doubles on the other.
  bool mixes_precisions = false;
  /// A's kernels and arrays whose writes B was found to lack only after its host could have read
  /// them.
  std::set<Both<Index>> due_early;
  Both<bool> on_gpu{};
  double steps = 0;  ///< of the longer run

 private:
  using KernelKey = std::tuple<trace::Action, std::string, std::string>;

  void add_side(const Side& side, int number, const Rules& rules);
  void count_launches(const Lineup& lineup, int side);
  void add_groups(const Lineup& lineup, const KernelGroups& groups);
  bool are_one_source() const;
  void find_unfinished(const Lineup& lineup);

  Both<std::vector<Index>> by_allocation_;
  Both<std::map<std::pair<std::string, std::uint64_t>, Index>> by_role_;
  Both<std::map<KernelKey, Index>> by_key_;
};

/// By rank, and then in the order in which its processes run.
using Plans = std::vector<std::vector<Plan>>;

}  // namespace parity::programs
