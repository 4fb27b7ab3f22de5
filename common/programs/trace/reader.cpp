// The first pass checks the file and learns its arrays. The second puts each write in its place,
// keeping only the half of its fingerprint that suits the array's type.
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "core/model/kernel_name.hpp"
#include "programs/trace/lifetimes.hpp"
#include "programs/trace/record_stream.hpp"

namespace parity::trace {
namespace {

std::string name_of(const TracedKernel& kernel) {
  switch (kernel.action) {
    case Action::upload: return "(upload)";
    case Action::copy: return "(copy)";
    case Action::fill: return "(fill)";
    case Action::host_code: return "(host)";
    default: return traced_kernel_name(kernel.label, kernel.symbol);
  }
}

bool is_sound(const Sums& sums) {
  return sums.absolute >= 0 && sums.squares >= 0 &&
         std::isfinite(sums.plain + sums.absolute + sums.squares + sums.weighted[0] +
                       sums.weighted[1]);
}

class Reader {
 public:
  Trace read(std::istream& in, const std::string& name) {
    RecordStream first(in, name);
    while (const std::optional<Tag> tag = first.next()) survey(*tag, first);
    trace_.rank = first.header().rank;
    trace_.ranks = first.header().ranks;
    trace_.finished = first.header().finished != 0 && trace_.facts.count("failure") == 0;
    trace_.arrays = gather_arrays(lifetimes_, trace_.kernels);
    lay_out_steps();
    translate_numbers();

    RecordStream second(in, name);
    for (std::uint64_t left = records_; left > 0; --left) {
      if (second.next() == Tag::write) place_write(second);
    }
    // The last launches' fingerprints were still on their way.
    while (!trace_.finished && !trace_.steps.empty() &&
           trace_.steps.back().first_write == trace_.steps.back().end_write) {
      trace_.steps.pop_back();
    }
    return std::move(trace_);
  }

 private:
  /// A step of the file. One more follows the last, for the looks at exit.
  struct Recorded {
    std::uint32_t kernel = none;
    bool downloads = false;
    std::array<std::uint32_t, 2> writes{};  ///< after it, and before it
    std::array<std::uint32_t, 2> step{};
    std::uint32_t launch = 0;
  };

  std::uint32_t next_step() const { return static_cast<std::uint32_t>(recorded_.size() - 1); }

  Lifetime& lifetime(const RecordStream& file, std::uint32_t allocation) {
    file.require(allocation < lifetimes_.size(), "an array that was never allocated");
    return lifetimes_[allocation];
  }

  TracedKernel& kernel(const RecordStream& file, std::uint32_t number) {
    file.require(number < trace_.kernels.size(), "a kernel that was never named");
    return trace_.kernels[number];
  }

  void add_fact(const RecordStream& file) {
    const auto record = file.record<FactRecord>();
    const std::string text = file.text(record);
    file.require(record.key_bytes <= text.size(), "a key longer than its record");
    trace_.facts[text.substr(0, record.key_bytes)] = text.substr(record.key_bytes);
  }

  void add_kernel(const RecordStream& file) {
    const auto record = file.record<KernelRecord>();
    const std::string text = file.text(record);
    file.require(record.action < Action::host_code, "an unknown kind of step");
    file.require(record.label_bytes <= text.size(), "a label longer than its record");
    TracedKernel& added = trace_.kernels.emplace_back();
    added.action = record.action;
    added.reduces = record.reduces != 0;
    added.label = text.substr(0, record.label_bytes);
    added.symbol = text.substr(record.label_bytes);
    added.name = name_of(added);
  }

  void add_label(const RecordStream& file) {
    const auto record = file.record<LabelRecord>();
    Lifetime& life = lifetime(file, record.array);
    life.bytes = record.bytes;
    life.label = file.text(record);
    life.internal = record.internal != 0;
  }

  /// Kokkos probes the GPU and sets up its locks before it loads its tools.
  void forget_start_up() {
    constexpr std::size_t most_allocations = 32;
    if (lifetimes_.size() > most_allocations) return;
    trace_.untraced.clear();
    for (Lifetime& life : lifetimes_) life.internal = life.internal || life.released != none;
  }

  void add_span(const RecordStream& file) {
    const auto span = file.record<SpanRecord>();
    file.require(span.activity <= Activity::start_up, "an unknown kind of time");
    if (span.activity == Activity::kernel) kernel(file, span.kernel);
    if (span.activity == Activity::start_up) forget_start_up();
    // CUPTI gives no times for work that it could not follow to its end.
    if (span.start_ns != 0 && span.start_ns <= span.end_ns) trace_.spans.push_back(span);
  }

  WriteRecord checked_write(const RecordStream& file) {
    const auto write = file.record<WriteRecord>();
    lifetime(file, write.array);
    file.require(
        write.before <= 1 && write.step < next_step() + write.before && write.since <= write.step,
        "a write by a step that was never taken");
    file.require(is_sound(write.contents.wide) && is_sound(write.contents.narrow),
                 "an impossible sum");
    return write;
  }

  void survey_write(const RecordStream& file) {
    const WriteRecord write = checked_write(file);
    Lifetime& life = lifetimes_[write.array];
    if (life.votes.all == 0 && write.before == 0) life.first_writer = recorded_[write.step].kernel;
    life.votes.add(write.contents);
    ++recorded_[write.step].writes[write.before];
  }

