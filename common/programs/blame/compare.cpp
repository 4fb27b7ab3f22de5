#include "programs/blame/compare.hpp"

#include "parity/error.hpp"
#include "programs/lineup/layouts.hpp"
#include "programs/lineup/lineup.hpp"
#include "programs/verdict/process.hpp"

namespace parity::programs {
namespace {

bool is_named(const trace::TracedArray& array, const std::string& name) {
  return array.name == name;
}
bool is_named(const trace::TracedKernel& kernel, const std::string& name) {
  return kernel.name == name || kernel.shared_name == name || kernel.label == name;
}

/// The things of that name, or just `none` for an empty name.
template <class Named>
std::vector<Index> numbers_named(const std::vector<Named>& all, const std::string& name) {
  if (name.empty()) return {none};
  std::vector<Index> found;
  for (Index number = 0; number < all.size(); ++number) {
    if (is_named(all[number], name)) found.push_back(number);
  }
  return found;
}

Corrections resolve(const Trace& a, const Trace& b, const Rules& rules,
                    std::set<std::string>& used) {
  Corrections corrections;
  for (const Both<std::string>& names : rules.pairs) {
    const auto add = [&](const auto& in_a, const auto& in_b, std::vector<Both<Index>>& pairs) {
      for (const Index left : numbers_named(in_a, names[0])) {
        for (const Index right : numbers_named(in_b, names[1])) {
          pairs.push_back({left, right});
          used.insert(names[0] + '=' + names[1]);
        }
      }
    };
    add(a.arrays, b.arrays, corrections.arrays);
    add(a.kernels, b.kernels, corrections.kernels);
  }
  return corrections;
}

/// Keeps the largest distance in each stretch of launches, and the last.
void add_point(ArrayHistory& history, std::int64_t launch, double distance, std::int64_t stretch) {
  const std::size_t points = history.launches.size();
  if (points > 2 && history.launches[points - 2] / stretch >= launch / stretch) {
    double& peak = history.distances[points - 2];
    peak = std::max(peak, history.distances.back());
    history.launches.back() = launch;
    history.distances.back() = distance;
  } else {
    history.launches.push_back(launch);
    history.distances.push_back(distance);
  }
}

std::string type_of(const trace::TracedArray& array) {
  constexpr std::array names = {"f64", "f32", "i64", "i32", "i16", "i8", "address"};
  if (!array.form)
    return array.element == Element::f64 ? "f64?" : array.element == Element::f32 ? "f32?" : "i32?";
  if (array.form->fields.size() > 1) return concat("struct of ", array.form->stride, " bytes");
  return names[static_cast<std::size_t>(array.form->fields[0].type)];
}

class Comparer {
 public:
  Comparer(const Both<Trace>& traces, const Rules& rules)
      : rules_(rules),
        corrections_(resolve(traces[0], traces[1], rules, result_.rules_used)),
        lineup_(line_up(traces[0], traces[1], corrections_)) {}

  ProcessComparison compare(const Both<OwnRuns>& own_runs, bool has_printed_results) {
    judge_layouts(lineup_);
    result_.groups = group_kernels(lineup_, corrections_.kernels);
    const bool finished = lineup_.trace(0).finished && lineup_.trace(1).finished;
    if (finished) judge(own_runs, has_printed_results);
    if (finished) result_.plan = Plan(lineup_, result_.groups, rules_);
    for (const int side : both_sides) {
      std::set<std::string> named(rules_.ignored.begin(), rules_.ignored.end());
      named.insert(rules_.only.begin(), rules_.only.end());
      for (const Both<std::string>& pair : rules_.pairs) named.insert(pair[side]);
      result_.cuts[side] = find_pool_cuts(lineup_.trace(side), lineup_.trace(1 - side), named);
    }
    list_arrays();
    note_names_used();
    const auto is_ignored = [&](const Checkpoint& at) { return result_.arrays[at.pair].ignored; };
    std::vector<Checkpoint>& all = lineup_.checkpoints;
    all.erase(std::remove_if(all.begin(), all.end(), is_ignored), all.end());
    find_first_differences();
    if (!finished || result_.judgement.verdict() > Verdict::within_tolerance) name_suspect();
    return std::move(result_);
  }

