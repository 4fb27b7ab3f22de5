#include "programs/trace/library/log.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace parity::trace {
namespace {

constexpr std::size_t piece_bytes = 4 << 20;

}  // namespace

void complain(const std::string& message) { std::fprintf(stderr, "parity: %s\n", message.c_str()); }

void Log::add_fact(const std::string& key, const std::string& value) {
  const std::lock_guard lock(mutex_);
  if (file_ < 0) {
    early_facts_[key] = value;
  } else {
    add(FactRecord{static_cast<std::uint32_t>(key.size())}, key + value);
  }
}

std::uint32_t Log::kernel(Action action, bool reduces, std::string_view label,
                          std::string_view symbol) {
  const std::lock_guard lock(mutex_);
  const auto known = kernels_.find(std::tuple(action, label, symbol));
  if (known != kernels_.end()) return known->second;
  const auto number = static_cast<std::uint32_t>(kernels_.size());
  kernels_.emplace(std::tuple(action, std::string(label), std::string(symbol)), number);
  add(KernelRecord{action, reduces, static_cast<std::uint32_t>(label.size())},
      std::string(label).append(symbol));
  return number;
}

void Log::begin() {
  const std::lock_guard lock(mutex_);
  if (file_ >= 0 || closed_) return;
  while (file_ < 0) {
    path_ = folder_ + "/" + file_name(rank_.rank, run_, ++process_);
    file_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file_ < 0 && errno != EEXIST) return give_up(errno);
  }
  // A write past this limit would end the program by a signal.
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  most_bytes_ = limit.rlim_cur;
  const FileHeader header{magic, format_version, 0, 0, rank_.rank, rank_.ranks};
  unwritten_.assign(reinterpret_cast<const char*>(&header), sizeof(header));
  flush();
  for (const auto& [key, value] : std::exchange(early_facts_, {})) add_fact(key, value);
}

void Log::append(Tag tag, const void* record, std::size_t bytes, std::string_view text) {
  begin();
  const RecordHeader lead{tag, static_cast<std::uint32_t>(bytes + text.size())};
  const auto add_to = [&](std::string& records) {
    records.append(reinterpret_cast<const char*>(&lead), sizeof(lead));
    records.append(static_cast<const char*>(record), bytes).append(text);
    records.append(padded(lead.bytes) - lead.bytes, '\0');
  };
  if (keeps_copies_) add_to(copies_);
  if (closed_ || tag == Tag::pause) return;
  add_to(unwritten_);
  if (unwritten_.size() > piece_bytes) flush();
}

std::uint64_t Log::add_contents(std::size_t bytes, const Fetch& fetch) {
  const std::lock_guard lock(mutex_);
  add(ContentsRecord{bytes});
  const std::uint64_t place = written_ + unwritten_.size();
  for (std::size_t offset = 0; offset < bytes && !closed_; offset += piece_bytes) {
    const std::size_t piece = std::min(piece_bytes, bytes - offset);
    const std::size_t start = unwritten_.size();
    unwritten_.resize(start + padded(piece));
    fetch(offset, piece, unwritten_.data() + start);
    if (unwritten_.size() > piece_bytes) flush();
  }
  return place;
}

std::string Log::take_copies() {
  const std::lock_guard lock(mutex_);
  return std::exchange(copies_, {});
}

void Log::flush() {
  const std::lock_guard lock(mutex_);
  if (closed_ || unwritten_.empty()) return;
  if (written_ + unwritten_.size() > most_bytes_) return give_up(EFBIG);
  for (std::string_view rest = unwritten_; !rest.empty();) {
    const ssize_t done = write(file_, rest.data(), rest.size());
    if (done < 0 && errno != EINTR) return give_up(errno);
    rest.remove_prefix(std::max<ssize_t>(done, 0));
  }
  written_ += unwritten_.size();
  unwritten_.clear();
}

void Log::write_header(std::uint32_t ending, std::uint64_t bytes) {
  const FileHeader header{magic, format_version, ending, bytes, rank_.rank, rank_.ranks};
  if (pwrite(file_, &header, sizeof(header), 0) != sizeof(header)) {
    complain("cannot finish " + path_ + ": " + std::strerror(errno));
  }
}

void Log::give_up(int error) {
  closed_ = true;
  complain("cannot write " + path_ + ": " + std::strerror(error));
  if (written_ > 0) write_header(1 + error, 0);
}

void Log::finish() {
  const std::lock_guard lock(mutex_);
  flush();
  if (std::exchange(closed_, true) || file_ < 0) return;
  write_header(1, written_);
  close(file_);
}

}  // namespace parity::trace