  void survey(Tag tag, const RecordStream& file) {
    ++records_;
    switch (tag) {
      case Tag::fact: return add_fact(file);
      case Tag::kernel: return add_kernel(file);
      case Tag::label: return add_label(file);
      case Tag::write: return survey_write(file);
      case Tag::span: return add_span(file);
      case Tag::array:
        lifetimes_.emplace_back().bytes = file.record<ArrayRecord>().bytes;
        lifetimes_.back().born = next_step();
        return;
      case Tag::release:
        lifetime(file, file.record<ReleaseRecord>().array).released = next_step();
        return;
      case Tag::step:
        recorded_.back().kernel = file.record<StepRecord>().kernel;
        kernel(file, recorded_.back().kernel);
        recorded_.emplace_back();
        return;
      case Tag::argument: {
        const auto argument = file.record<ArgumentRecord>();
        file.require(next_step() > 0, "an argument of no step");
        trace_.arguments.push_back(
            {next_step() - 1, static_cast<std::uint32_t>(argument.word), argument.bits});
        return;
      }
      case Tag::reach: {
        const auto reach = file.record<ReachRecord>();
        lifetime(file, reach.array);
        return kernel(file, reach.kernel).reach.push_back(reach.array);
      }
      case Tag::download:
        lifetime(file, file.record<DownloadRecord>().array).last_download = next_step() - 1;
        if (next_step() > 0) recorded_[next_step() - 1].downloads = true;
        return;
      case Tag::untraced: {
        const auto untraced = file.record<UntracedRecord>();
        trace_.untraced[file.text(untraced)] += untraced.count;
        return;
      }
      case Tag::shape: {
        const auto shape = file.record<ShapeRecord>();
        kernel(file, shape.kernel).shape = shape;
        return;
      }
    }
  }

  void lay_out_steps() {
    const auto host_code = static_cast<std::uint32_t>(trace_.kernels.size());
    trace_.kernels.emplace_back().name = name_of(TracedKernel{});
    trace_.steps.reserve(recorded_.size());
    std::uint32_t writes = 0;
    for (std::uint32_t number = 0; number < recorded_.size(); ++number) {
      Recorded& step = recorded_[number];
      step.launch = trace_.launches;
      for (const int before : {1, 0}) {
        if (before != 0 ? step.writes[1] == 0 : step.kernel == none) continue;
        const std::uint32_t kernel = before != 0 ? host_code : step.kernel;
        const bool reports = before == 0 && (step.downloads || trace_.kernels[kernel].reduces);
        step.step[before] = static_cast<std::uint32_t>(trace_.steps.size());
        trace_.steps.push_back({kernel, writes, writes, step.launch, number, reports});
        writes += step.writes[before];
        trace_.launches += trace_.kernels[kernel].is_launch() ? 1 : 0;
      }
    }
    trace_.writes.assign(writes, Write{0, none, 0, none, {}});
  }

  /// From the file's numbers for allocations and steps to the trace's own.
  void translate_numbers() {
    for (TracedKernel& kernel : trace_.kernels) {
      std::vector<std::uint32_t>& reach = kernel.reach;
      for (std::uint32_t& entry : reach) entry = lifetimes_[entry].array;
      std::sort(reach.begin(), reach.end());
      reach.erase(std::unique(reach.begin(), reach.end()), reach.end());
      if (!reach.empty() && reach.back() == none) reach.pop_back();
    }
    for (TracedArray& array : trace_.arrays) {
      if (array.last_download != none) array.last_download = recorded_[array.last_download].step[0];
    }
  }

  void place_write(const RecordStream& file) {
    const WriteRecord write = checked_write(file);
    Recorded& recorded = recorded_[write.step];
    file.require(recorded.writes[write.before]-- > 0, "a change while it was being read");
    const std::uint32_t array = lifetimes_[write.array].array;
    if (array == none) return;
    const std::uint32_t since = recorded_[write.since].launch;
    const std::uint32_t step = recorded.step[write.before];
    // Seeds of 48 bits look like addresses too, and what a kernel makes of them is a result.
    if (trace_.kernel_of(step).is_launch()) trace_.arrays[array].holds_addresses = false;
    trace_.writes[trace_.steps[step].end_write++] = {
        step, array, write.array, since < recorded.launch ? since : none,
        state_of(write.contents, trace_.arrays[array].element)};
  }

  Trace trace_;
  std::vector<Lifetime> lifetimes_;
  std::vector<Recorded> recorded_{1};
  std::uint64_t records_ = 0;
};

/// Closes the gaps that writes to Kokkos's own memory left.
void drop_unused_writes(Trace& trace) {
  std::uint32_t kept = 0;
  for (Step& step : trace.steps) {
    const std::uint32_t first = kept;
    for (std::uint32_t write = step.first_write; write < step.end_write; ++write) {
      trace.writes[kept++] = trace.writes[write];
    }
    step.first_write = first;
    step.end_write = kept;
  }
  trace.writes.resize(kept);
}

}  // namespace

std::string Trace::fact(const std::string& key) const {
  const auto found = facts.find(key);
  return found != facts.end() ? found->second : "";
}

Trace read_trace(std::istream& in, const std::string& name) {
  Trace trace = Reader().read(in, name);
  drop_unused_writes(trace);
  return trace;
}

Trace read_trace(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    refuse("cannot read ", path, ": ", error ? error.message() : "it is not a regular file");
  }
  std::ifstream in(path, std::ios::binary);
  if (!in) refuse("cannot read ", path, ": ", std::strerror(errno));
  return read_trace(in, path);
}

}  // namespace parity::trace
