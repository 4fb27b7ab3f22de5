#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

#include "programs/trace/format.hpp"

namespace parity::trace {

/// Prints one line to the program's standard error.
void complain(const std::string& message);

/// The trace file. It is mapped, so a record is safe from a crash or a kill once it is added.
/// Any thread may call it.
class Log {
 public:
  /// The file is made by the first record, so a process that only starts others leaves none.
  Log(std::string path, Rank rank) : path_(std::move(path)), rank_(rank) {}

  template <class Record>
  void add(const Record& record, std::string_view text = {}) {
    const std::lock_guard lock(mutex_);
    append(Record::tag, &record, sizeof(record), text);
  }
  void add_fact(const std::string& key, const std::string& value);
  /// The kernel's number, with a record if it is new.
  std::uint32_t kernel(Action action, bool reduces, std::string_view label,
                       std::string_view symbol);

  void finish();

 private:
  bool reserve(std::size_t bytes);
  void append(Tag tag, const void* record, std::size_t bytes, std::string_view text);
  FileHeader& header() { return *reinterpret_cast<FileHeader*>(mapping_); }

  std::recursive_mutex mutex_;
  std::string path_;
  Rank rank_;
  int file_ = -1;
  char* mapping_ = nullptr;
  std::size_t capacity_ = 0;
  bool closed_ = false;
  std::map<std::string, std::string> early_facts_;
  std::map<std::tuple<Action, std::string, std::string>, std::uint32_t, std::less<>> kernels_;
};

}  // namespace parity::trace
