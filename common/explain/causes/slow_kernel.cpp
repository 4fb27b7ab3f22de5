// Each rule needs a difference between the two kernels, and says how long that could take on this
// card. So a difference that is real but cheap is not blamed for a large gap.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "explain/causes/slow.hpp"

namespace parity::causes {
namespace {

constexpr double warp_size = 32;

// The most that one more of each costs, in cycles of one multiprocessor.
constexpr double sector_cycles = 2.5;  // 32 bytes from device memory
constexpr double local_access_cycles = 16;
constexpr double narrow_access_cycles = 6;
constexpr double wavefront_cycles = 1.2;
constexpr double atomic_cycles = 4;
constexpr double instruction_cycles = 0.6;  // 4 are issued in a cycle, but only 2 on integers
constexpr double issue_cycles = 0.25;

// Instructions in one division: with its reciprocal, for each product without, and on 64 bits.
constexpr double division_length = 22;
constexpr double hoisted_division_length = 8;
constexpr double wide_division_length = 80;

/// The most that league, scratch and nested ranges add to a thread. Each range divides once.
constexpr double set_up_instructions = 200;
constexpr double set_up_divisions = 4;
/// The most that MDRangePolicy adds to an index for each dimension: a loop over tiles, and bounds.
constexpr double dimension_instructions = 40;

// A multiprocessor gives shared memory one of these sizes, in KiB, and its cache has the rest.
constexpr double carve_outs[] = {0, 8, 16, 32, 64, 100, 132, 164, 196, 228};
constexpr double least_cache_kib = 28;
constexpr double kib_reserved_for_block = 1;

double quotient(double a, double b) { return b > 0 ? a / b : 0; }

class KernelRules {
 public:
  KernelRules(const Work& slow, const Work& fast, const DeviceLimits& device)
      : slow_(slow), fast_(fast), device_(device), counted_(slow.counted && fast.counted) {}

  std::vector<Suspect> apply() {
    if (counted_) idle_threads();
    few_threads();
    const bool waits_for_blocks = block_starts_ms() >= 0.75 * slow_.ms;
    if (waits_for_blocks) small_blocks();
    if (counted_) {
      atomics();
      system_loads();
      uncoalesced();
      local_memory();
      bank_conflicts();
      narrower(FindingKind::narrow_accesses, {"load", "store"}, 0.6, narrow_access_cycles);
      narrower(FindingKind::narrow_scratch, {"shared"}, 0.75, wavefront_cycles);
    }
    if (!waits_for_blocks && slow_.block_threads() <= 2 * warp_size) small_blocks();
    if (counted_ && !exact_maths()) more_instructions();
    occupancy();
    if (counted_) crowded_cache();
    return suspects_;
  }

 private:
  Finding& suspect(FindingKind kind, double ms, double value, double against) {
    Finding finding{kind, Effect::cause, {}, {{"value", value}, {"against", against}}};
    return suspects_.emplace_back(Suspect{finding, ms}).finding;
  }
  double cycles_ms(double cycles) const {
    return cycles / device_.multiprocessors / device_.clock_khz;
  }
  double extra(std::initializer_list<const char*> classes) const {
    return slow_.warps(classes) - fast_.warps(classes);
  }
  bool waits_for_memory() const { return slow_.stalls({"global", "shared"}) >= 0.4; }
  /// The share of the chances to issue an instruction that are taken.
  double busy(const Work& work) const { return cycles_ms(issue_cycles * work.warps()) / work.ms; }
  /// Hopper starts about one block in a cycle, on the whole card.
  double block_starts_ms() const { return slow_.blocks / device_.clock_khz; }
  bool is_flat_loop() const {
    return slow_.dispatch.policy == "range" || slow_.dispatch.policy == "mdrange";
  }

