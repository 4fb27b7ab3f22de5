// How a program in lockstep talks to Parity. It sends a copy of its trace's records over a socket,
// and at each `PauseRecord` takes orders until it is told to go on. Arrays pass through a window of
// shared memory.
#pragma once

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "programs/trace/format.hpp"

namespace parity::trace {

/// The socket's name, in Linux's abstract namespace.
inline constexpr const char* lockstep_variable = "PARITY_TRACE_LOCKSTEP";

/// The processes that are to run without pauses, as a row of `idle_entry`.
inline constexpr const char* idle_variable = "PARITY_TRACE_IDLE";

/// A rank's processes count from 1.
inline std::string idle_entry(std::size_t rank, std::size_t process) {
  return '(' + std::to_string(rank) + ' ' + std::to_string(process) + ')';
}

enum class Moment : std::uint32_t { before_step, after_step, handover, before_release };

/// Sent, and never written to the file.
struct PauseRecord {
  static constexpr Tag tag = Tag::pause;
  Moment moment;
  std::uint32_t array;  ///< that is handed over or released
  std::uint64_t bytes;  ///< that are handed over; the window has them
};

/// The program answers each but `go_on` by pausing again.
struct Order {
  enum class Kind : std::uint32_t { go_on, read_array, write_array, write_handover };
  Kind kind;
  std::uint32_t array;
};

inline bool send_all(int socket, const void* data, std::size_t bytes) {
  for (const char* next = static_cast<const char*>(data); bytes > 0;) {
    const ssize_t sent = send(socket, next, bytes, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent <= 0) return false;
    next += sent;
    bytes -= sent;
  }
  return true;
}

inline bool receive_all(int socket, void* data, std::size_t bytes) {
  for (char* next = static_cast<char*>(data); bytes > 0;) {
    const ssize_t got = recv(socket, next, bytes, 0);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    next += got;
    bytes -= got;
  }
  return true;
}

inline sockaddr_un socket_address(const std::string& name) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  name.copy(address.sun_path + 1, sizeof(address.sun_path) - 1);
  return address;
}

/// The program's first message: its rank, and its window's file descriptor.
class Greeting {
 public:
  Greeting() {
    message_.msg_iov = &text_;
    message_.msg_iovlen = 1;
    message_.msg_control = control_.data();
    message_.msg_controllen = control_.size();
  }
  Greeting(const Greeting&) = delete;
  Greeting& operator=(const Greeting&) = delete;

  bool send(int socket) {
    cmsghdr* control = CMSG_FIRSTHDR(&message_);
    *control = {CMSG_LEN(sizeof(window)), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(control), &window, sizeof(window));
    return sendmsg(socket, &message_, MSG_NOSIGNAL) == sizeof(rank);
  }

  bool receive(int socket) {
    if (recvmsg(socket, &message_, MSG_CMSG_CLOEXEC) != sizeof(rank)) return false;
    const cmsghdr* control = CMSG_FIRSTHDR(&message_);
    if (control != nullptr) std::memcpy(&window, CMSG_DATA(control), sizeof(window));
    return control != nullptr;
  }

  std::uint32_t rank = 0;
  int window = -1;

 private:
  iovec text_{&rank, sizeof(rank)};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr message_{};
};

/// Either end may grow it, since only one is at work at a time.
class Window {
 public:
  explicit Window(int file) : file_(file) {}
  ~Window() {
    if (data_ != nullptr) munmap(data_, bytes_);
    close(file_);
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Earlier pointers are void if it grows. Throws std::system_error.
  char* at_least(std::size_t bytes) {
    if (data_ != nullptr && bytes <= bytes_) return data_;
    if (data_ != nullptr) munmap(data_, bytes_);
    data_ = nullptr;
    bytes_ = bytes + (1 << 16);
    struct stat status {};
    const auto size = static_cast<off_t>(bytes_);
    void* mapping = MAP_FAILED;
    if (fstat(file_, &status) == 0 && (status.st_size >= size || ftruncate(file_, size) == 0)) {
      mapping = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
    }
    if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "lockstep");
    return data_ = static_cast<char*>(mapping);
  }

 private:
  int file_;
  char* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace parity::trace
