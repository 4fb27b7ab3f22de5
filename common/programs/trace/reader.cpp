// The first pass checks the file and learns its arrays. The second puts each write in its place,
// keeping only the half of its fingerprint that suits the array's type.
#include <algorithm>
#include <cmath>

#include "core/model/kernel_name.hpp"
#include "programs/trace/lifetimes.hpp"
#include "programs/trace/record_stream.hpp"

namespace parity::trace {
namespace {

bool is_sound(const Sums& sums) {
  return sums.absolute >= 0 && sums.squares >= 0 &&
         std::isfinite(sums.plain + sums.absolute + sums.squares + sums.weighted[0] +
                       sums.weighted[1]);
}

void add_fact(const RecordStream& file, std::map<std::string, std::string>& facts) {
  const auto record = file.record<FactRecord>();
  const std::string text = file.text(record);
  file.require(record.key_bytes <= text.size(), "a key longer than its record");
  facts[text.substr(0, record.key_bytes)] = text.substr(record.key_bytes);
}

template <class Item, class Test>
void erase_where(std::vector<Item>& items, const Test& test) {
  items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
}

class Reader {
 public:
  Trace read(const MappedFile& file, const std::string& name) {
    trace_.file = file;
    RecordStream first(file.bytes, name);
    while (const std::optional<Tag> tag = first.next()) survey(*tag, first);
    trace_.version = first.header().version;
    trace_.rank = first.header().rank;
    trace_.ranks = first.header().ranks;
    trace_.finished = first.header().ending == 1 && trace_.facts.count("failure") == 0;
    trace_.fill = std::strtoul(trace_.fact("fill").c_str(), nullptr, 10);
    trace_.regions.sort();
    if (trace_.version == 1) keep_last_states();
    for (const Kept& kept : trace_.kept) {
      if (kept.is_handover() || kept.place == 0) continue;
      lifetimes_[kept.allocation].contents = trace_.contents(kept);
    }
    trace_.arrays = gather_arrays(lifetimes_, trace_.kernels);
    lay_out_steps();
    translate_numbers();

    RecordStream second(file.bytes, name);
    for (std::uint64_t left = records_; left > 0; --left) {
      if (second.next() == Tag::write) place_write(second);
    }
    drop_unused_writes();
    place_kept();
    // The last launches' fingerprints were still on their way.
    while (!trace_.finished && !trace_.steps.empty() &&
           trace_.steps.back().first_write == trace_.steps.back().end_write) {
      trace_.steps.pop_back();
    }
    erase_where(trace_.kept, [&](const Kept& kept) { return kept.steps > trace_.steps.size(); });
    return std::move(trace_);
  }

 private:
  /// A step of the file. One more follows the last, for the looks at exit.
  struct Recorded {
    std::uint32_t kernel = none;
    std::uint32_t source = none;
    bool downloads = false;
    std::array<std::uint32_t, 2> writes{};  ///< after it, and before it
    std::array<std::uint32_t, 2> step{};
    std::uint32_t launch = 0;
    std::uint32_t steps_before = 0;  ///< of the trace's
    bool has_host_step = false;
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
    added.shared_name = name_of(added);
    added.name = unique_name(added);
  }

  /// Numbers a name's second kernel, and each lambda that has no number of its own.
  std::string unique_name(const TracedKernel& kernel) {
    const std::string& name = kernel.shared_name;
    const int use = ++name_uses_[name];
    if (!kernel.is_launch() || (use == 1 && kernel.symbol.rfind('+', 0) != 0)) return name;
    return concat(name, name.find('#') == std::string::npos ? '#' : '.', use);
  }

  void add_place(const RecordStream& file) {
    const auto place = file.record<PlaceRecord>();
    (place.array != none ? lifetime(file, place.array).callers
                         : kernel(file, place.kernel).callers) = file.text(place);
  }

  void add_label(const RecordStream& file) {
    const auto record = file.record<LabelRecord>();
    Lifetime& life = lifetime(file, record.array);
    life.bytes = record.bytes;
    life.label = file.text(record);
    file.require(record.how <= Labelled::piece, "an unknown kind of label");
    life.how = record.how;
  }

  /// Kokkos probes the GPU and sets up its locks before it loads its tools.
  void forget_start_up() {
    const auto is_programs = [](const TracedKernel& kernel) {
      return kernel.is_launch() && !sets_up_kokkos(kernel.symbol);
    };
    if (std::any_of(trace_.kernels.begin(), trace_.kernels.end(), is_programs)) return;
    trace_.untraced.clear();
    for (Lifetime& life : lifetimes_) {
      if (life.released != none) life.how = Labelled::own;
    }
  }