 private:
  void add(Finding finding) { result_.about_suspect.push_back(std::move(finding)); }

  void judge(const Both<OwnRuns>& own_runs, bool has_printed_results) {
    Both<Steadiness> repeats;
    for (const int side : both_sides) {
      const std::optional<Trace>& again = own_runs[side].again;
      if (again && again->finished)
        repeats[side] = compare_runs(lineup_.trace(side), *again, rules_);
      const std::vector<trace::TracedArray>& arrays = lineup_.trace(side).arrays;
      for (Index array = 0; array < arrays.size(); ++array) {
        if (rules_.in_any_order[side].count(arrays[array].name) > 0)
          repeats[side].in_any_order.insert(array);
        if (repeats[side].in_any_order.count(array) > 0)
          result_.in_any_order[side].insert(arrays[array].name);
      }
    }
    Judgement& judgement = result_.judgement =
        judge_process(lineup_, result_.groups, rules_, repeats, has_printed_results);
    for (const int side : both_sides) {
      std::set<Index> results;
      // A table of the host's may have fields that are never set, and never read.
      const History history(lineup_.trace(side));
      for (const auto& [array, standing] : judgement.arrays[side]) {
        if (history.writers_of(array) > 0) results.insert(array);
      }
      Unsteadiness found = explain_repeats(side, lineup_.trace(side), own_runs[side], repeats[side],
                                           results, rules_);
      scatter_[side] = std::move(found.scatter);
      result_.is_erratic[side] = found.is_gross;
      result_.varies[side] = !scatter_[side].empty();
      if (!found.finding) continue;
      judgement.remark(*found.finding);
      judgement.bits_differ = true;
    }
  }

  void note_names_used() {
    std::set<std::string> names(rules_.ignored.begin(), rules_.ignored.end());
    names.insert(rules_.only.begin(), rules_.only.end());
    for (const int side : both_sides) {
      for (const trace::TracedArray& array : lineup_.trace(side).arrays) {
        if (names.count(array.name) > 0) result_.rules_used.insert(array.name);
      }
      for (const trace::TracedKernel& kernel : lineup_.trace(side).kernels) {
        for (const std::string& name : {kernel.name, kernel.shared_name, kernel.label}) {
          if (names.count(name) > 0) result_.rules_used.insert(name);
        }
        if (side == 1 && kernel.is_launch()) result_.kernels_of_b.insert(kernel.name);
        if (!kernel.callers.empty()) result_.launch_places[side][kernel.name] = kernel.callers;
      }
    }
  }

  void describe(int side, Index series, ArrayHistory& history) const {
    history.names[side] = lineup_.sides[side].name(series);
    for (const Index array : lineup_.sides[side].series[series].arrays) {
      const trace::TracedArray& own = lineup_.trace(side).arrays[array];
      const std::string& name = own.name;
      if (history.types[side].empty()) {
        history.bytes[side] = static_cast<std::int64_t>(own.bytes);
        history.types[side] = type_of(own);
        history.places[side] = own.callers;
      }
      history.ignored =
          history.ignored || std::count(rules_.ignored.begin(), rules_.ignored.end(), name) > 0;
      const auto judged = result_.judgement.arrays[side].find(array);
      if (judged == result_.judgement.arrays[side].end()) continue;
      history.is_result = true;
      if (side == 1 && !history.names[0].empty()) continue;
      history.differs = history.differs || judged->second.standing == Standing::differs;
      history.in_doubt = history.in_doubt || judged->second.standing == Standing::in_doubt;
      history.last_distance = std::max(history.last_distance, judged->second.distance);
    }
  }