  void few_threads() {
    const double room = 1.0 * device_.multiprocessors * device_.threads;
    const double resident = std::min(fast_.threads(), room * fast_.longest.occupancy);
    // A kernel of a few microseconds is over before more threads could start.
    if (3 * slow_.threads() > resident || slow_.ms < 1.5 * fast_.ms) return;
    const FindingKind kind = !is_flat_loop()          ? FindingKind::few_blocks
                             : slow_.dispatch.reduces ? FindingKind::reduction_blocks
                                                      : FindingKind::nested_parallelism;
    suspect(kind, slow_.ms * (1 - slow_.threads() / resident), slow_.threads(), fast_.threads())
        .figures["room"] = room;
  }

  static double working_share(const Work& work) {
    return std::min(work.total.working_threads / work.total.threads,
                    work.total.active_lanes / warp_size);
  }

  void idle_threads() {
    const double slow = working_share(slow_);
    const double fast = working_share(fast_);
    if (slow_.total.sectors == 0 || slow >= 0.6 * fast || slow_.dispatch.policy == "range") return;
    const bool tiled = slow_.dispatch.policy == "mdrange";
    if (tiled && !slow_.dispatch.reduces) return;
    Finding& finding = suspect(tiled ? FindingKind::reduction_tile : FindingKind::idle_threads,
                               slow_.ms * (1 - slow / fast), slow, fast);
    finding.figures["working"] = std::round(slow * slow_.block_threads());
  }

  void small_blocks() {
    if (slow_.blocks < 1.5 * fast_.blocks || slow_.block_threads() > fast_.block_threads()) return;
    const double most_resident = slow_.block_threads() * device_.blocks / device_.threads;
    const double saved =
        std::max(1.25 * block_starts_ms() * (1 - fast_.blocks / slow_.blocks),
                 slow_.ms * (1 - quotient(most_resident, fast_.longest.occupancy)) *
                     (fast_.longest.occupancy > 0 ? 1 : 0));
    suspect(slow_.dispatch.policy == "mdrange" ? FindingKind::tile : FindingKind::small_blocks,
            saved, slow_.block_threads(), fast_.block_threads())
        .figures["starting"] = std::min(1.0, block_starts_ms() / slow_.ms);
  }

  void atomics() {
    const double threads = slow_.blocks * slow_.block_threads();
    const auto many = [&](const char* kind) {
      return slow_.lanes({kind}) >= 4 * fast_.lanes({kind}) && 4 * slow_.lanes({kind}) >= threads;
    };
    if (many("compare and swap")) {
      // Each try waits for the one before, so no rate bounds their cost.
      suspect(FindingKind::compare_and_swap, waits_for_memory() ? slow_.ms : 0,
              slow_.lanes({"compare and swap"}), fast_.lanes({"compare and swap"}));
    } else if (many("atomic")) {
      suspect(FindingKind::more_atomics, cycles_ms(atomic_cycles * slow_.lanes({"atomic"})),
              slow_.lanes({"atomic"}), fast_.lanes({"atomic"}));
    }
  }

  void system_loads() {
    const double loads = slow_.warps({"system load"});
    if (loads <= 2 * fast_.warps({"system load"}) || 4 * loads < slow_.warps({"load"})) return;
    suspect(FindingKind::system_loads, slow_.ms * slow_.stalls({"global"}), loads,
            fast_.warps({"system load"}));
  }

  void uncoalesced() {
    const double slow = quotient(slow_.total.sectors, slow_.total.ideal_sectors);
    const double fast = std::max(1.0, quotient(fast_.total.sectors, fast_.total.ideal_sectors));
    if (slow < 1.6 * fast || !waits_for_memory()) return;
    const double ms = cycles_ms(sector_cycles * (slow - fast) * slow_.total.ideal_sectors);
    // A thread that walks a row alone, where the other side gives the row to a warp or more.
    if (is_flat_loop() && !slow_.dispatch.reduces &&
        fast_.threads() >= warp_size * slow_.threads()) {
      suspect(FindingKind::nested_parallelism, ms, slow_.threads(), fast_.threads());
      return;
    }
    const auto per_request = [](const Work& work) {
      return quotient(work.total.sectors, work.warps({"load", "store", "atomic", "system load"}));
    };
    suspect(is_crosswise(slow) ? FindingKind::crosswise : FindingKind::uncoalesced, ms,
            per_request(slow_), per_request(fast_))
        .figures["waste"] = slow;
  }

