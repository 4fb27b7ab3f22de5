#include "programs/verdict/copies.hpp"

namespace parity::programs {
namespace {

constexpr std::size_t most_tries = 16;

bool is_field(const Kept* kept) {
  return kept != nullptr && kept->place != 0 && kept->bytes > 8 * most_numbers;
}

}  // namespace

CopyJudge::CopyJudge(Evidence& evidence, const std::vector<Handover>& others)
    : evidence_(evidence), others_(others) {
  for (Index copy = 0; copy < others.size(); ++copy) {
    if (others[copy].kept != nullptr && others[copy].array != none)
      by_pair_[evidence.pair_of(1, *others[copy].kept)].push_back(copy);
  }
}

void CopyJudge::enter(const Handover& own, Index copy, const Assessment& found) {
  evidence_.enter(&Coverage::handovers, {own.array, others_[copy].array},
                  {own.write, others_[copy].write}, found);
}

/// Against B's copies of the paired array or, failing any, those of arrays with no partner.
Index CopyJudge::judge_as_array(const Handover& own) {
  const Index own_pair =
      own.write != none ? evidence_.lineup.sides[0].pair_written(own.write) : none;
  const Index pair = by_pair_.count(own_pair) > 0 ? own_pair : none;
  std::list<Index>& copies = by_pair_[pair];
  const Index opposite = evidence_.opposite_write(own.write);
  std::optional<std::pair<Index, Assessment>> at_same_state;
  std::size_t tries = 0;
  for (auto next = copies.begin(); next != copies.end() && tries < most_tries; ++next) {
    const Index copy = *next;
    const Handover& other = others_[copy];
    const bool is_due = pair != none && other.write == opposite;
    const bool is_alike =
        own.kept->bytes <= 3 * other.kept->bytes && other.kept->bytes <= 3 * own.kept->bytes;
    // B may copy far more often than A does.
    if (pair != none && opposite != none && other.write < opposite && tries > 0) continue;
    ++tries;
    if (!is_alike || (pair == none && own.kept->bytes <= 8 * most_numbers)) continue;
    Assessment found = evidence_.assess({own.kept, other.kept});
    if (found.standing <= Standing::within_tolerance) {
      enter(own, copy, found);
      copies.erase(next);
      return copy;
    }
    if (is_due && !at_same_state && own.kept->bytes == other.kept->bytes)
      at_same_state = {copy, found};
  }
  if (!at_same_state || !evidence_.has_ever_agreed(pair)) return none;
  enter(own, at_same_state->first, at_same_state->second);
  return at_same_state->first;
}

/// One side may keep in one array the fields that the other keeps apart.
std::vector<Index> CopyJudge::judge_as_fields(const Handover& own) {
  constexpr int most_failures = 2;
  if (!is_field(own.kept) || field_failures_[own.array] >= most_failures) return {};
  std::vector<Index> fields;
  std::vector<Contents> contents;
  for (Index copy = last_answer_, tries = 0; copy < others_.size() && tries < most_tries; ++copy) {
    const Kept* kept = others_[copy].kept;
    if (!is_field(kept)) continue;
    ++tries;
    if (2 * kept->bytes <= own.kept->bytes) {
      fields.push_back(copy);
      contents.push_back(evidence_.trace(1).contents(*kept));
    } else if (kept->bytes >= 2 * own.kept->bytes) {
      const Assessment found = evidence_.assess({own.kept, kept});
      if (found.standing > Standing::within_tolerance) continue;
      enter(own, copy, found);
      return {copy};
    }
  }
  std::vector<bool> used;
  const Likeness likeness =
      evidence_.matcher.cover(evidence_.trace(0).contents(*own.kept), contents, used);
  std::vector<Index> answers;
  for (std::size_t field = 0; field < fields.size() && likeness.is_whole(); ++field) {
    if (used[field]) answers.push_back(fields[field]);
  }
  if (answers.empty()) {
    ++field_failures_[own.array];
  } else {
    enter(own, answers[0], evidence_.assess({own.kept, others_[answers[0]].kept}, likeness));
  }
  return answers;
}

std::vector<Index> CopyJudge::judge(const Handover& own) {
  if (own.kept == nullptr || own.array == none) return {};
  const Index whole = judge_as_array(own);
  std::vector<Index> answers = whole != none ? std::vector{whole} : judge_as_fields(own);
  answers_.insert(answers.begin(), answers.end());
  if (!answers.empty()) last_answer_ = answers.front();
  return answers;
}

std::vector<const Handover*> CopyJudge::unanswered() const {
  std::vector<const Handover*> left;
  for (const auto& [pair, copies] : by_pair_) {
    for (const Index copy : copies) {
      if (answers_.count(copy) == 0) left.push_back(&others_[copy]);
    }
  }
  return left;
}

}  // namespace parity::programs