  void note_download(Lifetime& life) {
    life.last_download = next_step() - 1;
    if (next_step() > 0) recorded_[next_step() - 1].downloads = true;
  }

  /// Until `place_kept`, its steps are the file's, and its write says whether it came after a look
  /// before the next step.
  void add_kept(const RecordStream& file) {
    const auto record = file.record<KeptRecord>();
    file.require(record.occasion <= Occasion::reduction && record.place % 8 == 0 &&
                     (record.place == 0 ||
                      (record.bytes <= file.end() && record.place <= file.end() - record.bytes)),
                 "values that the file does not have");
    bool follows_look = false;
    if (record.occasion != Occasion::reduction) {
      Lifetime& life = lifetime(file, record.array);
      follows_look = life.last_look_before == next_step();
      if (record.occasion == Occasion::download) note_download(life);
    }
    trace_.kept.push_back({record.occasion, none,
                           record.occasion == Occasion::reduction ? none : record.array,
                           next_step(), follows_look ? 1U : 0U, record.offset, record.bytes,
                           record.hash, record.place});
  }

  /// Format 1 has no values, but its last fingerprints stand for them.
  void keep_last_states() {
    for (std::uint32_t number = 0; number < lifetimes_.size(); ++number) {
      const Lifetime& life = lifetimes_[number];
      trace_.kept.push_back({Occasion::freed, none, number, std::min(life.released, next_step()), 1,
                             0, life.bytes, 0, 0});
    }
  }

  void add_span(const RecordStream& file) {
    const auto span = file.record<SpanRecord>();
    file.require(span.activity <= Activity::loop, "an unknown kind of time");
    if (span.activity == Activity::kernel) kernel(file, span.kernel);
    if (span.activity == Activity::start_up) forget_start_up();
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
    if (write.before != 0) life.last_look_before = write.step;
    ++recorded_[write.step].writes[write.before];
  }

