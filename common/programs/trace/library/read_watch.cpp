#include "programs/trace/library/read_watch.hpp"

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

namespace parity::trace {
namespace {

#ifdef __x86_64__
constexpr bool can_single_step = true;
greg_t& register_of(void* context, int which) {
  return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[which];
}
bool is_store(void* context) { return (register_of(context, REG_ERR) & 2) != 0; }
void single_step(void* context, bool on) {
  constexpr greg_t trap_flag = 0x100;
  greg_t& flags = register_of(context, REG_EFL);
  flags = on ? flags | trap_flag : flags & ~trap_flag;
}
#else
constexpr bool can_single_step = false;
bool is_store(void* /*context*/) { return false; }
void single_step(void* /*context*/, bool /*on*/) {}
#endif

struct Watched {
  std::uintptr_t start, end;
  std::uintptr_t first_page, end_page;
  bool guarded;
  bool read;
};

/// Static, since the handlers must not touch the heap.
struct Watch {
  std::atomic_flag busy = ATOMIC_FLAG_INIT;
  std::array<Watched, most_watched> arrays{};
  std::size_t count = 0;
  int faults_left = 0;
  struct sigaction earlier_fault {};
  struct sigaction earlier_trap {};

  void lock() {
    while (busy.test_and_set(std::memory_order_acquire)) sched_yield();
  }
  void unlock() { busy.clear(std::memory_order_release); }
  Watched* begin() { return arrays.data(); }
  Watched* end() { return arrays.data() + count; }
} watch;

const std::uintptr_t page_bytes = sysconf(_SC_PAGESIZE);

void set_access(std::uintptr_t first_page, std::uintptr_t end_page, int access) {
  mprotect(pointer_to(first_page), end_page - first_page, access);
}

void stop_guarding(Watched& array) {
  if (array.guarded) set_access(array.first_page, array.end_page, PROT_READ | PROT_WRITE);
  array.guarded = false;
}

/// Only those on shared pages can have lost their guard to a neighbour.
void guard_shared_pages() {
  for (const Watched& array : watch) {
    if (array.guarded && (array.first_page < array.start || array.end_page > array.end)) {
      set_access(array.first_page, array.end_page, PROT_NONE);
    }
  }
}

/// The access is let through by one instruction, after which `on_trap` guards the pages again.
void on_fault(int signal, siginfo_t* cause, void* context) {
  const auto address = reinterpret_cast<std::uintptr_t>(cause->si_addr);
  const std::uintptr_t page = address / page_bytes * page_bytes;
  watch.lock();
  bool is_ours = false;
  for (Watched& array : watch) {
    if (cause->si_code != SEGV_ACCERR || page < array.first_page || page >= array.end_page)
      continue;
    is_ours = true;
    if (!array.guarded || address < array.start || address >= array.end) continue;
    array.read = !is_store(context);
    stop_guarding(array);
  }
  if (is_ours) set_access(page, page + page_bytes, PROT_READ | PROT_WRITE);
  if (is_ours && watch.faults_left > 0) {
    --watch.faults_left;
    single_step(context, true);
  }
  watch.unlock();
  if (is_ours) return;
  sigaction(signal, &watch.earlier_fault, nullptr);
  // A fault comes again by itself, but a signal that was sent does not.
  if (cause->si_code <= 0) std::raise(signal);
}

void on_trap(int signal, siginfo_t* cause, void* context) {
  if (cause->si_code != TRAP_TRACE) {
    sigaction(signal, &watch.earlier_trap, nullptr);
    std::raise(signal);
    return;
  }
  single_step(context, false);
  watch.lock();
  guard_shared_pages();
  watch.unlock();
}

/// It stays, since another thread's fault may still be on its way when the watch ends.
void install(int signal, void (*handler)(int, siginfo_t*, void*), struct sigaction& earlier) {
  struct sigaction ours {};
  struct sigaction found {};
  ours.sa_sigaction = handler;
  ours.sa_flags = SA_SIGINFO | SA_RESTART;
  sigfillset(&ours.sa_mask);
  sigaction(signal, &ours, &found);
  if (found.sa_sigaction != handler) earlier = found;
}

}  // namespace

void begin_read_watch(const std::vector<AllocationPointer>& arrays, bool may_share_pages) {
  constexpr int most_faults = 500;
  const auto down = [](std::uintptr_t address) { return address / page_bytes * page_bytes; };
  const auto up = [&](std::uintptr_t address) { return down(address + page_bytes - 1); };
  install(SIGSEGV, on_fault, watch.earlier_fault);
  watch.lock();
  watch.count = std::min(arrays.size(), most_watched);
  watch.faults_left = 0;
  for (std::size_t place = 0; place < watch.count; ++place) {
    const std::uintptr_t start = arrays[place]->data;
    const std::uintptr_t end = start + arrays[place]->bytes;
    Watched& array = watch.arrays[place] = {start, end, up(start), down(end), true, false};
    if (array.first_page < array.end_page) continue;
    array.guarded = may_share_pages && can_single_step;
    array.first_page = down(start);
    array.end_page = array.guarded ? up(end) : array.first_page;
    if (array.guarded) watch.faults_left = most_faults;
  }
  if (watch.faults_left > 0) install(SIGTRAP, on_trap, watch.earlier_trap);
  for (const Watched& array : watch) {
    if (array.guarded) set_access(array.first_page, array.end_page, PROT_NONE);
  }
  watch.unlock();
}

std::vector<std::size_t> end_read_watch() {
  watch.lock();
  for (Watched& array : watch) stop_guarding(array);
  watch.faults_left = 0;
  watch.unlock();
  std::vector<std::size_t> read;
  for (std::size_t place = 0; place < watch.count; ++place) {
    if (watch.arrays[place].read) read.push_back(place);
  }
  return read;
}

}  // namespace parity::trace
