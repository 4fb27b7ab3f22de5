#include "explain/causes/work.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

namespace parity::causes {
namespace {

constexpr double least_counted_share = 0.8;
constexpr double shortest_kernel_ms = 1e-6;
/// Aligning takes time and memory by the product of the two sides' counts.
constexpr std::size_t most_aligned_kernels = 1000;

double volume(const std::vector<std::int64_t>& extents) {
  return std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies<>());
}

void add_to(Tally& sum, const Tally& more, double times) {
  for (const auto& [name, count] : more) sum[name] += times * count;
}

std::set<std::string> trigrams(const std::string& name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) letters += static_cast<char>(std::tolower(c));
  }
  std::set<std::string> found;
  for (std::size_t at = 0; at + 3 <= letters.size(); ++at) found.insert(letters.substr(at, 3));
  return found;
}

/// Long kernels belong together, and more so if they are named and launched alike.
double affinity(const KernelProfile& a, const KernelProfile& b) {
  std::set<std::string> of_a = trigrams(a.name);
  std::set<std::string> of_b = trigrams(b.name);
  of_a.merge(of_b);  // leaves what they share
  const double alike = static_cast<double>(of_b.size()) / std::max<std::size_t>(1, of_a.size());
  const double weight = std::sqrt(a.device_ms * b.device_ms) + shortest_kernel_ms;
  return weight * (1 + 3 * alike) * (a.launches == b.launches ? 1 : 0.5);
}

/// Twins start in the same order, but either side may have kernels of its own between them.
std::vector<Both<Kernels>> aligned(const Kernels& a, const Kernels& b) {
  if (a.size() > most_aligned_kernels || b.size() > most_aligned_kernels) return {{a, b}};
  std::vector best(a.size() + 1, std::vector<double>(b.size() + 1));
  for (std::size_t i = a.size(); i-- > 0;) {
    for (std::size_t j = b.size(); j-- > 0;) {
      best[i][j] =
          std::max({best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + affinity(*a[i], *b[j])});
    }
  }
  std::vector<Both<Kernels>> pairs;
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool a_alone = i < a.size() && best[i][j] == best[i + 1][j];
    const bool b_alone = !a_alone && j < b.size() && best[i][j] == best[i][j + 1];
    Both<Kernels>& pair = pairs.emplace_back();
    if (!b_alone) pair[0] = {a[i++]};
    if (!a_alone) pair[1] = {b[j++]};
  }
  return pairs;
}

using Names = Both<std::vector<std::string>>;

/// Two kernels may have one label, and one kernel two partners. None may be counted twice.
std::vector<Names> joined_by_name(const std::vector<TimeShare>& shares) {
  std::vector<Names> groups;
  for (const TimeShare& share : shares) {
    const auto apart = [&](const Names& group) {
      const auto on = [&](int side) {
        return std::find_first_of(group[side].begin(), group[side].end(), share.names[side].begin(),
                                  share.names[side].end()) == group[side].end();
      };
      return on(0) && on(1);
    };
    Names joined = share.names;
    const auto touching = std::stable_partition(groups.begin(), groups.end(), apart);
    for (auto group = touching; group != groups.end(); ++group) {
      for (const int side : {0, 1}) {
        joined[side].insert(joined[side].end(), (*group)[side].begin(), (*group)[side].end());
      }
    }
    groups.erase(touching, groups.end());
    groups.push_back(joined);
  }
  return groups;
}

}  // namespace

Dispatch::Dispatch(const std::string& symbol) {
  // A mangled name spells each identifier out once, after its length.
  const auto has = [&](const char* part) { return symbol.find(part) != std::string::npos; };
  if (!has("cuda_parallel_launch")) return;
  policy = has("10TeamPolicy") ? "team" : has("13MDRangePolicy") ? "mdrange" : "range";
  reduces = has("14ParallelReduce") || has("ParallelScan");
  through_constant_memory = has("launch_constant_memory") || has("launch_global_memory");
  for (char digit = '2'; digit <= '6'; ++digit) {
    if (has((std::string("4RankILj") + digit).c_str())) rank = digit - '0';
  }
}

Work::Work(const Kernels& kernels)
    : longest(**std::max_element(kernels.begin(), kernels.end(),
                                 [](auto* a, auto* b) { return a->device_ms < b->device_ms; })),
      dispatch(longest.symbol),
      ms(device_ms(kernels)) {
  Counters sum = longest.counters.value_or(Counters{});
  sum.by_warps = sum.by_threads = {};
  sum.sectors = sum.ideal_sectors = sum.wavefronts = sum.ideal_wavefronts = 0;
  double counted_ms = 0;
  for (const KernelProfile* kernel : kernels) {
    blocks += kernel->launches * volume(kernel->grid);
    add_to(code, kernel->code, 1);
    // A first launch stands for the others only if it is about as large as the longest.
    const std::optional<Counters>& once = kernel->counters;
    if (!once || 2 * once->threads < volume(kernel->grid) * volume(kernel->block)) continue;
    counted_ms += kernel->device_ms;
    add_to(sum.by_warps, once->by_warps, kernel->launches);
    add_to(sum.by_threads, once->by_threads, kernel->launches);
    sum.sectors += kernel->launches * once->sectors;
    sum.ideal_sectors += kernel->launches * once->ideal_sectors;
    sum.wavefronts += kernel->launches * once->wavefronts;
    sum.ideal_wavefronts += kernel->launches * once->ideal_wavefronts;
  }
  counted = sum.threads > 0 && counted_ms >= least_counted_share * ms;
  if (counted) total = sum;
}

double Work::block_threads() const { return volume(longest.block); }
double Work::threads() const { return volume(longest.grid) * block_threads(); }

double Work::warps(std::initializer_list<const char*> classes) const {
  return count_in(total.by_warps, classes);
}
double Work::lanes(std::initializer_list<const char*> classes) const {
  return count_in(total.by_threads, classes);
}
double Work::stalls(std::initializer_list<const char*> reasons) const {
  return count_in(total.stalls, reasons);
}

double device_ms(const Kernels& kernels) {
  double sum = 0;
  for (const KernelProfile* kernel : kernels) sum += kernel->device_ms;
  return sum;
}

Kernels all_kernels(const Profile& profile) {
  Kernels kernels;
  for (const KernelProfile& kernel : profile.kernels) kernels.push_back(&kernel);
  return kernels;
}

Kernels kernels_named(const Profile& profile, const std::vector<std::string>& names) {
  Kernels kernels;
  for (const KernelProfile& kernel : profile.kernels) {
    if (std::count(names.begin(), names.end(), kernel.name) > 0) kernels.push_back(&kernel);
  }
  return kernels;
}

std::vector<Both<Kernels>> paired_kernels(const Result& row, const std::string& contestant) {
  const auto baseline = row.backends.find(row.baseline);
  const auto other = row.backends.find(contestant);
  if (baseline == row.backends.end() || other == row.backends.end()) return {};
  const std::optional<Profile>& a = baseline->second.profile;
  const std::optional<Profile>& b = other->second.profile;
  if (!a || !b) return {};
  if (!row.programs) return aligned(all_kernels(*a), all_kernels(*b));
  std::vector<Both<Kernels>> pairs;
  for (const Names& names : joined_by_name(row.programs->kernels)) {
    pairs.push_back({kernels_named(*a, names[0]), kernels_named(*b, names[1])});
  }
  return pairs;
}

}  // namespace parity::causes
