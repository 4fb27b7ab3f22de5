#include "report/text/explanation_phrases.hpp"

namespace parity::report {
namespace {

constexpr CausePhrases cause_phrases[] = {
    {FindingKind::gap, "",
     "{slower} takes {%fraction} ({@ms}) longer than {faster}. Under the profiler its kernels take "
     "{@kernels_ms} against {@other_kernels_ms}."},
    {FindingKind::no_gap, "", "{slower} and {faster} are within {%smallest}: no gap to explain."},
    {FindingKind::baseline_slower, "",
     "{faster} is the faster. To see why {slower} is slower, give the two in the other order."},
    {FindingKind::not_timed, "",
     "Nothing can be said of the speed without a timed run of each; trace --times makes one."},
    {FindingKind::noisy_gap, "",
     "The interval for {slower} and {faster} includes 1, so the gap may be noise: time for "
     "longer."},
    {FindingKind::gap_without_profile, "",
     "{slower} takes {%fraction} ({@ms}) longer than {faster}. Without a whole profile of both on "
     "a GPU, the cause is not known."},
    {FindingKind::incomplete_profile, "Not seen",
     "The profiler dropped {#dropped} records of {side}, so its counts are too low."},
    {FindingKind::unseen, "Not seen", "{what}, since {why}."},
    {FindingKind::unknown_gap, "Not known", "No one cause accounts for much of the gap."},
    {FindingKind::unknown_in_kernel, "Not known",
     "No difference that was seen can cost that much."},
    {FindingKind::unknown_outside_kernels, "Not known, outside the kernels",
     "No count of waits, copies or allocations can cost that much.",
     "Look at the host's own work, in Nsight Systems."},

    {FindingKind::uncoalesced, "A layout or iteration order that does not coalesce",
     "A request touches {~value} sectors against {~against}, {~waste} times what its bytes need.",
     "Let the policy's first index, or the innermost nested range, run along the View's stride of "
     "1: declare the View with Kokkos::LayoutLeft if that is its first index, and "
     "Kokkos::LayoutRight if its last.",
     "Let threadIdx.x run along the array's stride of 1."},
    {FindingKind::crosswise, "Reads along one index and writes along the other",
     "A request touches {~value} sectors against {~against}, and no layout serves both ways. "
     "{faster} turns its data in shared memory.",
     "Give each team a tile in scratch, Kokkos::View<T[32][33], Kokkos::LayoutRight, "
     "ScratchSpace>: fill it along one View's stride of 1, call team.team_barrier(), and empty it "
     "along the other's.",
     "Fill a tile of shared memory along one array's stride of 1, and empty it along the other's."},
    {FindingKind::tile, "MDRangePolicy's tile",
     "Blocks have {#value} threads against {#against}, and just starting so many takes about "
     "{%starting} of the time.",
     "Give a tile of 256: Kokkos::MDRangePolicy<Kokkos::Rank<{#rank}>>(lower, upper, "
     "{tile}).{newer}"},
    {FindingKind::reduction_tile, "MDRangePolicy's tile",
     "In a reduction only a tile's worth of each block works: {#working} threads of {#block}.",
     "Give a tile of 256: Kokkos::MDRangePolicy<Kokkos::Rank<{#rank}>>(lower, upper, "
     "{tile}).{newer}"},
    {FindingKind::small_blocks, "Too little work in a block",
     "Blocks have {#value} threads against {#against}, and just starting so many takes about "
     "{%starting} of the time.",
     "RangePolicy picks its own block size, so give each index several elements: "
     "Kokkos::RangePolicy<>(0, m) with m = (n + 3) / 4, and for (int j = i; j < n; j += m) inside. "
     "With teams, make them larger: Kokkos::TeamPolicy<>(league, 256).",
     "Use blocks of 256 threads, or give each thread several elements."},
    {FindingKind::idle_threads, "A team size or vector length that leaves threads idle",
     "{%value} of the threads work, {#working} in a team of {#block}, against {%against}.",
     "Fit both to the nested ranges instead of Kokkos::AUTO, Kokkos::TeamPolicy<>(league, "
     "team_size, vector_length), or give each team more items.",
     "Fit the block to its work."},
    {FindingKind::nested_parallelism, "Missing nested parallelism",
     "It runs on {#value} threads against {#against}.",
     "Give each index a team, Kokkos::TeamPolicy<>(n, Kokkos::AUTO), and make the inner loop a "
     "parallel_for or parallel_reduce over Kokkos::TeamThreadRange(team, m)."},
    {FindingKind::few_blocks, "Too few threads to fill the card",
     "It runs on {#value} threads against {#against}, and the card holds {#room}.",
     "Use more or larger teams: Kokkos::TeamPolicy<>(league, 256).", "Launch more blocks."},
    {FindingKind::reduction_blocks, "A reduction's few blocks",
     "It runs on {#value} threads against {#against}, and the card holds {#room}.",
     "Reduce over a flat Kokkos::RangePolicy<>(0, n), or over teams with a nested "
     "parallel_reduce."},
    {FindingKind::compare_and_swap, "A compare-and-swap loop",
     "It tries {#value} swaps against {#against}.",
     "Use an atomic that the hardware has: Kokkos::atomic_add, atomic_min or atomic_max on an int, "
     "or atomic_add on a float or double.",
     "Use an atomic that the hardware has, such as atomicAdd."},
    {FindingKind::more_atomics, "More atomics", "It makes {#value} against {#against}.",
     "Sum within the team first, Kokkos::parallel_reduce(Kokkos::TeamThreadRange(team, n), ...), "
     "and make one atomic for each team.",
     "Sum within the warp first."},
    {FindingKind::system_loads, "Volatile loads, which have the whole system's scope",
     "Warps make {#value} of them against {#against}.",
     "Read the flag seldom: if (step % 32 == 0) flag = *volatile_pointer."},
    {FindingKind::spills, "Spills",
     "With {#registers} registers, warps go to local memory {#value} times against {#against}.",
     "Allow more registers with fewer threads or resident teams: Kokkos::LaunchBounds<256, 1>.",
     "Allow more registers: __launch_bounds__(256, 1), and no -maxrregcount."},
    {FindingKind::private_array, "A private array in local memory",
     "Warps go to it {#value} times against {#against}.",
     "Index it only with what the compiler knows: make its length and the loop's a template "
     "parameter, Kokkos::Array<T, N>, so that the loop unrolls.",
     "Index it only in loops that unroll."},
    {FindingKind::bank_conflicts, "Bank conflicts in scratch",
     "An access takes {~value} times the passes that it needs, against {~against}.",
     "Pad each row by one element, and name the layout: Kokkos::View<T[32][33], "
     "Kokkos::LayoutRight, ScratchSpace>.",
     "Pad each row by one element."},
    {FindingKind::narrow_accesses, "Narrower loads and stores",
     "A thread moves {~value} bytes at a time, against {~against}.",
     "Copy whole aligned structs: struct alignas(16) Pack { float v[4]; }, in a "
     "Kokkos::View<Pack*>.",
     "Load and store float4 or int4."},
    {FindingKind::narrow_scratch, "Narrower accesses to scratch",
     "A thread moves {~value} bytes at a time, against {~against}.",
     "The compiler does not know how scratch is aligned. Copy whole alignas(16) structs, from "
     "team.team_scratch(0).get_shmem_aligned(bytes, 16).",
     "Copy whole alignas(16) structs."},
    {FindingKind::integer_division, "Integer division",
     "Warps execute {#value} instructions against {#against}, and division is {%part} of the "
     "extra.",
     "Make the divisor a constant or a template parameter, or step the indices instead of / and %.",
     "Make the divisor a constant, or use a grid of more dimensions."},
    {FindingKind::wide_indices, "64-bit index arithmetic",
     "Warps execute {#value} instructions against {#against}, and 64-bit integers are {%part} of "
     "the extra.",
     "Add Kokkos::IndexType<int> to the policy, and keep indices in int; in a hot loop, take "
     "&view(row, 0) once and index that.",
     "Keep indices in int."},
    {FindingKind::thin_teams, "Too little work for a team's set-up",
     "Warps execute {#value} instructions against {#against}: {#each_thread} more for each thread, "
     "as league, scratch and nested ranges cost.",
     "Give each team a longer tile, so that its nested ranges take several steps: "
     "Kokkos::TeamPolicy<>(league / 8, team_size)."},
    {FindingKind::vector_ranges, "Short vector ranges",
     "Warps execute {#value} instructions against {#against}: {#each_range} more for each "
     "ThreadVectorRange, which ends with integer divisions unless there are 32 lanes.",
     "Join it and the range around it into one Kokkos::TeamVectorRange(team, rows * columns), or "
     "without scratch use an MDRangePolicy."},
    {FindingKind::mdrange_overhead, "Too little work for MDRangePolicy's set-up",
     "Warps execute {#value} instructions against {#against}: {#each_index} more for each index, "
     "as its loops over tiles and their bounds cost.",
     "Give each index several elements: shorten the last extent to m = (n + 7) / 8, with "
     "for (int j = first; j < n; j += m) inside."},
    {FindingKind::more_instructions, "More instructions",
     "Warps execute {#value} against {#against}, and the class '{class}' is {%part} of the extra.",
     "Compare the inner loops. A nested range has a run-time stride, so it is not unrolled like a "
     "loop of fixed length.",
     "Compare the inner loops."},
    {FindingKind::exact_maths, "Exact maths against fast maths",
     "Warps execute {#value} instructions against {#against}, and only {faster} has the hardware's "
     "approximate roots, quotients and functions.",
     "Build both with --use_fast_math, or neither. It changes the answers too."},
    {FindingKind::register_limit, "Registers limit the resident threads",
     "With {#value} against {#against}, occupancy is {%occupancy} against {%other_occupancy}.",
     "Add Kokkos::LaunchBounds<{#block}, {#resident}> to the policy.",
     "Add __launch_bounds__({#block}, {#resident})."},
    {FindingKind::scratch_limit, "Scratch limits the resident threads",
     "With {#value} bytes against {#against}, occupancy is {%occupancy} against "
     "{%other_occupancy}.",
     "Ask for less in set_scratch_size(0, Kokkos::PerTeam(bytes)), or share it in a larger team.",
     "Use less shared memory for each thread."},
    {FindingKind::crowded_cache, "Scratch takes the cache's room",
     "It lives on the L1 cache, and has about {#value} KiB of it against {#against}.",
     "Keep what belongs to one thread in local variables, not in scratch. Each team costs 1 KiB "
     "even with none, so use fewer and larger teams: Kokkos::TeamPolicy<>(league, 512).",
     "Use less shared memory, or fewer and larger blocks."},
    {FindingKind::crowding_threads, "Too many threads for the cache",
     "It lives on the L1 cache, and has less of it for more threads: an occupancy of {%value} "
     "against {%against}.",
     "Keep half as many teams resident: Kokkos::Experimental::prefer(policy, "
     "Kokkos::Experimental::DesiredOccupancy(50)).",
     "Keep half as many blocks resident, by a low cudaFuncAttributePreferredSharedMemoryCarveout."},
    {FindingKind::extra_kernels, "Kernels that {faster} does not have", "",
     "Fuse them into their neighbours. If one fills a new View, make that with "
     "Kokkos::view_alloc(Kokkos::WithoutInitializing, label).",
     "Fuse them into their neighbours."},
    {FindingKind::allocations, "Allocations", "It makes {#value} against {#against}.",
     "Make each View once, outside the loop: making or freeing one also waits for the device.",
     "Allocate once, outside the loop."},
    {FindingKind::large_functor, "A large functor",
     "{#value} launches against {#against} have one of 512 bytes or more, which Kokkos copies to "
     "the device after a wait for the one before.",
     "Capture less, or up to 4 KiB pass Kokkos::Experimental::require(policy, "
     "Kokkos::Experimental::WorkItemProperty::HintLightWeight)."},
    {FindingKind::copies, "Copies and memsets", "It makes {#value} against {#against}.",
     "Keep the data on the device, reduce into a device View, and give the rest an instance: "
     "Kokkos::deep_copy(space, to, from).",
     "Keep the data on the device."},
    {FindingKind::fences, "Fences", "It waits for the device {#value} times against {#against}.",
     "Drop Kokkos::fence() between kernels on one instance, which run in order; write "
     "Kokkos::deep_copy(space, to, from), since without an instance it fences twice; and reduce "
     "into a device View instead of a scalar.",
     "Wait only where the host needs a result, and use cudaMemcpyAsync."},
    {FindingKind::more_launches, "More launches", "It makes {#value} against {#against}.",
     "Fuse small kernels."},
    {FindingKind::short_launches, "Kokkos's dispatch of short kernels",
     "{#value} launches end before the host has made the next, so the card waits for each.",
     "Fuse them: one Kokkos::parallel_for can do the work of several that have one range."},
    {FindingKind::dispatch, "Slower dispatch",
     "The host spends {@value} launching, against {@against}.",
     "Fuse small kernels, and capture fewer Views.", "Fuse small kernels."},

    {FindingKind::contraction, "Rounding, by contraction",
     "{side} has {#value} fused multiply-adds against {other}'s {#against}, in place of separate "
     "operations.",
     "Build both with --fmad=false (-ffp-contract=off for a host or Clang), and write fma where it "
     "is wanted."},
    {FindingKind::reciprocal, "Rounding, by a reciprocal",
     "{other} divides where {side} multiplies by a reciprocal, which is itself rounded.",
     "Write both as x / c, or both as x * (1 / c)."},
    {FindingKind::fast_maths, "Rounding, by fast maths",
     "{side} uses the hardware's approximate functions where {other} uses exact ones.",
     "Drop --use_fast_math, --prec-div=false and intrinsics such as __sinf from {side}, or give "
     "them to both."},
    {FindingKind::precision, "Rounding, by float against double",
     "'{output}' holds {type}s, but {side} has {#value} instructions in or to the other precision, "
     "against {other}'s {#against}.",
     "Give literals, temporaries and functions one type on both sides: 0.1f for 0.1, or "
     "Real(0.1)."},
    {FindingKind::order, "Rounding, by the order of operations",
     "Both do the same arithmetic, and '{output}' differs by {~distance} at most.",
     "Write the terms in one order on both sides, or allow it with --tolerance."},
    {FindingKind::order_of_reduction, "Rounding, by the order of a reduction",
     "'{output}' differs by {~distance} at most, and a sum's order depends on its threads.",
     "For identical bits, add a fixed number of partial sums in a fixed order instead of "
     "parallel_reduce; or allow it with --tolerance."},
    {FindingKind::float_atomics, "Rounding, by float atomics",
     "{side} has them, and its '{output}' changes from run to run by up to {~distance}.",
     "Add in a fixed order, or as integers, instead of Kokkos::atomic_add; or allow it with "
     "--tolerance."},
    {FindingKind::race, "A race",
     "From the same memory, {side} gives other values in {#large} of {#compared} elements of "
     "'{output}' from run to run.",
     "Look for a missing team.team_barrier(), which no nested parallel_for implies, or two threads "
     "that write one element. compute-sanitizer --tool racecheck finds those in scratch."},
    {FindingKind::stray_read, "A read out of range, or of memory that was never written",
     "{side} repeats itself, but {#large} of {#compared} elements of '{output}'{where} change with "
     "the bytes around the arrays and in unwritten ones.",
     "Check the bounds of what those elements read, and set outputs and temporaries before adding "
     "to them. Kokkos_ENABLE_DEBUG_BOUNDS_CHECK=ON stops at a bad index."},
    {FindingKind::skipped_elements, "Elements that are never written",
     "{side} leaves {#large} of the {#compared} in '{output}' as they were.",
     "Check the policy's range, and the index that is stored to."},
    {FindingKind::edge, "A fault at an edge or tail",
     "What is wrong in '{output}', {#large} of {#compared} elements, lies{where}.",
     "Check the bounds and halos there. A policy's upper bound is not included, and a count of "
     "tiles must round up: (n + tile - 1) / tile."},
    {FindingKind::transposed, "A transposed result",
     "{side}'s '{output}' has {other}'s values, with the dimensions reversed.",
     "A GPU's default layout is LayoutLeft: name Kokkos::LayoutRight for a View of C arrays, or "
     "swap the indices."},
    {FindingKind::shifted, "A shifted result",
     "At each index, {side}'s '{output}' has {other}'s value for that index plus [{shift}].",
     "Check the policy's lower bounds, and the halo's offset."},
    {FindingKind::permuted, "Values in the wrong places",
     "{#large} elements of {side}'s '{output}' have {other}'s values in another order.",
     "Check the layout and the indices, and any order that atomics decide."},
    {FindingKind::logic, "Other arithmetic, not rounding",
     "{#large} of {#compared} elements of '{output}' differ by up to {~distance} of their size, at "
     "no edge and with no shift or transposition.",
     "Compare the two sources' formulas, constants and indices for the first such element."},
    {FindingKind::unknown_rounding, "Rounding, of a source that is not known",
     "'{output}' differs by {~distance} at most.",
     "Build both with --fmad=false and -ffp-contract=off and without fast maths, then compare the "
     "order of sums."},
    {FindingKind::unknown_scatter, "Rounding that changes from run to run",
     "{side}'s '{output}' moves by up to {~distance}, so the order of a sum is left to chance.",
     "Look for atomics, and for dynamic schedules."},
    {FindingKind::unknown_difference, "Not known",
     "'{output}' differs by up to {~distance}, which either rounding or a slightly wrong constant "
     "could give."},
};

}  // namespace

const CausePhrases* phrases_of(FindingKind kind) {
  for (const CausePhrases& phrases : cause_phrases) {
    if (kind == phrases.kind) return &phrases;
  }
  return nullptr;
}

}  // namespace parity::report
