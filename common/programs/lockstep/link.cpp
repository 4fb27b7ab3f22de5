#include "programs/lockstep/link.hpp"

#include <poll.h>

#include <utility>

#include "core/model/add_once.hpp"

namespace parity::programs {
namespace {

using trace::Order;
using trace::Tag;

/// Leaves the record's text in `body`.
template <class Record>
Record take_record(std::string_view& body) {
  Record record{};
  body.remove_prefix(body.copy(reinterpret_cast<char*>(&record), sizeof(record)));
  return record;
}

}  // namespace

void Link::take(Tag tag, std::string_view body, bool notes_changes) {
  if (tag == Tag::fact) {
    const auto fact = take_record<trace::FactRecord>(body);
    if (body.substr(0, fact.key_bytes) == "fill")
      fill_ = std::stoi(std::string(body.substr(fact.key_bytes)));
  } else if (tag == Tag::kernel) {
    const auto record = take_record<trace::KernelRecord>(body);
    trace::TracedKernel& kernel = kernels_.emplace_back();
    kernel.action = record.action;
    kernel.reduces = record.reduces != 0;
    kernel.label = body.substr(0, record.label_bytes);
    kernel.symbol = body.substr(record.label_bytes);
  } else if (tag == Tag::array) {
    live_.insert(arrays_.size());
    arrays_.emplace_back().bytes = take_record<trace::ArrayRecord>(body).bytes;
  } else if (tag == Tag::label) {
    const auto label = take_record<trace::LabelRecord>(body);
    LiveArray& array = arrays_.at(label.array);
    array = {label.bytes, std::string(body), label.how != trace::Labelled::own, array.print};
    array.is_live ? void(live_.insert(label.array)) : void(live_.erase(label.array));
  } else if (tag == Tag::release) {
    const Index allocation = take_record<trace::ReleaseRecord>(body).array;
    arrays_.at(allocation).is_live = false;
    live_.erase(allocation);
  } else if (tag == Tag::step) {
    kernel_ = take_record<trace::StepRecord>(body).kernel;
    ++steps_;
    ++launches_of_[kernel_];
    launches_ += kernels_.at(kernel_).is_launch() ? 1 : 0;
  } else if (tag == Tag::reach) {
    const auto reach = take_record<trace::ReachRecord>(body);
    kernels_.at(reach.kernel).reach.push_back(reach.array);
  } else if (tag == Tag::write) {
    const auto write = take_record<trace::WriteRecord>(body);
    arrays_.at(write.array).print = write.contents;
    if (notes_changes) add_once(changed_, write.array);
  } else if (tag == Tag::region) {
    const auto region = take_record<trace::RegionRecord>(body);
    regions_.add(region.start, region.end);
    has_new_regions_ = true;
  } else if (tag == Tag::pause) {
    pause_ = take_record<trace::PauseRecord>(body);
    status_ = Status::paused;
  }
}

// A process sends nothing but whole batches of records, each of which ends in a pause.
void Link::receive(bool notes_changes) {
  status_ = Status::running;
  for (std::size_t taken = 0; status_ == Status::running;) {
    trace::RecordHeader lead;
    const bool has_lead =
        received_.copy(reinterpret_cast<char*>(&lead), sizeof(lead), taken) == sizeof(lead);
    if (has_lead && taken + sizeof(lead) + trace::padded(lead.bytes) <= received_.size()) {
      take(lead.tag, std::string_view(received_).substr(taken + sizeof(lead), lead.bytes),
           notes_changes);
      taken += sizeof(lead) + trace::padded(lead.bytes);
      continue;
    }
    std::array<char, 1 << 14> piece;
    const ssize_t got = recv(socket_, piece.data(), piece.size(), 0);
    if (got == 0 || (got < 0 && errno != EINTR)) status_ = Status::ended;
    received_.append(piece.data(), std::max<ssize_t>(got, 0));
  }
  received_.clear();
}

Link::Status Link::await(int milliseconds) {
  pollfd waiting{socket_, POLLIN, 0};
  if (status_ != Status::running || poll(&waiting, 1, milliseconds) != 1) return status_;
  changed_.clear();
  receive(true);
  const auto is_gone = [&](Index allocation) { return !arrays_[allocation].is_live; };
  changed_.erase(std::remove_if(changed_.begin(), changed_.end(), is_gone), changed_.end());
  if (status_ == Status::paused && pause_.moment == Moment::handover) {
    handover_.assign(window_.at_least(pause_.bytes), pause_.bytes);
  }
  return status_;
}

void Link::go_on() {
  if (status_ != Status::paused) return;
  const Order order{Order::Kind::go_on, none};
  status_ = trace::send_all(socket_, &order, sizeof(order)) ? Status::running : Status::ended;
}

void Link::order(Order::Kind kind, Index allocation) {
  const Order order{kind, allocation};
  if (status_ != Status::paused || !trace::send_all(socket_, &order, sizeof(order)))
    throw LinkBroken{};
  receive(false);
  if (status_ != Status::paused) throw LinkBroken{};
}

trace::Contents Link::contents(std::string_view bytes) {
  if (std::exchange(has_new_regions_, false)) regions_.sort();
  return {bytes, fill_, &regions_};
}

char* Link::read(Index allocation) {
  order(Order::Kind::read_array, allocation);
  return window_.at_least(arrays_[allocation].bytes);
}

void Link::write_back(Index allocation) { order(Order::Kind::write_array, allocation); }

void Link::write_back_handover() {
  handover_.copy(window_.at_least(handover_.size()), handover_.size());
  order(Order::Kind::write_handover, none);
}

}  // namespace parity::programs
