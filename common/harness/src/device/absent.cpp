#include "device/gpu.hpp"

namespace parity {

bool gpu_is_lost() noexcept { return false; }

namespace gpu {
namespace {

constexpr const char* reason = "this build has no CUDA";

[[noreturn]] void absent() { throw BackendError(reason); }

}  // namespace

std::optional<std::string> why_unavailable(int /*device*/) { return reason; }
std::string runtime_version() { return ""; }

void open(int /*device*/) { absent(); }
CUstream_st* stream() { absent(); }
int multiprocessors() { absent(); }
void describe(Environment& /*environment*/) { absent(); }
void restore_settings() { absent(); }
std::size_t free_bytes() { absent(); }
std::shared_ptr<std::byte> allocate(std::size_t /*bytes*/) { absent(); }
void copy(std::byte* /*to*/, const std::byte* /*from*/, std::size_t /*bytes*/) { absent(); }
void fill(std::byte* /*memory*/, std::byte /*value*/, std::size_t /*bytes*/) { absent(); }
void synchronise() { absent(); }
void check_last_launch() { absent(); }
void flush_l2() { absent(); }
bool is_shared() { absent(); }
void measure_ceilings(Environment& /*environment*/) { absent(); }

std::optional<EventSample> time_with_events(const Launch& /*launch*/, double /*patience_ms*/) {
  absent();
}

bool writes_while_held(const Launch& /*launch*/,
                       const std::vector<Buffer<const std::byte>>& /*buffers*/,
                       double /*wait_ms*/) {
  absent();
}

}  // namespace gpu
}  // namespace parity