  /// Whether some accesses do coalesce, which another layout would spoil, and the other side turns
  /// its data in shared memory.
  bool is_crosswise(double waste) const {
    constexpr double sector_bytes = 32;
    const double waste_if_all = quotient(sector_bytes, access_bytes(slow_, {"load", "store"}));
    return waste < 0.75 * waste_if_all && slow_.warps({"shared"}) == 0 &&
           fast_.warps({"shared"}) > 0 && fast_.warps({"barrier"}) > 0;
  }

  void local_memory() {
    if (slow_.warps({"local"}) <= 2 * fast_.warps({"local"})) return;
    suspect(extra({"local indexed"}) > 0 ? FindingKind::private_array : FindingKind::spills,
            cycles_ms(local_access_cycles * extra({"local"})), slow_.warps({"local"}),
            fast_.warps({"local"}))
        .figures["registers"] = slow_.longest.registers;
  }

  void bank_conflicts() {
    const double slow = quotient(slow_.total.wavefronts, slow_.total.ideal_wavefronts);
    const double fast =
        std::max(1.0, quotient(fast_.total.wavefronts, fast_.total.ideal_wavefronts));
    if (slow < 1.5 * fast) return;
    suspect(FindingKind::bank_conflicts,
            cycles_ms(wavefront_cycles * (slow - fast) * slow_.total.ideal_wavefronts), slow, fast);
  }

  static double access_bytes(const Work& work, std::initializer_list<const char*> kinds) {
    double bytes = 0;
    for (const auto& [name, count] : work.total.by_warps) {
      for (const std::string kind : kinds) {
        if (name.rfind(kind, 0) == 0) bytes += std::strtod(&name[kind.size()], nullptr) * count;
      }
    }
    return quotient(bytes, work.warps(kinds));
  }

  void narrower(FindingKind cause, std::initializer_list<const char*> kinds, double most_width,
                double each_cycles) {
    const double slow = access_bytes(slow_, kinds);
    const double fast = access_bytes(fast_, kinds);
    if (slow > most_width * fast || extra(kinds) <= 0) return;
    suspect(cause, cycles_ms(each_cycles * extra(kinds)), slow, fast);
  }

  double extra_dividing() const {
    const double whole =
        division_length * extra({"division 32"}) + wide_division_length * extra({"division 64"});
    if (extra({"division"}) <= 0) return 0;
    return std::max(whole, hoisted_division_length * extra({"integer high product"}));
  }

  /// The class that grew most, and its share of the growth.
  std::pair<std::string, double> fastest_growing() const {
    std::pair<std::string, double> most;
    for (const auto& entry : slow_.total.by_warps) {
      const double share = extra({entry.first.c_str()}) / extra({""});
      if (share > most.second) most = {entry.first, share};
    }
    return most;
  }

  /// The suspect that already accounts for extra instructions of this class, or null.
  Suspect* narrow_accesses_of(const std::string& name) {
    const auto is = [&](const char* kind) { return name.rfind(kind, 0) == 0; };
    for (Suspect& each : suspects_) {
      if (each.finding.kind == FindingKind::narrow_scratch && is("shared")) return &each;
      if (each.finding.kind == FindingKind::narrow_accesses && (is("load") || is("store")))
        return &each;
    }
    return nullptr;
  }

  /// A fixed cost of Kokkos's, and how many times warps pay it.
  struct SetUp {
    FindingKind kind;
    const char* figure;
    double times;
  };

  static double launched_warps(const Work& work) {
    return work.blocks * work.block_threads() / warp_size;
  }

