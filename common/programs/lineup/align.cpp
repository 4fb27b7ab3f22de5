// Sequence alignment by dynamic programming, in a window that slides over both traces. Only the
// first half of each window's path is kept, since its end is chosen without seeing what follows.
#include "programs/lineup/align.hpp"

#include <map>
#include <unordered_map>

namespace parity::programs {
namespace {

constexpr Index wide_window = 256;
constexpr Index narrow_window = 32;
constexpr float gap_cost = 0.15F;
constexpr float telling_digits = 3;
constexpr Index most_writes = 8;  ///< of one step, that are weighed

/// A step that takes part: a launch, or anything else that changed an array.
struct Item {
  Index step;
  Index kernel;
  Index name;
  Index stem;
  Index first_write;
  Index end_write;
  bool writes;  ///< anything that can be compared
  bool reports;
};

struct Likeness {
  float score = 0;
  float digits = 0;  ///< of the closest two writes
};

/// Where one side has many small kernels for the other's one, a window could hold nothing that
/// writes, and the other side would slip a time step ahead. So long stretches lose their repeats.
void thin_out(std::vector<Item>& items) {
  std::vector<Item> kept;
  std::map<Index, Index> launches;  // since the last write, by kernel
  Index idle = 0;
  for (const Item& item : items) {
    idle = item.writes ? 0 : idle + 1;
    if (item.writes) launches.clear();
    if (launches[item.kernel]++ == 0 || idle <= narrow_window) kept.push_back(item);
  }
  items = std::move(kept);
}

class Aligner {
 public:
  /// Without `partners`, no array is paired yet either.
  Aligner(const Sides& sides, const Partners* partners, Index most_steps)
      : sides_(sides), partners_(partners) {
    std::unordered_map<std::string, Index> numbers;
    const auto number = [&](const std::string& text) {
      return numbers.try_emplace(text, numbers.size()).first->second;
    };
    for (const int side : both_sides) {
      const Trace& trace = *sides[side].trace;
      std::vector<Both<Index>> names;
      names.reserve(trace.kernels.size());
      for (Index kernel = 0; kernel < trace.kernels.size(); ++kernel) {
        names.push_back(
            {number(trace.kernels[kernel].shared_name), number(sides[side].stems[kernel])});
      }
      for (Index at = 0; at < std::min<std::size_t>(trace.steps.size(), most_steps); ++at) {
        const trace::Step& step = trace.steps[at];
        bool writes = false;
        for (Index write = step.first_write; write < step.end_write; ++write) {
          writes = writes || partners == nullptr || sides[side].pair_written(write) != none;
        }
        if (!writes && !trace.kernel_of(at).is_launch()) continue;
        items_[side].push_back(
            {at, step.kernel, names[step.kernel][0], names[step.kernel][1], step.first_write,
             std::min(step.end_write, step.first_write + most_writes), writes, step.reports});
      }
    }
    for (const int side : both_sides) {
      if (partners != nullptr && items_[side].size() > 2 * items_[1 - side].size())
        thin_out(items_[side]);
    }
  }

  std::vector<Match> align() {
    const bool is_long = std::max(items_[0].size(), items_[1].size()) > opening_steps / 2;
    float usual_rate = infinity;
    while (next_[0] < items_[0].size() && next_[1] < items_[1].size()) {
      // A narrow window is far cheaper, and will do while it scores as the wide ones did.
      if (is_long && next_[0] > 4 * wide_window) {
        const Path path = best_path(narrow_window);
        if (path.rate >= 0.7F * usual_rate) {
          keep(path, narrow_window);
          continue;
        }
      }
      const Path path = best_path(wide_window);
      usual_rate = path.rate;
      if (path.agrees || !skip_insertion()) keep(path, wide_window);
    }
    return std::move(matches_);
  }

 private:
  struct Path {
    std::vector<Match> cells;  ///< from the window's corner
    Both<Index> size{};
    float rate = 0;  ///< its score for each step
    bool agrees = false;
  };

  Likeness compare_writes(const Item& a, const Item& b) const {
    Likeness likeness;
    for (Index left = a.first_write; left < a.end_write; ++left) {
      const Index pair = partners_ != nullptr ? sides_[0].pair_written(left) : none;
      if (partners_ != nullptr && pair == none) continue;
      float best = 0;
      for (Index right = b.first_write; right < b.end_write; ++right) {
        if (partners_ != nullptr && sides_[1].pair_written(right) != pair) continue;
        const float digits = shared_digits(sides_, {left, right});
        best = std::max(best, partners_ != nullptr ? 2 + digits : digits >= 1 ? digits : 0);
        likeness.digits = std::max(likeness.digits, digits);
      }
      likeness.score += best;
    }
    return likeness;
  }

  Likeness compare(const Item& a, const Item& b) const {
    Likeness likeness = a.writes && b.writes ? compare_writes(a, b) : Likeness{};
    const bool share_arrays = likeness.score > 0;
    likeness.score += a.name == b.name ? 2.5F : a.stem == b.stem ? 1.5F : 0;
    likeness.score += (a.reports && b.reports ? 0.7F : 0) + (a.writes == b.writes ? 0.3F : 0);
    if (partners_ == nullptr) return likeness;
    const Index for_a = (*partners_)[0][a.kernel];
    const Index for_b = (*partners_)[1][b.kernel];
    if (for_a == b.kernel || for_b == a.kernel) {
      likeness.score += 3;
    } else if (!share_arrays && (for_a != none || for_b != none || (a.writes && b.writes))) {
      likeness.score -= 2;
    }
    return likeness;
  }

