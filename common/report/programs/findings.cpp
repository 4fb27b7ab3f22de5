// The findings about whole programs, in words.
#include <map>

#include "parity/error.hpp"
#include "report/programs/facts.hpp"
#include "report/programs/views.hpp"
#include "report/text/words.hpp"

namespace parity::report {
namespace {

using Kind = FindingKind;

/// Each {key} stands for a name or a figure of the finding. A part in [brackets] is left out unless
/// the finding has the first key in it.
const std::map<Kind, const char*>& program_wordings() {
  static const std::map<Kind, const char*> all{
      {Kind::program_failed,
       "{program} [was killed by signal {signal}][exited with code {exit}]: {command}.{output}"},
      {Kind::nothing_traced,
       "{program} ran, but no launch was seen[: {command}]. It must use CUDA, with CUPTI installed "
       "and a Parity that was built "
       "with a CUDA Toolkit, or a Kokkos built with Kokkos_ENABLE_LIBDL.[{output}]"},
      {Kind::timed_out,
       "{program} was stopped after {seconds} s, by --timeout: {command}.{output}"},
      {Kind::gpu_not_traced, "{program} uses a GPU that was not traced: {cause}."},
      {Kind::unfinished_trace,
       "{program}'s trace ends after {launches} launches, before the program's own end[: "
       "{cause}]."},
      {Kind::fails_on_unset,
       "{program} reads memory that nothing has set: it fails if new memory holds a pattern, and "
       "not if it holds zeros."},

      {Kind::result_differs,
       "{array}[, last written by {kernel},] differs[ in {count} of {compared} elements][, by up "
       "to {distance}][{moved}: it has the "
       "same values in other places][{unwritten}: B never writes it]."},
      {Kind::value_differs,
       "{kernel}, at B's launch {launch}, hands the host {b} where A's gives {a}."},
      {Kind::line_differs,
       "A prints \"{line}\" and B \"{other_line}\". If that is no result, --ignore-line leaves it "
       "out."},
      {Kind::line_unsteady,
       "B prints \"{line}\" under tracing, as A always does, but \"{other_line}\" in another run. "
       "Races and reads of unset "
       "memory do this."},
      {Kind::line_counts, "A prints {a} lines like \"{line}\", and B {b}."},
      {Kind::exit_differs, "A exits with code {a}, and B with {b}."},
      {Kind::exit_unsteady, "{program} exits with code {a} in one run, and with {b} in another."},
      {Kind::not_repeatable,
       "{program} does not repeat itself: two of its runs[ part in {kernel}, at launch {launch}, "
       "in {array}, and] end {distance} "
       "apart. Atomic sums, races, unset memory, a seed from the clock, and files left by its "
       "earlier run do this."},
      {Kind::reads_unset,
       "{program} reads memory that nothing has set: what {kernel} writes to {array}, at launch "
       "{launch}, changes with what new "
       "memory holds."},
      {Kind::missing_fence,
       "{program} lacks a fence: {kernel} and {later_kernel} race for {array} in two streams, and "
       "the results change when "
       "tracing puts them in order."},

      {Kind::untraced, "Parity cannot see all that {program} does: {what}."},
      {Kind::old_trace,
       "{program}'s trace has format 1, which holds no values, reductions, printed numbers or exit "
       "code; trace it again."},
      {Kind::no_results,
       "No kernel of A left anything that could be compared. Check that both were given an input "
       "that makes them work."},
      {Kind::no_counterpart,
       "A's {array}[, last written by {kernel},] has no counterpart in B, and no later kernel was "
       "seen to read it. --pair names "
       "its partner, and --ignore leaves it out."},
      {Kind::value_without_counterpart,
       "What A's {kernel} hands the host[ from {array}] has no counterpart in B. If it is no "
       "result, --ignore leaves it out."},
      {Kind::line_without_counterpart,
       "B prints nothing like A's \"{line}\". If that is no result, --ignore-line leaves it out."},
      {Kind::value_unseen,
       "The value of the reduction {kernel} was not seen in both programs: on a host, it shows "
       "only as a change to its variable. Reduce into a View."},
      {Kind::values_not_kept,
       "The traces do not hold the values[ of {array}][ that {kernel} left], and their "
       "fingerprints do not settle it. A larger "
       "--keep-mib, a smaller input or --accept-rounding may."},
      {Kind::only_nans,
       "[{array} from ]{kernel} is all NaN on both sides, which shows nothing. Give them an input "
       "that they can solve."},
      {Kind::printed_nan,
       "Both print a NaN, which shows nothing: \"{line}\". --ignore-line leaves it out."},
      {Kind::perhaps_a_time,
       "A prints \"{line}\" and B \"{other_line}\", which may be times. If so, --ignore-line "
       "leaves it out. More runs show it too: add trace --again."},
      {Kind::printed_residual,
       "A prints \"{line}\" and B \"{other_line}\", which may both be only the host's own "
       "rounding. If so, --ignore-line leaves it out."},
      {Kind::complaint,
       "Only B prints \"{line}\". If that is no failure, --ignore-line leaves it out."},
      {Kind::reordered,
       "{array}[, last written by {kernel},] has the same values in other places, which no other "
       "array's layout explains. Either "
       "an index is wrong, or it has a layout of its own, which --pair or --ignore lets pass."},
      {Kind::crossed_labels,
       "B's {array}[, last written by {kernel},] holds what A has under another label that B uses "
       "too. If only the labels are "
       "mixed up, --pair says so."},
      {Kind::unlike_partner,
       "B's {array}[, last written by {kernel},] is never like the array of A's that it stands in "
       "for. Either it is wrong throughout, or the two are temporaries of different meanings, "
       "which "
       "--ignore leaves out."},
      {Kind::margin_in_doubt,
       "{count} elements of {array} are filled on one side only, and may be a margin or a result. "
       "If no one reads them, --ignore "
       "leaves the array out."},
      {Kind::left_unset,
       "B leaves {count} elements of {array} unset, where A has zeros. If no one reads them, "
       "--ignore leaves the array out."},
      {Kind::copied_by_one_side,
       "A copies {array} to the host at a moment when B does not, so B's host may use a stale "
       "copy, or another buffer. If it needs none, --ignore leaves the array out."},
      {Kind::host_wrote_otherwise,
       "The hosts, or loops that Parity cannot see, leave other values in {array}. If it is no "
       "result, --ignore leaves it out."},
      {Kind::unordered_streams,
       "In {program}, {kernel} and {later_kernel} can reach {array} from two streams in either "
       "order.[{checked} Tracing put them "
       "in order in one run, and not in another.][{unchecked} Tracing put them in order; trace "
       "--again does not.]"},
      {Kind::process_counts,
       "A runs {a} processes that launch kernels, and B {b}. Compare them one by one."},

      {Kind::lockstep_failed,
       "In lockstep, {program} {what}, so whether they differ by rounding alone is not "
       "known.[{output}]"},
      {Kind::not_repaired,
       "In lockstep, results still differ[ ({count})], and no repair shows why. Either there is a "
       "mistake in what only one "
       "side has, or its rounding is magnified there. --pair may help, or a shorter run with "
       "--tolerance."},
      {Kind::beyond_disturbed,
       "It is no rounding. A prints \"{line}\", and \"{disturbed_line}\" when all that its kernels "
       "write is disturbed by far more than that; B prints \"{other_line}\"."},
      {Kind::near_rounding,
       "On identical inputs, {kernel} differs by {distance}. That is more than its rounding was "
       "seen to make, but a long "
       "sum or a value on a threshold could do it. Look there; --dump writes its values."},
      {Kind::unlike_rounding,
       "On identical inputs, {kernel} differs by no more than rounding may, but in another way: by "
       "one factor in unrelated elements, or by a pass through a float. Those elements are tiny "
       "here, and another input may show more."},
      {Kind::perhaps_an_index,
       "On identical inputs, {kernel} differs in 8 bytes that may be a double, a few last bits "
       "off, "
       "or another index beside the same float. If they are a double, --tolerance passes it."},
      {Kind::in_another_order,
       "B writes A's very values in another order, and the order changes from run to run, as it "
       "does where atomics fill a list. If nothing depends on that order, add {options}."},
      {Kind::in_other_places,
       "{kernel} writes other values in each run, yet all that is made from them agrees, as with a "
       "hash table that atomics fill. If those arrays are no results, add {options}."},
      {Kind::given_order,
       "Kernels whose values were put in A's order, for --any-order ({count}): {arrays}."},

      {Kind::temporaries,
       "Temporaries of A's, judged by what is made from them ({count}): {arrays}."},
      {Kind::never_fetched,
       "Arrays that only A fills, and that it never copies from the GPU ({count}): {arrays}."},
      {Kind::unused_margins,
       "Margins that only one side fills, and that change no other result ({count}): {arrays}."},
      {Kind::any_order,
       "Compared in any order, since a program fills them so itself ({count}): {arrays}."},
      {Kind::transposed_layout, "Compared between two layouts ({count}): {arrays}."},
      {Kind::judged_by_sequel,
       "Reductions whose values were not all seen, judged by what follows them ({count}): "
       "{arrays}."},
      {Kind::launch_counts, "{kernel} runs {a} times in A, and {b} times in B."},
      {Kind::one_sided_write, "Only {program} has a kernel like {kernel} write {array}."},
      {Kind::both_fail, "Both programs exit with code {code}."},

      {Kind::through_scalar,
       "{kernel} gave the host a number, which reached {reader} as {b} in B against {a} in A."},
      {Kind::after_reduction,
       "The suspect follows the reduction {kernel}. If it uses that number, look there too."},
      {Kind::after_temporaries,
       "The suspect may read arrays that only B has, whose values are not compared. Look also at "
       "what wrote them: {kernels}."},
      {Kind::two_origins,
       "The difference may start in {kernel} (writing {array}) or in {later_kernel} (writing "
       "{later_array}); the traces cannot "
       "tell which."},
      {Kind::threshold,
       "The large differences start in {array}, in {kernel} at launch {launch}. Its inputs are so "
       "near a threshold that rounding "
       "could tip it. Look there, and at what wrote them."},
      {Kind::uncertain_launch,
       "The write to {array} lies between {program}'s launches {from} and {to}; trace --thorough "
       "finds which."},
      {Kind::dumped, "Wrote {files} .npy files to {folder}."},
      {Kind::repeat_not_checked,
       "Whether {program} repeats itself was not checked; trace --again does that, and tells "
       "printed times from results."},
      {Kind::times_under_tracing,
       "The times were taken while arrays were being read, and are rough; trace --times adds a "
       "clean run."},
      {Kind::profiler_adds,
       "The table has CUPTI's records in it, which add {percent}% to {program}'s main loop. The "
       "ratios do not."},
      {Kind::too_few_timed_runs,
       "The gate was not applied: it needs more runs of trace --times on each side."}};
  return all;
}

/// Nothing if the finding lacks it. A result file may lack anything.
std::optional<std::string> value_of(const Finding& finding, const std::string& key) {
  constexpr std::size_t longest_line = 120;
  if (key == "checked" || key == "unchecked") {
    return (finding.effect == Effect::note) == (key == "checked") ? std::optional("")
                                                                  : std::nullopt;
  }
  if (key == "exit")
    return finding.figures.count("signal") > 0 ? std::nullopt : value_of(finding, "code");
  if (const auto name = finding.names.find(key); name != finding.names.end()) {
    std::string text = name->second;
    text.erase(text.find_last_not_of(" \n") + 1);
    if (key == "output") return text.empty() ? " It printed nothing." : " Its last lines:\n" + text;
    if (key == "line" || key == "other_line")
      text = shortened(text.erase(0, text.find_first_not_of(" \t")), longest_line);
    return text.empty() ? std::nullopt : std::optional(text);
  }
  const auto figure = finding.figures.find(key);
  if (figure == finding.figures.end()) return std::nullopt;
  if (key == "moved" || key == "unwritten") return "";
  if (key == "distance") return distance_text(figure->second);
  return key == "count" && figure->second == 0 ? std::nullopt
                                               : std::optional(exact(figure->second));
}

std::string filled_wording(std::string_view wording, const Finding& finding) {
  std::string text;
  while (!wording.empty()) {
    const std::size_t open = std::min(wording.find_first_of("[{"), wording.size());
    text += wording.substr(0, open);
    if (open == wording.size()) break;
    const bool is_part = wording[open] == '[';
    const std::size_t close = wording.find(is_part ? ']' : '}', open);
    const std::size_t key = wording.find('{', open) + 1;
    const auto value =
        value_of(finding, std::string(wording.substr(key, wording.find('}', key) - key)));
    if (value)
      text +=
          is_part ? filled_wording(wording.substr(open + 1, close - open - 1), finding) : *value;
    wording.remove_prefix(close + 1);
  }
  return text;
}

}  // namespace

std::optional<std::string> program_sentence(const Finding& finding) {
  const auto wording = program_wordings().find(finding.kind);
  if (wording == program_wordings().end()) return std::nullopt;
  return filled_wording(concat("[Rank {rank}: ]", wording->second), finding);
}

}  // namespace parity::report
