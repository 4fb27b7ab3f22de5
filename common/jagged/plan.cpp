#include "jagged/plan.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace parity::jagged {
namespace {

// Both fix where segments are cut, so they are part of the order of arithmetic.
constexpr std::int64_t shortest_segment = 256;
constexpr double most_partials = 8192;

std::int64_t segments_of(std::int64_t length, std::int64_t segment_ticks) {
  return std::max<std::int64_t>(1, divide_up(length, segment_ticks));
}

/// Short segments fill the chip when rows are few. They double until their partial sums take at
/// most a fifth of the bytes of the inputs and outputs.
std::int64_t choose_segment_ticks(const std::vector<std::int64_t>& falling_lengths, double bytes) {
  const int rows = static_cast<int>(falling_lengths.size());
  const double allowed = std::min(most_partials, bytes / 5 / (job_pairs * sizeof(Amounts)));
  for (std::int64_t segment_ticks = shortest_segment;; segment_ticks *= 2) {
    std::int64_t partials = 0;
    for (int table = 0; table < rows; table += group_rows) {
      const std::int64_t segments = segments_of(falling_lengths[table], segment_ticks);
      if (segments > 1) partials += segments * divide_up(rows - table, asking_rows);
    }
    if (partials <= allowed) return segment_ticks;
  }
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
  const std::int64_t segment_ticks = choose_segment_ticks(lengths, workspace.problem().work.bytes);

  // A job's time follows its asking rows' length, so those with the longest start first.
  std::vector<Job> jobs;
  std::vector<Job> splits;
  int partials = 0;
  for (int asking = 0; asking < rows; asking += group_rows) {
    for (int table = asking % asking_rows; table <= asking; table += asking_rows) {
      const auto segments = static_cast<int>(segments_of(lengths[table], segment_ticks));
      for (int segment = 0; segment < segments; ++segment) {
        jobs.push_back({table, asking, segment, segments, partials});
      }
      if (segments == 1) continue;
      splits.push_back({table, asking, 0, segments, partials});
      partials += segments;
    }
  }
  // Jobs that run together then read the same stretch of time, which stays in cache.
  std::stable_sort(jobs.begin(), jobs.end(), [](const Job& a, const Job& b) {
    return a.segment * b.segments < b.segment * a.segments;
  });

  return {workspace.constant("order", order),
          rows,
          upload(workspace, "jobs", jobs),
          static_cast<int>(jobs.size()),
          upload(workspace, "splits", splits),
          static_cast<int>(splits.size()),
          workspace.temporary<Amounts>("partials", partials * job_pairs)};
}

}  // namespace parity::jagged