  /// The pairs first, under their own numbers.
  void list_arrays() {
    constexpr std::int64_t most_points = 120;
    result_.arrays.resize(lineup_.pairs.size());
    for (const int side : both_sides) {
      for (Index series = 0; series < lineup_.sides[side].series.size(); ++series) {
        const Series& own = lineup_.sides[side].series[series];
        if (own.pair == none && own.writes.empty()) continue;
        describe(side, series,
                 own.pair != none ? result_.arrays[own.pair] : result_.arrays.emplace_back());
      }
    }
    const Trace& baseline = lineup_.trace(0);
    std::int64_t launch = 0;
    for (const Checkpoint& at : lineup_.checkpoints) {
      if (at.step[0] != none) launch = baseline.steps[at.step[0]].launch;
      add_point(result_.arrays[at.pair], launch, lineup_.distance_at(at),
                baseline.launches / most_points + 1);
    }
  }

  void find_first_differences() {
    Index shared_nan = none;
    for (Index number = 0; number < lineup_.checkpoints.size() && !result_.first_nan; ++number) {
      const Checkpoint& at = lineup_.checkpoints[number];
      const State& a = lineup_.state(0, at);
      const State& b = lineup_.state(1, at);
      if (lineup_.sides[0].array_of(lineup_.pairs[at.pair].series[0]).holds_addresses) continue;
      if (!result_.first && !have_same_bits(a, b, lineup_.pairs[at.pair].by_position)) {
        result_.first = blame(lineup_, number);
      }
      if (a.nans != b.nans && shared_nan == none) result_.first_nan = blame_nan(lineup_, number);
      // NaNs that both sides begin with are a filler.
      if (a.nans > lineup_.state(0, at.pair, at.from[0]).nans &&
          (at.from[0] > 0 || a.nans < a.count)) {
        shared_nan = std::min(shared_nan, number);
      }
    }
    if (!result_.first_nan && shared_nan != none)
      result_.first_nan = blame_nan(lineup_, shared_nan);
  }

  void note_late_writes(const Checkpoint& at) {
    for (const int side : both_sides) {
      if (at.step[side] == none) continue;
      const Trace& trace = lineup_.trace(side);
      const trace::Step& blamed = trace.steps[at.step[side]];
      const auto late = std::find_if(
          trace.writes.begin() + blamed.first_write, trace.writes.end(),
          [&](const trace::Write& write) { return write.since_launch <= blamed.launch; });
      if (late == trace.writes.end()) continue;
      add({FindingKind::uncertain_launch,
           Effect::note,
           {{"program", program_names[side]}, {"array", trace.arrays[late->array].name}},
           {{"from", late->since_launch}, {"to", trace.steps[late->step].launch - 1}}});
    }
  }

  void name_suspect() {
    const Suspicion suspicion = find_suspect(lineup_, scatter_);
    if (suspicion.suspect == none) return;
    note_late_writes(lineup_.checkpoints[suspicion.suspect]);
    if (suspicion.other_origin == none) {
      result_.suspect = blame_suspect(lineup_, suspicion.suspect, result_.about_suspect);
      return;
    }
    const Site early = blame(lineup_, suspicion.suspect).site;
    const Site late = blame(lineup_, suspicion.other_origin).site;
    add({FindingKind::two_origins,
         Effect::note,
         {{"kernel", early.kernel[1]},
          {"array", early.array[1]},
          {"later_kernel", late.kernel[1]},
          {"later_array", late.array[1]}}});
  }

  const Rules& rules_;
  ProcessComparison result_;
  Corrections corrections_;
  Lineup lineup_;
  Scatter scatter_;
};

}  // namespace

ProcessComparison compare_traces(const Both<Trace>& traces, const Both<OwnRuns>& own_runs,
                                 const Rules& rules, bool has_printed_results) {
  return Comparer(traces, rules).compare(own_runs, has_printed_results);
}

}  // namespace parity::programs
