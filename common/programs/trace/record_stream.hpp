#pragma once

#include <cstring>
#include <string_view>

#include "parity/error.hpp"
#include "programs/trace/format.hpp"

namespace parity::trace {

/// Walks over a trace file's records. Whatever is wrong with the file is an InputError.
class RecordStream {
 public:
  RecordStream(std::string_view file, std::string name) : file_(file), name_(std::move(name)) {
    if (file.empty()) refuse(name_, ": the file is empty");
    if (file.compare(0, magic.size(), magic.data(), std::min(file.size(), magic.size())) != 0) {
      refuse(name_, ": not a trace of Parity's");
    }
    if (file.size() < sizeof(header_)) refuse(name_, ": the trace is cut short, inside its header");
    std::memcpy(&header_, file.data(), sizeof(header_));
    if (header_.version > format_version) {
      refuse(name_, ": the trace has format ", header_.version,
             ", which needs a newer Parity; this one reads ", format_version);
    }
    require(header_.version > 0 && (is_open() || header_.bytes >= sizeof(header_)),
            "a wrong header");
    if (file.size() < header_.bytes) {
      refuse(name_, ": the trace is cut short: it has ", file.size(), " of its ", header_.bytes,
             " bytes");
    }
    if (!is_open()) file_ = file.substr(0, header_.bytes);
  }

  const FileHeader& header() const { return header_; }
  /// Where the last whole record so far ends.
  std::uint64_t end() const { return end_; }

  /// The next record's tag, or nothing at the end.
  std::optional<Tag> next() {
    place_ = end_;
    RecordHeader lead;
    if (place_ == file_.size() || !has(sizeof(lead))) return std::nullopt;
    std::memcpy(&lead, file_.data() + place_, sizeof(lead));
    std::uint64_t bytes = sizeof(lead) + padded(lead.bytes);
    if (!has(bytes)) return std::nullopt;
    require(lead.tag >= Tag::fact && lead.tag < Tag::pause, "an unknown kind of record");
    body_ = file_.substr(place_ + sizeof(lead), lead.bytes);
    if (lead.tag == Tag::contents) {
      bytes += padded(std::min<std::uint64_t>(record<ContentsRecord>().bytes, file_.size()));
      if (!has(bytes)) return std::nullopt;
    }
    end_ = place_ + bytes;
    return lead.tag;
  }

  template <class Record>
  Record record() const {
    Record value;
    require(body_.size() >= sizeof(value), "a record that is too short");
    body_.copy(reinterpret_cast<char*>(&value), sizeof(value));
    return value;
  }

  /// What follows a record that has been read.
  template <class Record>
  std::string text(const Record& /*record*/) const {
    return std::string(body_.substr(sizeof(Record)));
  }

  void require(bool holds, const char* otherwise) const {
    if (!holds) refuse(name_, ": the trace is damaged at byte ", place_, ", by ", otherwise);
  }

 private:
  /// A program that was killed left its length unstated, and perhaps half a record.
  bool is_open() const { return header_.version > 1 && header_.bytes == 0; }

  bool has(std::uint64_t bytes) const {
    const bool fits = place_ + bytes <= file_.size();
    require(fits || is_open(), "a record that runs past the end");
    return fits;
  }

  std::string_view file_;
  std::string name_;
  FileHeader header_{};
  std::uint64_t place_ = 0;
  std::uint64_t end_ = sizeof(FileHeader);
  std::string_view body_;
};

}  // namespace parity::trace
