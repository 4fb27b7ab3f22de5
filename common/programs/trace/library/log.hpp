#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

#include "programs/trace/format.hpp"

namespace parity::trace {

/// Prints one line to the program's standard error.
void complain(const std::string& message);

/// The trace file. Any thread may call it.
class Log {
 public:
  /// The file is made by the first record, so a process that only starts others leaves none.
  Log(std::string folder, std::string run, Rank rank)
      : folder_(std::move(folder)), run_(std::move(run)), rank_(rank) {}

  template <class Record>
  void add(const Record& record, std::string_view text = {}) {
    const std::lock_guard lock(mutex_);
    append(Record::tag, &record, sizeof(record), text);
  }
  /// Makes the file, which facts alone do not.
  void begin();
  /// Which of its rank's processes this is, from 1. Known once the file is made.
  std::uint32_t process() const { return process_; }
  void add_fact(const std::string& key, const std::string& value);
  /// The kernel's number, with a record if it is new.
  std::uint32_t kernel(Action action, bool reduces, std::string_view label,
                       std::string_view symbol);

  /// Fills `into` with so many bytes, from that offset.
  using Fetch = std::function<void(std::size_t offset, std::size_t bytes, char* into)>;
  /// Gives their place in the file.
  std::uint64_t add_contents(std::size_t bytes, const Fetch& fetch);

  /// From now on, records are also gathered for `take_copies`.
  void keep_copies() { keeps_copies_ = true; }
  std::string take_copies();

  /// What has been added is then safe from a crash or a kill.
  void flush();
  void finish();

 private:
  void append(Tag tag, const void* record, std::size_t bytes, std::string_view text);
  void write_header(std::uint32_t ending, std::uint64_t bytes);
  void give_up(int error);

  std::recursive_mutex mutex_;
  std::string folder_;
  std::string run_;
  Rank rank_;
  std::uint32_t process_ = 0;
  std::string path_;
  int file_ = -1;
  bool closed_ = false;
  std::uint64_t written_ = 0;
  std::uint64_t most_bytes_ = 0;
  std::string unwritten_;
  bool keeps_copies_ = false;
  std::string copies_;
  std::map<std::string, std::string> early_facts_;
  std::map<std::tuple<Action, std::string, std::string>, std::uint32_t, std::less<>> kernels_;
};

}  // namespace parity::trace
