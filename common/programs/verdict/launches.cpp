#include "programs/verdict/results.hpp"

namespace parity::programs {
namespace {

struct Work {
  Index launches = 0;
  std::set<Index> pairs;  ///< that it writes
};

std::vector<Work> work_of(const Side& side) {
  std::vector<Work> work(side.trace->kernels.size());
  for (const trace::Step& step : side.trace->steps) {
    ++work[step.kernel].launches;
    for (Index write = step.first_write; write < step.end_write; ++write) {
      if (side.pair_written(write) != none)
        work[step.kernel].pairs.insert(side.pair_written(write));
    }
  }
  return work;
}

void note_one_sided(Evidence& evidence, int side, const std::string& kernel, Index pair) {
  const Index array = evidence.lineup.series(side, pair).arrays.front();
  if (!evidence.is_wanted(side, array)) return;
  evidence.judgement.remark({FindingKind::one_sided_write,
                             Effect::note,
                             {{"program", program_names[side]},
                              {"kernel", kernel},
                              {"array", evidence.name_of(side, array)}}});
}

}  // namespace

void note_launches(Evidence& evidence) {
  const Both<std::vector<Work>> work = {work_of(evidence.lineup.sides[0]),
                                        work_of(evidence.lineup.sides[1])};
  const auto name = [&](int side, Index kernel) {
    return evidence.trace(side).kernels[kernel].name;
  };
  for (const Both<Index>& twins : evidence.twin_kernels()) {
    const Both<const Work*> own = {&work[0][twins[0]], &work[1][twins[1]]};
    if (name(0, twins[0]).rfind("Kokkos::", 0) == 0) continue;
    if (own[0]->launches != own[1]->launches) {
      evidence.judgement.remark({FindingKind::launch_counts,
                                 Effect::note,
                                 {{"kernel", name(1, twins[1])}},
                                 {{"a", own[0]->launches}, {"b", own[1]->launches}}});
    }
  }
  // A kernel's writes may have gone to another, so only what no kernel of the other side makes
  // counts.
  for (const int side : both_sides) {
    std::set<Index> by_other_side;
    for (Index kernel = 0; kernel < work[1 - side].size(); ++kernel) {
      const Work& other = work[1 - side][kernel];
      const trace::Action action = evidence.trace(1 - side).kernels[kernel].action;
      if (action != trace::Action::upload && action != trace::Action::host_code) {
        by_other_side.insert(other.pairs.begin(), other.pairs.end());
      }
    }
    for (Index kernel = 0; kernel < work[side].size(); ++kernel) {
      if (!evidence.trace(side).kernels[kernel].is_launch()) continue;
      const bool is_alone = !evidence.has_partner(side, kernel);
      for (const Index pair : work[side][kernel].pairs) {
        const std::vector<Index>& others = evidence.lineup.series(1 - side, pair).writes;
        const bool differs = evidence.lineup.last_state(0, pair).unordered !=
                             evidence.lineup.last_state(1, pair).unordered;
        if (differs && (others.empty() || by_other_side.count(pair) == 0 || is_alone)) {
          note_one_sided(evidence, side, name(side, kernel), pair);
        }
      }
    }
  }
}

}  // namespace parity::programs
