// A trace file that a test writes record by record.
#pragma once

#include <string>

#include "programs/trace/format.hpp"

namespace parity::trace {

class TraceBytes {
 public:
  template <class Record>
  void add(const Record& record, const std::string& text = "") {
    const RecordHeader lead{Record::tag, static_cast<std::uint32_t>(sizeof(record) + text.size())};
    records_ += bytes_of(lead) + bytes_of(record) + text;
    records_.resize((records_.size() + 7) / 8 * 8);
  }

  std::string whole(std::uint32_t version = format_version) const {
    return bytes_of(FileHeader{magic, version, 1, sizeof(FileHeader) + records_.size(), 0, 1}) +
           records_;
  }

  /// As a process leaves it that does not exit.
  std::string unfinished() const {
    return bytes_of(FileHeader{magic, format_version, 0, 0, 0, 1}) + records_;
  }

 private:
  template <class T>
  static std::string bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof(value)};
  }

  std::string records_;
};

}  // namespace parity::trace
