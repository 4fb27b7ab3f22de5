#include "programs/lockstep/hider.hpp"

namespace parity::programs {
namespace {

class Hider {
 public:
  Hider(Link& link, Plan& plan, const Hiding& hiding) : link_(link), plan_(plan), hiding_(hiding) {}

  void take_pause() {
    if (link_.pause().moment == Moment::after_step) return put_back();
    if (link_.pause().moment != Moment::before_step) return;
    const Index kernel = plan_.kernel_for(1, link_.kernels()[link_.kernel()]);
    if (hiding_.kernels.count(plan_.kernels[1][kernel].name) == 0) return;
    for (const Index allocation : std::set(link_.live())) {
      const Index array = plan_.array_for(1, allocation, link_.arrays()[allocation]);
      if (hiding_.arrays.count(plan_.arrays[1][array].name) > 0) spoil(allocation);
    }
  }

 private:
  // The pattern is huge as a real and as an index, which shows even where all cells are alike.
  // Every other launch gets zeros for what is not zero, since a flag would stay true.
  void spoil(Index allocation) {
    constexpr char pattern = 0x7e;
    const std::size_t size = link_.arrays()[allocation].bytes;
    char* bytes = link_.read(allocation);
    const std::string& before = hidden_[allocation].assign(bytes, size);
    const bool turns_flags = link_.launches_of(link_.kernel()) % 2 == 1;
    for (std::size_t word = 0; word < size; word += 4) {
      const std::string_view own = std::string_view(before).substr(word, 4);
      const bool is_zero = own.find_first_not_of('\0') == std::string_view::npos;
      std::fill_n(bytes + word, own.size(), turns_flags && !is_zero ? '\0' : pattern);
    }
    link_.write_back(allocation);
  }

  void put_back() {
    const std::vector<Index> changed = link_.changed();
    for (const auto& [allocation, bytes] : hidden_) {
      if (std::count(changed.begin(), changed.end(), allocation) > 0) continue;
      bytes.copy(link_.read(allocation), bytes.size());
      link_.write_back(allocation);
    }
    hidden_.clear();
  }

  Link& link_;
  Plan& plan_;
  const Hiding& hiding_;
  std::map<Index, std::string> hidden_;  ///< by allocation, as they were
};

}  // namespace

void hide_arrays(Door& door, Index rank, std::vector<Plan> plans, const Hiding& hiding) {
  for (std::size_t process = 0; const std::unique_ptr<Link> link = await_process(door, rank);
       ++process) {
    if (process == plans.size()) plans.emplace_back();
    Hider hider(*link, plans[process], hiding);
    try {
      for (; await_pause(door, *link); link->go_on()) hider.take_pause();
    } catch (const LinkBroken&) {
      return;
    }
  }
}

}  // namespace parity::programs
