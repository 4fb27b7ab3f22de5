#include "programs/trace/library/agent.hpp"

#include <csignal>

namespace parity::trace {
namespace {

void require_parity(bool is_there) {
  if (!is_there) std::raise(SIGKILL);
}

}  // namespace

Agent::Agent(Log& log, std::string socket_name, std::uint32_t rank)
    : log_(log), socket_name_(std::move(socket_name)), rank_(rank) {
  log_.keep_copies();
}

bool Agent::is_idle() const {
  const char* idle = std::getenv(idle_variable);
  return idle != nullptr && std::strstr(idle, idle_entry(rank_, log_.process()).c_str()) != nullptr;
}

void Agent::connect() {
  Greeting greeting;
  greeting.rank = rank_;
  greeting.window = memfd_create("parity", MFD_CLOEXEC);
  window_.emplace(greeting.window);
  socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_un address = socket_address(socket_name_);
  require_parity(::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) ==
                     0 &&
                 greeting.send(socket_));
}

void Agent::pause(const PauseRecord& record, char* handover, const Finder& find,
                  const Looker& look) {
  if (socket_ < 0 && is_idle()) return;
  if (socket_ < 0) connect();
  if (record.bytes > 0) std::memcpy(window_->at_least(record.bytes), handover, record.bytes);
  for (Order order{};;) {
    log_.add(record);
    const std::string records = log_.take_copies();
    require_parity(send_all(socket_, records.data(), records.size()) &&
                   receive_all(socket_, &order, sizeof(order)));
    if (order.kind == Order::Kind::go_on) return;
    const AllocationPointer array = find(order.array);
    if (order.kind == Order::Kind::write_handover) {
      std::memcpy(handover, window_->at_least(record.bytes), record.bytes);
    } else if (array && order.kind == Order::Kind::read_array) {
      array->memory->read(*array, 0, array->bytes, window_->at_least(array->bytes));
    } else if (array) {
      array->memory->write(*array, window_->at_least(array->bytes));
      look(array);
    }
  }
}

}  // namespace parity::trace
