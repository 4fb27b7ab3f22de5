#include "programs/lockstep/disturber.hpp"

#include "programs/lockstep/twin.hpp"

namespace parity::programs {
namespace {

void disturb_step(Link& link, Plan& plan) {
  for (const Index allocation : std::vector(link.changed())) {
    const LiveArray& live = link.arrays()[allocation];
    const std::optional<trace::Form> planned =
        plan.arrays[0][plan.array_for(0, allocation, live)].form;
    char* bytes = link.read(allocation);
    const std::string before(bytes, live.bytes);
    const Contents contents = link.contents(before);
    const bool is_planned = planned && before.size() % planned->stride == 0;
    measure_and_disturb(contents, contents, bytes,
                        is_planned ? *planned : trace::infer_form({contents}),
                        std::uint64_t{link.step()} << 16 ^ allocation);
    link.write_back(allocation);
  }
}

}  // namespace

void disturb_freely(Door& door, Index rank, std::vector<Plan> plans) {
  for (std::size_t process = 0; const std::unique_ptr<Link> link = await_process(door, rank);
       ++process) {
    if (process == plans.size()) plans.emplace_back();
    try {
      for (; await_pause(door, *link); link->go_on()) {
        if (link->pause().moment == Moment::after_step &&
            link->kernels()[link->kernel()].is_launch())
          disturb_step(*link, plans[process]);
      }
    } catch (const LinkBroken&) {
      return;
    }
  }
}

}  // namespace parity::programs