  /// The policy's own set-up, if that can account for `more` instructions.
  std::optional<SetUp> set_up_within(double more) const {
    const Dispatch& dispatch = slow_.dispatch;
    const double divisions = extra({"division"});
    const double warps = launched_warps(slow_);
    if (dispatch.policy == "mdrange" && !dispatch.reduces && divisions <= 0) {
      // A grid too large to launch is cut short, and each block then takes several tiles.
      const double indices = std::max(warps, launched_warps(fast_));
      if (more > dimension_instructions * dispatch.rank * indices) return std::nullopt;
      return SetUp{FindingKind::mdrange_overhead, "each_index", indices};
    }
    if (dispatch.policy != "team") return std::nullopt;
    // Kokkos ends each vector range with a wait, and divides to find the mask of its lanes.
    const double ranges = extra({"warp sync"});
    if (more <= set_up_instructions * ranges && divisions >= ranges) {
      return SetUp{FindingKind::vector_ranges, "each_range", ranges};
    }
    if (more > set_up_instructions * warps || divisions > set_up_divisions * warps) {
      return std::nullopt;
    }
    return SetUp{FindingKind::thin_teams, "each_thread", warps};
  }

  /// An exact root or quotient is a chain, which costs time however few warps there are to issue.
  bool exact_maths() {
    const auto approximate = [](const Work& work) {
      return work.warps({"approximation", "f32 flushing"});
    };
    const double more = extra({""});
    if (approximate(slow_) > 0 || approximate(fast_) == 0 || more <= 0 ||
        fast_.warps({"approximation", "special function"}) < 0.01 * fast_.warps() ||
        waits_for_memory())
      return false;
    suspect(FindingKind::exact_maths, slow_.ms * std::min(1.0, 2 * more / slow_.warps()),
            slow_.warps(), fast_.warps());
    return true;
  }

  void more_instructions() {
    const double more = extra({""});
    if (more < 0.05 * fast_.warps() || more <= 0 || busy(slow_) < 0.3) return;
    const double ms =
        std::min(1.25 * slow_.ms * more / slow_.warps(), cycles_ms(instruction_cycles * more));
    const auto blame = [&](FindingKind kind, double share) -> Finding& {
      return suspect(kind, ms * std::min(1.0, share), slow_.warps(), fast_.warps());
    };
    if (const std::optional<SetUp> set_up = set_up_within(more)) {
      blame(set_up->kind, 1).figures[set_up->figure] = std::round(more / set_up->times);
      return;
    }
    const double dividing = extra_dividing() / more;
    // Each half that carries has a lower half that looks like any other instruction.
    const double wide = 2 * extra({"integer 64"}) / more;
    if (dividing >= 0.25) {
      blame(FindingKind::integer_division, dividing).figures["part"] = std::min(1.0, dividing);
    }
    if (dividing >= 0.7) return;
    const double rest = dividing >= 0.25 ? 1 - dividing : 1;
    if (wide >= 0.5 * rest) {
      blame(FindingKind::wide_indices, rest).figures["part"] = std::min(1.0, wide);
    } else {
      const auto [name, share] = fastest_growing();
      if (Suspect* narrow = narrow_accesses_of(name)) {
        narrow->ms = std::max(narrow->ms, ms * rest);
        return;
      }
      Finding& finding = blame(FindingKind::more_instructions, rest);
      finding.names["class"] = name;
      finding.figures["part"] = std::min(1.0, share);
    }
  }

  void occupancy() {
    const KernelProfile& slow = slow_.longest;
    const KernelProfile& fast = fast_.longest;
    const double kept = quotient(slow.occupancy, fast.occupancy);
    // More warps help only a kernel that waits, and only if there are threads to fill the room.
    const double room = 1.0 * device_.multiprocessors * device_.threads * slow.occupancy;
    if (kept == 0 || kept > (counted_ ? 0.8 : 0.35) || slow_.threads() <= room) return;
    // With few warps left, the wait for the instruction before is enough to lower the rate.
    const bool starved = slow.occupancy < 0.5 && busy(slow_) < 0.87 * busy(fast_);
    const bool waits = starved || slow_.stalls({"global", "shared", "barriers"}) >= 0.4;
    if (counted_ && (busy(slow_) > 0.6 || !waits)) return;
    const double by_registers = quotient(device_.registers, slow.registers * slow_.block_threads());
    const double by_shared = quotient(device_.shared_bytes, static_cast<double>(slow.shared_bytes));
    const bool shared_limits = by_shared > 0 && by_shared < by_registers;
    if (std::min(by_registers, shared_limits ? by_shared : by_registers) > device_.blocks) return;
    Finding& finding = shared_limits ? suspect(FindingKind::scratch_limit, slow_.ms * (1 - kept),
                                               static_cast<double>(slow.shared_bytes),
                                               static_cast<double>(fast.shared_bytes))
                                     : suspect(FindingKind::register_limit, slow_.ms * (1 - kept),
                                               slow.registers, fast.registers);
    finding.figures["occupancy"] = slow.occupancy;
    finding.figures["other_occupancy"] = fast.occupancy;
    finding.figures["resident"] =
        std::floor(fast.occupancy * device_.threads / slow_.block_threads());
  }