  void survey(Tag tag, const RecordStream& file) {
    ++records_;
    switch (tag) {
      case Tag::fact: return add_fact(file, trace_.facts);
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
      case Tag::read: {
        const auto read = file.record<ReadRecord>();
        lifetime(file, read.array);
        return kernel(file, read.kernel).reads.push_back(read.array);
      }
      case Tag::source:
        file.require(next_step() > 0, "a source of no step");
        lifetime(file, recorded_[next_step() - 1].source = file.record<SourceRecord>().array);
        return;
      case Tag::race: {
        const auto race = file.record<RaceRecord>();
        lifetime(file, race.array);
        for (const std::uint32_t number : race.kernels) kernel(file, number);
        return trace_.races.push_back(race);
      }
      case Tag::region: {
        const auto region = file.record<RegionRecord>();
        return trace_.regions.add(region.start, region.end);
      }
      case Tag::kept: return add_kept(file);
      case Tag::place: return add_place(file);
      case Tag::address: {
        const auto address = file.record<AddressRecord>();
        auto& given = lifetime(file, address.array).addresses;
        const auto is_same = [&](const auto& old) { return old.first == address.offset; };
        given.erase(std::remove_if(given.begin(), given.end(), is_same), given.end());
        given.emplace_back(address.offset, address.times);
        return;
      }
      case Tag::contents:
      case Tag::pause: return;
      case Tag::download: return note_download(lifetime(file, file.record<DownloadRecord>().array));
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
    TracedKernel& host = trace_.kernels.emplace_back();
    host.name = host.shared_name = name_of(host);
    trace_.steps.reserve(recorded_.size());
    std::uint32_t writes = 0;
    for (std::uint32_t number = 0; number < recorded_.size(); ++number) {
      Recorded& step = recorded_[number];
      step.launch = trace_.launches;
      step.steps_before = trace_.steps.size();
      step.has_host_step = step.writes[1] > 0;
      for (const int before : {1, 0}) {
        if (before != 0 ? step.writes[1] == 0 : step.kernel == none) continue;
        const std::uint32_t kernel = before != 0 ? host_code : step.kernel;
        const bool reports = before == 0 && (step.downloads || trace_.kernels[kernel].reduces);
        step.step[before] = static_cast<std::uint32_t>(trace_.steps.size());
        trace_.steps.push_back(
            {kernel, writes, writes, step.launch, number, reports,
             before == 0 && step.source != none ? lifetimes_[step.source].array : none});
        writes += step.writes[before];
        trace_.launches += trace_.kernels[kernel].is_launch() ? 1 : 0;
      }
    }
    trace_.writes.assign(writes, Write{0, none, 0, none, {}});
  }

  /// From the file's numbers for allocations and steps to the trace's own.
  void translate_numbers() {
    for (TracedKernel& kernel : trace_.kernels) {
      for (std::vector<std::uint32_t>* arrays : {&kernel.reach, &kernel.reads}) {
        for (std::uint32_t& entry : *arrays) entry = lifetimes_[entry].array;
        std::sort(arrays->begin(), arrays->end());
        arrays->erase(std::unique(arrays->begin(), arrays->end()), arrays->end());
        if (!arrays->empty() && arrays->back() == none) arrays->pop_back();
      }
    }
    for (RaceRecord& race : trace_.races) race.array = lifetimes_[race.array].array;
    erase_where(trace_.races, [](const RaceRecord& race) { return race.array == none; });
    for (const Lifetime& life : lifetimes_) trace_.allocations.push_back({life.array, life.bytes});
    last_writes_.assign(lifetimes_.size(), none);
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
    // Lockstep may change an array once more in the same step.
    std::uint32_t& last = last_writes_[write.array];
    if (last == none || trace_.writes[last].step != step) last = trace_.steps[step].end_write++;
    trace_.writes[last] = {step, array, write.array, since < recorded.launch ? since : none,
                           state_of(write.contents, trace_.arrays[array].element)};
  }

  /// Closes the gaps that writes to Kokkos's own memory left.
  void drop_unused_writes() {
    std::uint32_t kept = 0;
    for (Step& step : trace_.steps) {
      const std::uint32_t first = kept;
      for (std::uint32_t write = step.first_write; write < step.end_write; ++write) {
        trace_.writes[kept++] = trace_.writes[write];
      }
      step.first_write = first;
      step.end_write = kept;
    }
    trace_.writes.resize(kept);
  }

  void place_kept() {
    erase_where(trace_.kept, [&](const Kept& kept) {
      return kept.allocation != none && lifetimes_[kept.allocation].array == none;
    });
    for (Kept& kept : trace_.kept) {
      const Recorded& next = recorded_[kept.steps];
      kept.steps = next.steps_before + (kept.write != 0 && next.has_host_step ? 1 : 0);
    }
    std::stable_sort(trace_.kept.begin(), trace_.kept.end(),
                     [](const Kept& a, const Kept& b) { return a.steps < b.steps; });
    last_writes_.assign(lifetimes_.size(), none);
    std::uint32_t write = 0;
    for (Kept& kept : trace_.kept) {
      for (; write < trace_.writes.size() && trace_.writes[write].step < kept.steps; ++write) {
        last_writes_[trace_.writes[write].allocation] = write;
      }
      kept.write = kept.allocation != none ? last_writes_[kept.allocation] : none;
      if (kept.allocation != none) kept.array = lifetimes_[kept.allocation].array;
    }
  }

  Trace trace_;
  std::vector<Lifetime> lifetimes_;
  std::vector<Recorded> recorded_{1};
  std::vector<std::uint32_t> last_writes_;  ///< by allocation
  std::map<std::string, int> name_uses_;
  std::uint64_t records_ = 0;
};

}  // namespace

std::string name_of(const TracedKernel& kernel) {
  switch (kernel.action) {
    case Action::upload: return "(upload)";
    case Action::copy: return "(copy)";
    case Action::fill: return "(fill)";
    case Action::host_code: return "(host)";
    default:
      return traced_kernel_name(kernel.label,
                                kernel.symbol.rfind('+', 0) == 0 ? "" : kernel.symbol);
  }
}

std::string Trace::fact(const std::string& key) const {
  const auto found = facts.find(key);
  return found != facts.end() ? found->second : "";
}

std::optional<std::string> why_gpu_is_unseen(const Trace& trace) {
  const bool failed_to_start = trace.facts.count("no cuda") > 0;
  // MPI may start CUDA in a program that never uses it.
  if (trace.facts.count("unseen gpu") == 0 &&
      !(failed_to_start && trace.launches == 0 && trace.facts.count("kokkos") == 0))
    return {};
  return failed_to_start ? trace.fact("no cuda")
                         : "the driver did not load the tracing library. Install the CUDA Toolkit "
                           "with CUPTI, build "
                           "Parity with it, and let CUDA_INJECTION64_PATH reach the program";
}

std::map<std::string, std::string> read_facts(const std::string& path) {
  const MappedFile file = MappedFile::open(path);
  RecordStream records(file.bytes, path);
  std::map<std::string, std::string> facts;
  while (const std::optional<Tag> tag = records.next()) {
    if (tag == Tag::fact) add_fact(records, facts);
  }
  return facts;
}

Trace read_trace(const MappedFile& file, const std::string& name) {
  return Reader().read(file, name);
}

Trace read_trace(const std::string& path) { return read_trace(MappedFile::open(path), path); }

}  // namespace parity::trace
