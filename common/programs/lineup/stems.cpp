#include "programs/lineup/stems.hpp"

#include <cctype>
#include <map>
#include <set>

namespace parity::programs {
namespace {

std::string stem_of(const std::string& name) {
  std::string stem;
  for (const unsigned char letter : name.substr(0, name.find_first_of("#<"))) {
    if (std::isalnum(letter) != 0) stem += static_cast<char>(std::tolower(letter));
  }
  for (const std::string filler : {"kernel", "functor", "cuda", "kokkos", "gpu"}) {
    const std::size_t place = stem.find(filler);
    if (place != std::string::npos && stem != filler) stem.erase(place, filler.size());
  }
  return stem;
}

/// Stems that differ only in their last digits, in the order of those as numbers.
using Family = std::set<std::pair<std::size_t, std::string>>;

}  // namespace

Both<std::vector<std::string>> kernel_stems(const Both<const trace::Trace*>& traces) {
  Both<std::vector<std::string>> stems;
  std::map<std::string, Both<Family>> families;
  for (const int side : {0, 1}) {
    for (const trace::TracedKernel& kernel : traces[side]->kernels) {
      const std::string& stem = stems[side].emplace_back(stem_of(kernel.name));
      const std::size_t digits = stem.find_last_not_of("0123456789") + 1;
      if (digits < stem.size()) families[stem.substr(0, digits)][side].emplace(stem.size(), stem);
    }
  }
  std::map<std::string, std::string> as_in_a;
  for (const auto& [name, members] : families) {
    if (members[0].size() != members[1].size()) continue;
    auto own = members[0].begin();
    for (const auto& other : members[1]) as_in_a[other.second] = (own++)->second;
  }
  for (std::string& stem : stems[1]) {
    if (const auto found = as_in_a.find(stem); found != as_in_a.end()) stem = found->second;
  }
  return stems;
}

}  // namespace parity::programs