  Likeness compare_at(Index i, Index j) const {
    return compare(items_[0][next_[0] + i], items_[1][next_[1] + j]);
  }

  Path best_path(Index window) {
    Path path;
    for (const int side : both_sides) {
      path.size[side] = std::min<std::size_t>(window, items_[side].size() - next_[side]);
    }
    const auto [rows, columns] = path.size;
    const Index width = columns + 1;
    scores_.resize(std::size_t{rows + 1} * width);
    const auto score = [&](Index i, Index j) -> float& { return scores_[i * width + j]; };
    Match end{};
    float best = -infinity;
    for (Index i = 0; i <= rows; ++i) {
      for (Index j = 0; j < width; ++j) {
        score(i, j) = i == 0 || j == 0
                          ? -gap_cost * static_cast<float>(i + j)
                          : std::max(std::max(score(i - 1, j), score(i, j - 1)) - gap_cost,
                                     score(i - 1, j - 1) + compare_at(i - 1, j - 1).score);
        if ((i == path.size[0] || j + 1 == width) && score(i, j) > best) {
          best = score(i, j);
          end = {i, j};
        }
      }
    }
    path.rate = best / static_cast<float>(end[0] + end[1]);
    for (auto [i, j] = end; i > 0 && j > 0;) {
      if (score(i, j) == score(i - 1, j) - gap_cost) {
        --i;
      } else if (score(i, j) == score(i, j - 1) - gap_cost) {
        --j;
      } else {
        path.cells.push_back({--i, --j});
        path.agrees = path.agrees || compare_at(i, j).digits >= telling_digits;
      }
    }
    std::reverse(path.cells.begin(), path.cells.end());
    return path;
  }

  void keep(const Path& path, Index window) {
    const bool is_last = path.size[0] < window && path.size[1] < window;
    // If the agreement stops early, one side may have a long insertion there.
    const auto agreeing = std::find_if(
        path.cells.rbegin(), path.cells.rend(),
        [&](const Match& cell) { return compare_at(cell[0], cell[1]).digits >= telling_digits; });
    const auto end =
        path.agrees && !is_last && window == wide_window ? agreeing.base() : path.cells.end();
    Both<Index> taken{};
    for (auto cell = path.cells.begin(); cell != end; ++cell) {
      const auto [i, j] = *cell;
      if (!is_last && std::max(i, j) >= window / 2 && taken[0] > 0) break;
      matches_.push_back({items_[0][next_[0] + i].step, items_[1][next_[1] + j].step});
      taken = {i + 1, j + 1};
    }
    for (const int side : both_sides) {
      next_[side] += is_last || taken[side] == 0 ? path.size[side] : taken[side];
    }
  }

  /// Where the other side, from `start` on, first writes what `item` of this side does.
  Index find_again(int side, const Item& item, Index start) const {
    constexpr float unmistakable_digits = 6;
    const std::vector<Item>& others = items_[1 - side];
    for (Index at = start; at < others.size(); ++at) {
      const Likeness likeness =
          side == 0 ? compare_writes(item, others[at]) : compare_writes(others[at], item);
      if (likeness.digits >= unmistakable_digits) return at;
    }
    return none;
  }

  /// Jumps over steps that only one side takes, if there are more than a window holds.
  bool skip_insertion() {
    constexpr int probes = 3;
    if (searches_left_ == 0) return false;
    for (const int side : both_sides) {
      Index first = none;
      Index found = next_[1 - side];
      int hits = 0;
      for (Index at = next_[side]; at < items_[side].size() && at < next_[side] + wide_window;
           ++at) {
        if (!items_[side][at].writes) continue;
        found = find_again(side, items_[side][at], hits == 0 ? found : found + 1);
        if (hits == 0) first = found;
        if (found == none || found > first + wide_window || ++hits == probes) break;
      }
      if (hits < probes || first < next_[1 - side] + wide_window / 2) continue;
      next_[1 - side] = first - wide_window / 4;
      return true;
    }
    --searches_left_;
    return false;
  }

  const Sides& sides_;
  const Partners* partners_;
  Both<std::vector<Item>> items_;
  Both<Index> next_{};
  int searches_left_ = 8;  ///< that may fail, since each reads the rest of both traces
  std::vector<float> scores_;
  std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> align_opening(const Sides& sides) {
  return Aligner(sides, nullptr, opening_steps).align();
}

std::vector<Match> realign_opening(const Sides& sides) {
  Partners unknown;
  for (const int side : both_sides) unknown[side].assign(sides[side].trace->kernels.size(), none);
  return Aligner(sides, &unknown, opening_steps).align();
}

Partners usual_partners(const Sides& sides, const std::vector<Match>& matches) {
  std::map<Both<Index>, Index> meetings;
  for (const Match& match : matches) {
    ++meetings[{sides[0].trace->steps[match[0]].kernel, sides[1].trace->steps[match[1]].kernel}];
  }
  Partners partners;
  for (const int side : both_sides) {
    const Trace& trace = *sides[side].trace;
    std::vector<Index> launches(trace.kernels.size());
    for (Index step = 0; !matches.empty() && step <= matches.back()[side]; ++step) {
      ++launches[trace.steps[step].kernel];
    }
    partners[side].assign(launches.size(), none);
    for (const auto& [kernels, count] : meetings) {
      if (2 * count > launches[kernels[side]]) partners[side][kernels[side]] = kernels[1 - side];
    }
  }
  return partners;
}

std::vector<Match> align_all(const Sides& sides, const Partners& partners) {
  return Aligner(sides, &partners, none).align();
}

}  // namespace parity::programs
