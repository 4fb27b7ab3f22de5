#pragma once

#include <map>
#include <string>

namespace parity {

enum class Effect {
  note,   ///< worth knowing
  doubt,  ///< something that was asked for was not shown: exit 5 under --strict
  fault,  ///< why the row did not pass
  cause,  ///< from --explain
};
std::string name_of(Effect effect);

/// Each kind, and the name that result files store, which must never change. A new kind needs a
/// line here, and a wording in report/.
#define PARITY_FINDING_KINDS(KIND)                             \
  /* Pairs */                                                  \
  KIND(never_written, "never written")                         \
  KIND(overrun, "overrun")                                     \
  KIND(repeats_within_tolerance, "repeats within tolerance")   \
  KIND(inputs_not_as_recorded, "inputs not as recorded")       \
  KIND(outputs_not_as_recorded, "outputs not as recorded")     \
  KIND(error, "error")                                         \
  KIND(crash, "crash")                                         \
  KIND(all_nan, "all nan")                                     \
  KIND(nothing_to_compare, "nothing to compare")               \
  KIND(unchanged, "unchanged")                                 \
  KIND(changed_within_tolerance, "changed within tolerance")   \
  KIND(waits_for_the_device, "waits for the device")           \
  KIND(another_stream, "another stream")                       \
  KIND(no_device_work, "no device work")                       \
  KIND(unseen_time, "unseen time")                             \
  KIND(shared_gpu, "shared gpu")                               \
  KIND(impossible_time, "impossible time")                     \
  KIND(one_sided_copy, "one-sided copy")                       \
  KIND(timed_anyway, "timed anyway")                           \
  /* Whole programs */                                         \
  KIND(program_failed, "program failed")                       \
  KIND(nothing_traced, "nothing traced")                       \
  KIND(timed_out, "timed out")                                 \
  KIND(gpu_not_traced, "gpu not traced")                       \
  KIND(unfinished_trace, "unfinished trace")                   \
  KIND(fails_on_unset, "fails on unset")                       \
  KIND(result_differs, "result differs")                       \
  KIND(value_differs, "value differs")                         \
  KIND(line_differs, "line differs")                           \
  KIND(line_unsteady, "line unsteady")                         \
  KIND(line_counts, "line counts")                             \
  KIND(exit_differs, "exit differs")                           \
  KIND(exit_unsteady, "exit unsteady")                         \
  KIND(not_repeatable, "not repeatable")                       \
  KIND(reads_unset, "reads unset")                             \
  KIND(missing_fence, "missing fence")                         \
  KIND(untraced, "untraced")                                   \
  KIND(old_trace, "old trace")                                 \
  KIND(no_results, "no results")                               \
  KIND(no_counterpart, "no counterpart")                       \
  KIND(value_without_counterpart, "value without counterpart") \
  KIND(line_without_counterpart, "line without counterpart")   \
  KIND(value_unseen, "value unseen")                           \
  KIND(values_not_kept, "values not kept")                     \
  KIND(only_nans, "only nans")                                 \
  KIND(printed_nan, "printed nan")                             \
  KIND(perhaps_a_time, "perhaps a time")                       \
  KIND(printed_residual, "printed residual")                   \
  KIND(complaint, "complaint")                                 \
  KIND(reordered, "reordered")                                 \
  KIND(crossed_labels, "crossed labels")                       \
  KIND(unlike_partner, "unlike partner")                       \
  KIND(margin_in_doubt, "margin in doubt")                     \
  KIND(left_unset, "left unset")                               \
  KIND(copied_by_one_side, "copied by one side")               \
  KIND(host_wrote_otherwise, "host wrote otherwise")           \
  KIND(unordered_streams, "unordered streams")                 \
  KIND(process_counts, "process counts")                       \
  KIND(lockstep_failed, "lockstep failed")                     \
  KIND(not_repaired, "not repaired")                           \
  KIND(beyond_disturbed, "beyond disturbed")                   \
  KIND(near_rounding, "near rounding")                         \
  KIND(unlike_rounding, "unlike rounding")                     \
  KIND(perhaps_an_index, "perhaps an index")                   \
  KIND(in_another_order, "in another order")                   \
  KIND(in_other_places, "in other places")                     \
  KIND(given_order, "given order")                             \
  KIND(temporaries, "temporaries")                             \
  KIND(never_fetched, "never fetched")                         \
  KIND(unused_margins, "unused margins")                       \
  KIND(any_order, "any order")                                 \
  KIND(transposed_layout, "transposed layout")                 \
  KIND(judged_by_sequel, "judged by sequel")                   \
  KIND(launch_counts, "launch counts")                         \
  KIND(one_sided_write, "one sided write")                     \
  KIND(both_fail, "both fail")                                 \
  KIND(through_scalar, "through scalar")                       \
  KIND(after_reduction, "after reduction")                     \
  KIND(after_temporaries, "after temporaries")                 \
  KIND(two_origins, "two origins")                             \
  KIND(threshold, "threshold")                                 \
  KIND(uncertain_launch, "uncertain launch")                   \
  KIND(dumped, "dumped")                                       \
  KIND(repeat_not_checked, "repeat not checked")               \
  KIND(times_under_tracing, "times under tracing")             \
  KIND(profiler_adds, "profiler adds")                         \
  KIND(too_few_timed_runs, "too few timed runs")               \
  /* Causes, from --explain */                                 \
  KIND(gap, "gap")                                             \
  KIND(no_gap, "no gap")                                       \
  KIND(baseline_slower, "baseline slower")                     \
  KIND(not_timed, "not timed")                                 \
  KIND(noisy_gap, "noisy gap")                                 \
  KIND(gap_without_profile, "gap without profile")             \
  KIND(incomplete_profile, "incomplete profile")               \
  KIND(unseen, "unseen")                                       \
  KIND(unknown_gap, "unknown gap")                             \
  KIND(unknown_in_kernel, "unknown in kernel")                 \
  KIND(unknown_outside_kernels, "unknown outside kernels")     \
  KIND(uncoalesced, "uncoalesced")                             \
  KIND(crosswise, "crosswise")                                 \
  KIND(tile, "tile")                                           \
  KIND(reduction_tile, "reduction tile")                       \
  KIND(small_blocks, "small blocks")                           \
  KIND(idle_threads, "idle threads")                           \
  KIND(nested_parallelism, "nested parallelism")               \
  KIND(few_blocks, "few blocks")                               \
  KIND(reduction_blocks, "reduction blocks")                   \
  KIND(compare_and_swap, "compare and swap")                   \
  KIND(more_atomics, "more atomics")                           \
  KIND(system_loads, "system loads")                           \
  KIND(spills, "spills")                                       \
  KIND(private_array, "private array")                         \
  KIND(bank_conflicts, "bank conflicts")                       \
  KIND(narrow_accesses, "narrow accesses")                     \
  KIND(narrow_scratch, "narrow scratch")                       \
  KIND(integer_division, "integer division")                   \
  KIND(wide_indices, "wide indices")                           \
  KIND(thin_teams, "thin teams")                               \
  KIND(vector_ranges, "vector ranges")                         \
  KIND(mdrange_overhead, "mdrange overhead")                   \
  KIND(more_instructions, "more instructions")                 \
  KIND(exact_maths, "exact maths")                             \
  KIND(register_limit, "register limit")                       \
  KIND(scratch_limit, "scratch limit")                         \
  KIND(crowded_cache, "crowded cache")                         \
  KIND(crowding_threads, "crowding threads")                   \
  KIND(extra_kernels, "extra kernels")                         \
  KIND(allocations, "allocations")                             \
  KIND(large_functor, "large functor")                         \
  KIND(copies, "copies")                                       \
  KIND(fences, "fences")                                       \
  KIND(more_launches, "more launches")                         \
  KIND(short_launches, "short launches")                       \
  KIND(dispatch, "dispatch")                                   \
  KIND(contraction, "contraction")                             \
  KIND(reciprocal, "reciprocal")                               \
  KIND(fast_maths, "fast maths")                               \
  KIND(precision, "precision")                                 \
  KIND(order, "order")                                         \
  KIND(order_of_reduction, "order of reduction")               \
  KIND(float_atomics, "float atomics")                         \
  KIND(race, "race")                                           \
  KIND(stray_read, "stray read")                               \
  KIND(skipped_elements, "skipped elements")                   \
  KIND(edge, "edge")                                           \
  KIND(transposed, "transposed")                               \
  KIND(shifted, "shifted")                                     \
  KIND(permuted, "permuted")                                   \
  KIND(logic, "logic")                                         \
  KIND(unknown_rounding, "unknown rounding")                   \
  KIND(unknown_scatter, "unknown scatter")                     \
  KIND(unknown_difference, "unknown difference")

enum class FindingKind {
  unrecognised,  ///< read from a result file of another version
#define PARITY_ENUMERATOR(kind, name) kind,
  PARITY_FINDING_KINDS(PARITY_ENUMERATOR)
#undef PARITY_ENUMERATOR
};
/// As stored, such as "shared gpu". Empty for `unrecognised`.
std::string name_of(FindingKind kind);
/// `unrecognised` for a name that this version does not know.
FindingKind finding_kind_named(const std::string& name);

/// Something that was found, as data. Only a format puts it into words.
struct Finding {
  /// docs/results-format.md lists the kinds, with their names and figures.
  FindingKind kind = FindingKind::unrecognised;
  Effect effect = Effect::note;
  // NOLINTBEGIN(readability-redundant-member-init): lets callers leave these out.
  std::map<std::string, std::string> names = {};
  std::map<std::string, double> figures = {};
  /// What the file called an `unrecognised` kind, so that it can be shown and written back.
  std::string unrecognised_name = {};
  // NOLINTEND(readability-redundant-member-init)

  std::string kind_name() const {
    return kind == FindingKind::unrecognised ? unrecognised_name : name_of(kind);
  }
};

}  // namespace parity
