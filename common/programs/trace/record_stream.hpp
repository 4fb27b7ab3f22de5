#pragma once

#include <cstring>
#include <istream>
#include <string_view>

#include "parity/error.hpp"
#include "programs/trace/format.hpp"

namespace parity::trace {

/// Walks over a trace file's records. Whatever is wrong with the file is an InputError.
class RecordStream {
 public:
  RecordStream(std::istream& in, std::string name) : in_(in), name_(std::move(name)) {
    in_.seekg(0, std::ios::end);
    const std::streamoff size = in_.tellg();
    in_.seekg(0);
    in_.read(reinterpret_cast<char*>(&header_), sizeof(header_));
    const auto got = static_cast<std::size_t>(in_.gcount());
    if (got == 0) refuse(name_, ": the file is empty");
    if (std::memcmp(&header_, magic.data(), std::min(got, magic.size())) != 0) {
      refuse(name_, ": not a trace of Parity's");
    }
    if (got < sizeof(header_)) refuse(name_, ": the trace is cut short, inside its header");
    if (header_.version > format_version) {
      refuse(name_, ": the trace has format ", header_.version,
             ", which needs a newer Parity; this one reads ", format_version);
    }
    require(header_.version > 0 && header_.bytes >= sizeof(header_), "a wrong header");
    if (static_cast<std::uint64_t>(size) < header_.bytes) {
      refuse(name_, ": the trace is cut short: it has ", size, " of its ", header_.bytes, " bytes");
    }
  }

  const FileHeader& header() const { return header_; }

  /// The next record's tag, or nothing at the end.
  std::optional<Tag> next() {
    place_ = end_;
    if (place_ == header_.bytes) return std::nullopt;
    RecordHeader lead{Tag::fact, 0};
    take(&lead, sizeof(lead));
    const std::uint64_t padded = (std::uint64_t{lead.bytes} + 7) / 8 * 8;
    end_ = place_ + sizeof(lead) + padded;
    require(end_ <= header_.bytes, "a record that runs past the end");
    require(lead.tag >= Tag::fact && lead.tag <= Tag::shape, "an unknown kind of record");
    body_.resize(padded);
    take(body_.data(), padded);
    body_.resize(lead.bytes);
    return lead.tag;
  }

  template <class Record>
  Record record() const {
    Record value;
    require(body_.size() >= sizeof(value), "a record that is too short");
    std::memcpy(&value, body_.data(), sizeof(value));
    return value;
  }

  /// What follows a record that has been read.
  template <class Record>
  std::string text(const Record& /*record*/) const {
    return body_.substr(sizeof(Record));
  }

  void require(bool holds, const char* otherwise) const {
    if (!holds) refuse(name_, ": the trace is damaged at byte ", place_, ", by ", otherwise);
  }

 private:
  void take(void* into, std::uint64_t bytes) {
    const auto count = static_cast<std::streamsize>(bytes);
    require(in_.rdbuf()->sgetn(static_cast<char*>(into), count) == count, "a failed read");
  }

  std::istream& in_;
  std::string name_;
  FileHeader header_{};
  std::uint64_t place_ = 0;
  std::uint64_t end_ = sizeof(FileHeader);
  std::string body_;
};

}  // namespace parity::trace
