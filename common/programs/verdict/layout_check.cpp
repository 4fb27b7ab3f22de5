#include "programs/verdict/layout_check.hpp"

namespace parity::programs {
namespace {

/// Between two columns of one size, where no halo of one side explains it.
std::int64_t shift_of(const Laid& laid) {
  const Overlay& overlay = laid.overlay;
  return laid.columns[0].size() == laid.columns[1].size() && !overlay.reorders()
             ? overlay.offset[1] - overlay.offset[0]
             : 0;
}

class LayoutChecker {
 public:
  LayoutChecker(Evidence& evidence, std::vector<Item>& items)
      : evidence_(evidence), items_(items) {}

  void check() {
    const auto is_in_question = [&](const Item& item) {
      const std::optional<Laid>& laid = item.assessment.shown;
      return laid && (!(laid->overlay == Overlay::identity(laid->columns[1].size())) ||
                      item.assessment.reason == FindingKind::reordered);
    };
    const auto may_be_reordered = [&](const Item& item) {
      return is_in_question(item) ||
             (item.pair != none && !evidence_.lineup.pairs[item.pair].by_position);
    };
    if (std::none_of(items_.begin(), items_.end(), may_be_reordered)) return;
    const std::vector<Witness> witnesses = find_witnesses();
    for (Item& item : items_) {
      if (!item.is_result || item.other == nullptr || item.own->write == none) continue;
      if (item.assessment.reason == FindingKind::reordered) {
        judge_moved(item, witnesses);
      } else if (item.passes() && item.assessment.shown) {
        judge_layout(item, witnesses);
        if (item.passes()) judge_shift(item, witnesses);
      }
    }
  }

 private:
  /// An array whose values lie in some way, and the step that left them.
  struct Witness {
    Index array;
    Index step;
    Laid laid;
  };

  std::vector<Witness> find_witnesses() {
    std::vector<Witness> witnesses;
    const auto add = [&](const Kept& own, const Assessment& found) {
      if (found.standing > Standing::within_tolerance || !found.shown || own.write == none ||
          found.reason == FindingKind::any_order) {
        return;
      }
      witnesses.push_back({own.array, evidence_.trace(0).writes[own.write].step, *found.shown});
    };
    for (const Item& item : items_) {
      if (item.other != nullptr) add(*item.own, item.assessment);
    }
    std::map<Index, const Kept*> early;
    for (const Kept& kept : evidence_.trace(1).kept) {
      if (kept.occasion == Occasion::early) early.emplace(evidence_.pair_of(1, kept), &kept);
    }
    for (const Kept& kept : evidence_.trace(0).kept) {
      const auto other = early.find(evidence_.pair_of(0, kept));
      if (kept.occasion != Occasion::early || other == early.end() || other->first == none)
        continue;
      add(kept, evidence_.assess({&kept, other->second}));
    }
    return witnesses;
  }

  void judge_moved(Item& item, const std::vector<Witness>& witnesses) const {
    const auto shows_layout = [&](const Witness& witness) {
      return witness.array == item.own->array ||
             (item.assessment.shown &&
              witness.laid.columns[0].size() == item.assessment.shown->columns[0].size());
    };
    if (std::any_of(witnesses.begin(), witnesses.end(), shows_layout)) return;
    item.assessment.standing = Standing::in_doubt;
  }

  bool fits(const Both<Column>& columns, const Overlay& overlay) const {
    return tally({columns, overlay}, evidence_.rules).beyond == 0;
  }

  /// Whether the two are of the same sizes, and neither can lie as the other does.
  bool contradict(const Laid& one, const Laid& other) const {
    return one.columns[0].size() == other.columns[0].size() &&
           one.columns[1].size() == other.columns[1].size() && !fits(one.columns, other.overlay) &&
           !fits(other.columns, one.overlay);
  }

  /// A result that is one place off, as a histogram's bins or a field in its halo may be, looks
  /// just like another layout.
  void judge_shift(Item& item, const std::vector<Witness>& witnesses) const {
    if (evidence_.history[0].is_intermediate(*item.own) ||
        evidence_.is_given({item.own->array, item.other->array}))
      return;
    const Laid& own = *item.assessment.shown;
    const Index step = evidence_.trace(0).writes[item.own->write].step;
    bool is_suspect = shift_of(own) != 0;
    for (const Witness& witness : witnesses) {
      if (witness.step >= step || witness.laid.overlay.reorders() != own.overlay.reorders())
        continue;
      if (witness.laid.overlay == own.overlay ||
          (shift_of(own) != 0 && shift_of(witness.laid) == shift_of(own)))
        return;
      is_suspect = is_suspect || contradict(witness.laid, own);
    }
    if (!is_suspect) return;
    item.assessment.standing = Standing::in_doubt;
    item.assessment.reason = FindingKind::reordered;
  }

  void judge_layout(Item& item, const std::vector<Witness>& witnesses) const {
    const Laid& own = *item.assessment.shown;
    for (const Witness& witness : witnesses) {
      const Laid& other = witness.laid;
      if (witness.step > evidence_.trace(0).writes[item.own->write].step ||
          other.overlay.reorders() == own.overlay.reorders() || !contradict(other, own)) {
        continue;
      }
      if (witness.array == item.own->array) {
        const Laid as_before{own.columns, other.overlay};
        const Tally found = tally(as_before, evidence_.rules);
        item.assessment = {Standing::differs, found.distance, FindingKind::reordered,
                           found.beyond,      found.compared, as_before};
        return;
      }
      if (!evidence_.history[0].is_used_after(item.own->array, none) ||
          evidence_.history[0].is_handed_over(item.own->write)) {
        if (evidence_.is_given({item.own->array, item.other->array})) continue;
        item.assessment.standing = Standing::in_doubt;
        item.assessment.reason = FindingKind::reordered;
      }
    }
  }

  Evidence& evidence_;
  std::vector<Item>& items_;
};

}  // namespace

void check_layouts(Evidence& evidence, std::vector<Item>& items) {
  LayoutChecker(evidence, items).check();
}

}  // namespace parity::programs
