#include "scenarios/jagged/plan.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace parity::jagged {
namespace {

// These fix where segments are cut, so they are part of the order of arithmetic.
constexpr std::int64_t smallest_segment = 256;
constexpr double most_partials = 8192;
constexpr std::int64_t staged_per_step = 8;

/// A group of table rows and its asking rows, before they are cut into segments.
struct Whole {
  int first_table;
  int first_asking;
  std::int64_t steps;  ///< an estimate of its time

  int segments(std::int64_t segment_steps) const {
    return static_cast<int>(std::max<std::int64_t>(1, divide_up(steps, segment_steps)));
  }
};

/// Longest first.
std::vector<Whole> wholes_of(const std::vector<std::int64_t>& falling_lengths) {
  const int rows = static_cast<int>(falling_lengths.size());
  std::vector<Whole> wholes;
  for (int table = 0; table < rows; table += group_rows) {
    for (int asking = table; asking < rows; asking += asking_rows) {
      // No table is staged for rows that have no interval.
      const std::int64_t asked = falling_lengths[asking];
      const std::int64_t staged = falling_lengths[table] / staged_per_step;
      wholes.push_back({table, asking, asked > 1 ? asked + staged : 0});
    }
  }
  std::stable_sort(wholes.begin(), wholes.end(),
                   [](const Whole& a, const Whole& b) { return a.steps > b.steps; });
  return wholes;
}

/// Short segments keep the whole chip busy to the end. They grow until their partial sums take at
/// most a fifth of the bytes of the inputs and outputs.
std::int64_t choose_segment_steps(const std::vector<Whole>& wholes, double bytes) {
  const double allowed = std::min(most_partials, bytes / 5 / (job_pairs * sizeof(Amounts)));
  for (std::int64_t steps = smallest_segment;; steps += steps / 32) {
    std::int64_t partials = 0;
    for (const Whole& whole : wholes) {
      if (whole.steps <= steps) break;
      partials += whole.segments(steps);
    }
    if (partials <= allowed) return steps;
  }
}

struct SizedJob {
  Job job;
  std::int64_t steps;
};

/// The short ones fill the gaps at the end. As segments shrink with time, those that run together
/// also read the same stretch of it, which stays in cache.
std::vector<Job> longest_first(std::vector<SizedJob> sized) {
  std::stable_sort(sized.begin(), sized.end(),
                   [](const SizedJob& a, const SizedJob& b) { return a.steps > b.steps; });
  std::vector<Job> jobs(sized.size());
  std::transform(sized.begin(), sized.end(), jobs.begin(),
                 [](const SizedJob& each) { return each.job; });
  return jobs;
}

const Job* upload(Workspace& workspace, const std::string& label, const std::vector<Job>& jobs) {
  std::vector<std::int32_t> words(jobs.size() * sizeof(Job) / sizeof(std::int32_t));
  if (!jobs.empty()) std::memcpy(words.data(), jobs.data(), jobs.size() * sizeof(Job));
  return reinterpret_cast<const Job*>(workspace.constant(label, words).data);
}

}  // namespace

std::vector<std::int64_t> row_lengths(const Array& offset) {
  const auto* first = offset.data<std::int64_t>();
  std::vector<std::int64_t> lengths(offset.size() - 1);
  for (std::size_t row = 0; row < lengths.size(); ++row) lengths[row] = first[row + 1] - first[row];
  return lengths;
}

Plan upload_plan(Workspace& workspace) {
  std::vector<std::int64_t> lengths = row_lengths(workspace.problem().array("offset"));
  const int rows = static_cast<int>(lengths.size());
  std::vector<std::int32_t> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return lengths[a] > lengths[b]; });
  std::sort(lengths.rbegin(), lengths.rend());
  const std::vector<Whole> wholes = wholes_of(lengths);
  const std::int64_t segment_steps = choose_segment_steps(wholes, workspace.problem().work.bytes);

  std::vector<SizedJob> sized;
  std::vector<Job> splits;
  int partials = 0;
  for (const Whole& whole : wholes) {
    const int segments = whole.segments(segment_steps);
    for (int segment = 0; segment < segments; ++segment) {
      const Job job{whole.first_table, whole.first_asking, segment, segments, partials};
      sized.push_back({job, job.share_before(segment + 1, whole.steps) -
                                job.share_before(segment, whole.steps)});
      if (segment == 0 && segments > 1) splits.push_back(job);
    }
    if (segments > 1) partials += segments;
  }
  const std::vector<Job> jobs = longest_first(std::move(sized));

  return {workspace.constant("order", order),
          rows,
          upload(workspace, "jobs", jobs),
          static_cast<int>(jobs.size()),
          upload(workspace, "splits", splits),
          static_cast<int>(splits.size()),
          workspace.temporary<Amounts>("partials", partials * job_pairs)};
}

}  // namespace parity::jagged