  double cache_kib(const Work& work) const {
    const double resident = work.longest.occupancy * device_.threads / work.block_threads();
    const double needed =
        resident * (static_cast<double>(work.longest.shared_bytes) / 1024 + kib_reserved_for_block);
    const double most = device_.shared_bytes / 1024.0;
    const double* size = std::lower_bound(std::begin(carve_outs), std::end(carve_outs), needed);
    return most + least_cache_kib - (size == std::end(carve_outs) ? most : std::min(*size, most));
  }

  void crowded_cache() {
    // It lives on the cache: it asks for sectors again and again, faster than memory gives them.
    const bool reuses = slow_.total.sectors >= 2 * slow_.total.ideal_sectors &&
                        cycles_ms(sector_cycles * slow_.total.sectors) > slow_.ms;
    const double kept = cache_kib(slow_) / cache_kib(fast_);
    if (!reuses || !waits_for_memory() || kept > 0.85) return;
    if (slow_.total.sectors > 1.1 * fast_.total.sectors) return;
    // Where more threads share the cache too, giving it room does not help.
    if (slow_.longest.occupancy > fast_.longest.occupancy) {
      suspect(FindingKind::crowding_threads, slow_.ms * (1 - kept), slow_.longest.occupancy,
              fast_.longest.occupancy);
    } else {
      suspect(FindingKind::crowded_cache, slow_.ms * (1 - kept), cache_kib(slow_),
              cache_kib(fast_));
    }
  }

  const Work& slow_;
  const Work& fast_;
  const DeviceLimits& device_;
  bool counted_;
  std::vector<Suspect> suspects_;
};

}  // namespace

std::vector<Suspect> kernel_suspects(const Work& slow, const Work& fast,
                                     const DeviceLimits& device) {
  if (device.multiprocessors == 0 || device.clock_khz == 0 || device.threads == 0) return {};
  return KernelRules(slow, fast, device).apply();
}

std::vector<FindingKind> unconfirmed_suspects(const Work& slow, const Work& fast) {
  if (slow.counted && fast.counted) return {};
  std::vector<FindingKind> kinds;
  if (slow.dispatch.policy == "mdrange" && slow.dispatch.reduces) {
    kinds.emplace_back(FindingKind::reduction_tile);
  }
  if (slow.code.empty() || fast.code.empty()) return kinds;
  const auto only_in = [](const Work& one, const Work& other, const char* kind) {
    return count_in(one.code, {kind}) > 0 && count_in(other.code, {kind}) == 0;
  };
  if (only_in(slow, fast, "compare and swap") && slow.dispatch.policy != "team") {
    kinds.emplace_back(FindingKind::compare_and_swap);
  }
  if (only_in(slow, fast, "system load") && !slow.dispatch.reduces)
    kinds.emplace_back(FindingKind::system_loads);
  if (only_in(slow, fast, "local indexed")) {
    kinds.emplace_back(FindingKind::private_array);
  } else if (only_in(slow, fast, "local")) {
    kinds.emplace_back(FindingKind::spills);
  }
  if (only_in(fast, slow, "load 16")) kinds.emplace_back(FindingKind::narrow_accesses);
  if (only_in(slow, fast, "division")) kinds.emplace_back(FindingKind::integer_division);
  return kinds;
}

}  // namespace parity::causes
