#include "programs/trace/library/log.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace parity::trace {

void complain(const std::string& message) { std::fprintf(stderr, "parity: %s\n", message.c_str()); }

void Log::add_fact(const std::string& key, const std::string& value) {
  const std::lock_guard lock(mutex_);
  if (mapping_ == nullptr) {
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

bool Log::reserve(std::size_t bytes) {
  constexpr std::size_t least_growth = 1 << 18;
  constexpr std::size_t most_growth = 1 << 25;
  const bool is_new = mapping_ == nullptr;
  if (!is_new && header().bytes + bytes <= capacity_) return true;
  if (is_new) {
    constexpr int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    file_ = open(path_.c_str(), flags, 0666);
    if (file_ < 0 && errno == EEXIST) {
      path_ += ".process-" + std::to_string(getpid());
      file_ = open(path_.c_str(), flags, 0666);
    }
    if (file_ < 0) return false;
  }
  // Space is taken now, since a full disk would otherwise end the program at a later store.
  const std::size_t growth = bytes + std::clamp(capacity_, least_growth, most_growth);
  errno = posix_fallocate(file_, static_cast<off_t>(capacity_), static_cast<off_t>(growth));
  if (errno != 0) return false;
  void* mapping = mmap(nullptr, capacity_ + growth, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
  if (mapping == MAP_FAILED) return false;
  if (!is_new) munmap(mapping_, capacity_);
  mapping_ = static_cast<char*>(mapping);
  capacity_ += growth;
  if (!is_new) return true;
  header() = {magic, format_version, 0, sizeof(FileHeader), rank_.rank, rank_.ranks};
  for (const auto& [key, value] : std::exchange(early_facts_, {})) add_fact(key, value);
  return !closed_ && reserve(bytes);
}

void Log::append(Tag tag, const void* record, std::size_t bytes, std::string_view text) {
  if (closed_) return;
  const RecordHeader lead{tag, static_cast<std::uint32_t>(bytes + text.size())};
  const std::size_t padded = sizeof(lead) + (std::size_t{lead.bytes} + 7) / 8 * 8;
  if (!reserve(padded)) {
    complain("cannot write " + path_ + ": " + std::strerror(errno) + "; the trace ends here");
    closed_ = true;
    return;
  }
  char* place = mapping_ + header().bytes;
  std::memcpy(place, &lead, sizeof(lead));
  std::memcpy(place + sizeof(lead), record, bytes);
  std::copy(text.begin(), text.end(), place + sizeof(lead) + bytes);
  std::atomic_signal_fence(std::memory_order_release);
  header().bytes += padded;
}

void Log::finish() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(closed_, true) || mapping_ == nullptr) return;
  header().finished = 1;
  const auto bytes = static_cast<off_t>(header().bytes);
  munmap(mapping_, capacity_);
  if (ftruncate(file_, bytes) != 0 || close(file_) != 0) {
    complain("cannot finish " + path_ + ": " + std::strerror(errno));
  }
}

}  // namespace parity::trace
