#include "programs/lockstep/door.hpp"

#include <random>
#include <thread>

#include "parity/error.hpp"

namespace parity::programs {
namespace {

constexpr int a_while_ms = 2;

template <class Test>
void wait_until(Door& door, const Test& is_over, const Meanwhile& meanwhile) {
  if (is_over()) return;
  struct Waiter {
    explicit Waiter(Door& at) : door(at) { ++door.waiters; }
    ~Waiter() { --door.waiters; }
    Door& door;
  };
  const Waiter waiter(door);
  while (!is_over()) {
    if (meanwhile) meanwhile();
  }
}

/// Any user may connect to a socket that has no file.
bool is_own_user(int socket) {
  ucred peer{};
  socklen_t bytes = sizeof(peer);
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 && peer.uid == geteuid();
}

}  // namespace

Door::Door()
    : name_(concat("parity-", getpid(), '-', std::random_device()())),
      socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  const sockaddr_un address = trace::socket_address(name_);
  if (bind(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      listen(socket_, SOMAXCONN) != 0) {
    throw BackendError(concat("cannot open a socket for lockstep: ", std::strerror(errno)));
  }
}

Door::~Door() { close(socket_); }

std::unique_ptr<Link> Door::admit(Index rank) {
  const std::lock_guard lock(mutex_);
  for (int peer = 0; (peer = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    trace::Greeting greeting;
    if (is_own_user(peer) && greeting.receive(peer)) {
      waiting_[greeting.rank].push_back(std::make_unique<Link>(peer, greeting.window));
    } else {
      close(peer);
    }
  }
  std::deque<std::unique_ptr<Link>>& queue = waiting_[rank];
  if (queue.empty()) return nullptr;
  std::unique_ptr<Link> link = std::move(queue.front());
  queue.pop_front();
  return link;
}

std::unique_ptr<Link> await_process(Door& door, Index rank, const Meanwhile& meanwhile) {
  std::unique_ptr<Link> link;
  const auto has_come = [&] {
    const bool was_closed = door.is_closed;
    link = door.admit(rank);
    if (!link && !was_closed) std::this_thread::sleep_for(std::chrono::milliseconds(a_while_ms));
    return link || was_closed;
  };
  wait_until(door, has_come, meanwhile);
  return link;
}

bool await_pause(Door& door, Link& link, const Meanwhile& meanwhile) {
  // What a program leaves running may hold its socket open.
  wait_until(
      door, [&] { return link.await(a_while_ms) != Link::Status::running || door.is_closed; },
      meanwhile);
  ++door.pauses;
  return link.status() == Link::Status::paused;
}

}  // namespace parity::programs
