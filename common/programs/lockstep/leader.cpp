#include "programs/lockstep/leader.hpp"

#include <utility>

#include "core/model/add_once.hpp"
#include "programs/trace/lifetimes.hpp"

namespace parity::programs {
namespace {

bool is_at_step(const Link& link) { return link.pause().moment <= Moment::after_step; }

bool are_level(const Link& a, const Link& b) {
  return a.pause().moment == b.pause().moment && a.pause().array == b.pause().array &&
         a.pause().bytes == b.pause().bytes && a.step() == b.step() && a.kernel() == b.kernel();
}

/// Its values, and a quarter more for their terms.
double bytes_held_for(const Output& output) { return 1.25 * static_cast<double>(output.bytes); }

}  // namespace

Leader::Leader(Process own, Process twin, Plan& plan, Settings settings)
    : own_(std::move(own)), twin_(std::move(twin)), plan_(plan), settings_(std::move(settings)) {}

bool Leader::has_room() const {
  constexpr std::size_t most_events = 1 << 16;
  return bytes_behind_ < settings_.room_bytes && events_.size() < most_events;
}

bool Leader::reach(Index position) {
  while (position >= end() && has_room() && advance()) continue;
  return position < end();
}

bool Leader::advance() {
  for (const Index before = end(); end() == before && !has_ended_;) {
    leave_pause();
    has_ended_ = !await_pause(*own_.door, *own_.link);
    await_twin();
    if (has_ended_) break;
    add_events();
    if (settings_.onlooker) settings_.onlooker(0, settings_.process, *own_.link, plan_);
  }
  return !has_ended_;
}

// A handover on a host is seen only if its value has changed, so either may pause where the other
// does not. A twin that takes other steps is of no more use.
void Leader::await_twin() {
  while (twin_.link) {
    Link& twin = *twin_.link;
    const bool is_paused = twin_is_ahead_ || await_pause(*twin_.door, twin);
    if (has_ended_ && !is_paused) return;
    twin_is_ahead_ = false;
    if (is_paused && !has_ended_ && are_level(*own_.link, twin)) return;
    if (is_paused && !has_ended_ && !is_at_step(*own_.link)) {
      twin_is_ahead_ = true;
      return;
    }
    if (is_paused && !is_at_step(twin)) {
      twin.go_on();
    } else {
      twin_.link.reset();
    }
  }
}

bool Leader::twin_has(Index allocation) const {
  if (!twin_.link || twin_.link->status() != Link::Status::paused) return false;
  const std::vector<LiveArray>& arrays = twin_.link->arrays();
  return allocation < arrays.size() && arrays[allocation].is_live &&
         arrays[allocation].bytes == own_.link->arrays()[allocation].bytes;
}

void Leader::add_events() {
  const Link& link = *own_.link;
  std::vector<Index> changed = link.changed();
  const bool is_step = link.pause().moment == Moment::after_step;
  // What A's step leaves as it was, B's may yet round otherwise.
  if (is_step && twin_.link) {
    for (const Index allocation : twin_.link->changed()) {
      if (allocation < link.arrays().size() && link.arrays()[allocation].is_live)
        add_once(changed, allocation);
    }
  }
  if (is_step || !changed.empty()) {
    Event& event = events_.emplace_back();
    event.kernel =
        plan_.kernel_for(0, is_step ? link.kernels()[link.kernel()] : trace::TracedKernel{});
    event.is_launch = plan_.kernels[0][event.kernel].is_launch();
    event.step = link.step();
    event.launch = link.launches() - (link.kernel() != none && is_at_step(link) &&
                                              link.kernels()[link.kernel()].is_launch()
                                          ? 1
                                          : 0);
    ++launches_[event.kernel];
    if (event.is_launch) allocations_[none] = {nullptr, end() - 1, event.kernel, {}};
    for (const Index allocation : changed) add_output(event, allocation);
  }
  if (link.pause().moment == Moment::handover) add_handover();
}

void Leader::add_output(Event& event, Index allocation) {
  const LiveArray& live = own_.link->arrays()[allocation];
  const auto output = std::make_shared<Output>(
      Output{end() - 1, allocation, plan_.array_for(0, allocation, live), live.bytes, live.print});
  Allocation& known = allocations_[allocation];
  if (known.latest) {
    known.latest->is_latest = false;
    if (known.latest->values) bytes_behind_ += bytes_held_for(*known.latest);
    if (known.latest->has_agreed && !settings_.keeps_all) forget_values(*known.latest);
  } else {
    output->carries_over =
        std::any_of(allocations_.begin(), allocations_.end(), [&](const auto& entry) {
          const OutputPointer& older = entry.second.latest;
          return older && older->bytes != live.bytes &&
                 older->print.unordered == live.print.unordered &&
                 plan_.arrays[0][older->array].label == live.label;
        });
  }
  known.latest = output;
  if (event.is_launch) std::tie(known.writer, known.kernel) = std::pair(end() - 1, event.kernel);
  event.outputs.push_back(output);
  outputs_[output->array].push_back(output);
  unread_.push_back(output);
}

// The twin's host gets what A's does, so that it takes the same turns.
void Leader::add_handover() {
  Link& link = *own_.link;
  const Index allocation = link.pause().array;
  const Allocation& source = allocations_[allocation];
  const bool has_twin = twin_.link && !twin_is_ahead_;
  const bool is_field = source.latest && link.handover().size() > 8 * most_numbers &&
                        !plan_.arrays[0][source.latest->array].partners.empty();
  if (source.writer != none) {
    Event& event = events_.emplace_back();
    event.kernel = source.kernel;
    event.made_at = source.writer;
    event.step = link.step();
    event.launch = source.writer >= begin_ ? (*this)[source.writer].launch : link.launches() - 1;
    event.figures = figures_.read(link.contents(link.handover()), source.kernel,
                                  source.latest ? source.latest->array : none);
    event.hands_field = is_field;
    event.handed_bytes = link.handover().size();
    event.handed_form = figures_.last_form();
    if (has_twin) figures_.add_terms(event.figures, twin_.link->contents(twin_.link->handover()));
  }
  // A whole field stays disturbed, to show how sensitive the numbers are that the host prints.
  if (!has_twin || source.writer == none || is_field) return;
  try {
    twin_.link->handover() = link.handover();
    twin_.link->write_back_handover();
  } catch (const LinkBroken&) {
    twin_.link.reset();
  }
}

/// In units of a fresh disturbance.
double Leader::drift_of(const Output& output) const {
  const Element element = plan_.arrays[0][output.array].element;
  const trace::Fingerprint& twin = twin_.link->arrays()[output.allocation].print;
  if (twin.ordered == output.print.ordered) return 0;
  if (element == Element::integer) return HUGE_VAL;
  return placed_distance(state_of(output.print, element), state_of(twin, element)) /
         disturbance_of(element == Element::f64 ? Scalar::f64 : Scalar::f32);
}

// What B has no array for is never snapped, so its rounding is magnified from step to step. The
// twin's is left to grow likewise, but never so far as to excuse a float in place of a double.
bool Leader::needs_disturbing(const Output& output) {
  constexpr double most_drift = 4;
  if (!twin_has(output.allocation)) return false;
  const Plan::Array& array = plan_.arrays[0][output.array];
  const double most_drift_alone = array.element == Element::f64 ? 1 << 14 : 64;
  const double drift = drift_of(output);
  const double disturbed = allocations_[output.allocation].disturbed;
  if (disturbed < 0 ? drift < 1 / most_drift : drift < disturbed / most_drift / 2) return true;
  return !(drift <= (array.partners.empty() ? most_drift_alone : most_drift));
}

bool Leader::is_wanted(const Output& output) {
  constexpr int tries_for_a_partner = 3;
  if (!plan_.arrays[0][output.array].partners.empty())
    return !output.has_agreed || settings_.keeps_all;
  return ++tries_[{(*this)[std::max(output.position, begin_)].kernel, output.array}] <=
         tries_for_a_partner;
}

void Leader::leave_pause() {
  for (const OutputPointer& output : unread_) {
    if (reads_ && !output->values && (is_wanted(*output) || needs_disturbing(*output)))
      read(*output, true);
  }
  unread_.clear();
  own_.link->go_on();
  if (twin_.link && !twin_is_ahead_) twin_.link->go_on();
}

void Leader::read(Output& output, bool with_twin) {
  constexpr int readings_to_know_form = 3;
  Values& values = output.values.emplace();
  const auto spare =
      std::find_if(spare_buffers_.begin(), spare_buffers_.end(),
                   [&](const std::string& buffer) { return buffer.size() == output.bytes; });
  if (spare != spare_buffers_.end()) {
    values.bytes = std::move(*spare);
    spare_buffers_.erase(spare);
  }
  values.bytes.assign(own_.link->read(output.allocation), output.bytes);
  const Contents own = contents(values);

  Allocation& known = allocations_[output.allocation];
  const std::optional<trace::Form>& planned = plan_.arrays[0][output.array].form;
  if (planned && output.bytes % planned->stride == 0) {
    known.form = planned;
  } else if (!known.form || known.readings < readings_to_know_form) {
    known.form = trace::infer_form({own});
    known.readings += trace::is_uniform(output.print.wide, output.print.wide_count) ? 0 : 1;
  }
  values.form = *known.form;
  if (!with_twin || !twin_has(output.allocation)) return;
  if (settings_.spares_tables && known.writer == none) return;
  try {
    // A sum that cancels has moved by its terms, though that is little beside the next sum.
    const bool keeps_drift = plan_.arrays[0][output.array].partners.empty() && drift_of(output) < 1;
    char* bytes = twin_.link->read(output.allocation);
    std::vector<Terms> terms =
        measure_and_disturb(own, twin_.link->contents({bytes, output.bytes}), bytes, values.form,
                            std::uint64_t{output.position} << 16 ^ output.allocation, keeps_drift);
    for (std::size_t column = 0;
         known.terms && column < std::min(terms.size(), known.terms->size()); ++column)
      terms[column].keep_unchanged((*known.terms)[column]);
    values.terms = known.terms = std::make_shared<const std::vector<Terms>>(std::move(terms));
    if (plan_.arrays[0][output.array].partners.empty() && !needs_disturbing(output)) return;
    twin_.link->write_back(output.allocation);
    known.disturbed = std::min(drift_of(output), 1.0);
  } catch (const LinkBroken&) {
    twin_.link.reset();
  }
}

const Values* Leader::values_of(Output& output) {
  const auto is_it = [&](const OutputPointer& one) { return one.get() == &output; };
  if (!output.values && output.is_latest && !has_ended_ &&
      own_.link->arrays()[output.allocation].is_live) {
    read(output, std::any_of(unread_.begin(), unread_.end(), is_it));
  }
  return output.values ? &*output.values : nullptr;
}

bool Leader::has_values(const trace::Fingerprint& print) const {
  constexpr std::size_t most_fields = 32;
  const std::vector<LiveArray>& arrays = own_.link->arrays();
  for (std::size_t first = 0; first < arrays.size(); ++first) {
    std::uint64_t sum = 0;
    for (std::size_t next = first; next < std::min(first + most_fields, arrays.size()); ++next) {
      sum += arrays[next].print.unordered;
      if (sum == print.unordered) return true;
    }
  }
  return false;
}

// Fresh memory costs more than the copy into it.
void Leader::forget_values(Output& output) {
  constexpr std::size_t most_spare = 4;
  if (!output.values) return;
  if (!output.is_latest) bytes_behind_ -= bytes_held_for(output);
  spare_buffers_.push_back(std::move(output.values->bytes));
  if (spare_buffers_.size() > most_spare) spare_buffers_.erase(spare_buffers_.begin());
  output.values.reset();
}

void Leader::drop_before(Index position) {
  const auto is_gone = [&](const Output& output) {
    return !own_.link->arrays()[output.allocation].is_live;
  };
  for (; begin_ < position && events_.size() > 1; ++begin_, events_.pop_front()) {
    for (const OutputPointer& output : events_.front().outputs) {
      std::deque<OutputPointer>& all = outputs_[output->array];
      for (auto older = all.begin(); *older != output;) {
        if ((*older)->allocation != output->allocation && !is_gone(**older)) {
          ++older;
          continue;
        }
        if ((*older)->is_latest) allocations_.erase((*older)->allocation);
        forget_values(**older);
        older = all.erase(older);
      }
    }
  }
}

}  // namespace parity::programs
