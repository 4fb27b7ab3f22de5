// All that the harness asks of a GPU. A process opens one device, with one stream.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "parity/result.hpp"
#include "parity/workspace.hpp"

namespace parity {

/// One launch, as events saw it.
struct EventSample {
  double device_ms = 0;    ///< on the harness's stream
  double dispatch_ms = 0;  ///< on the host, inside the launch call
  /// How much later the device's other streams finished, if the driver can tell.
  std::optional<double> elsewhere_ms = std::nullopt;
};

/// Failures are BackendErrors. This base is the GPU of a build without CUDA, which is not there;
/// a test overrides what it needs.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual std::optional<std::string> why_unavailable(int /*device*/) { return absence; }
  virtual std::string runtime_version() { return ""; }
  /// Whether a kernel fault has made the context unusable.
  virtual bool is_lost() noexcept { return false; }

  virtual void open(int /*device*/) { absent(); }
  virtual CUstream_st* stream() { absent(); }
  virtual int multiprocessors() { absent(); }
  virtual std::size_t cache_bytes() { absent(); }
  virtual void describe(Environment& /*environment*/) { absent(); }
  /// Undoes device-wide settings that starting another runtime has changed.
  virtual void restore_settings() { absent(); }

  virtual std::size_t free_bytes() { absent(); }
  /// Throws InputError if the device has no room.
  virtual std::shared_ptr<std::byte> allocate(std::size_t /*bytes*/) { absent(); }
  virtual bool holds(const std::byte* /*memory*/) { absent(); }
  /// Between any two memories; complete on return.
  virtual void copy(std::byte* /*to*/, const std::byte* /*from*/, std::size_t /*bytes*/) {
    absent();
  }
  virtual void fill(std::byte* /*memory*/, std::byte /*value*/, std::size_t /*bytes*/) { absent(); }
  /// Waits for every stream.
  virtual void synchronise() { absent(); }
  virtual void check_last_launch() { absent(); }

  /// Fills L2 with clean lines of the harness's own, and waits.
  virtual void flush_l2() { absent(); }
  /// Times `launch` with events while a kernel holds the device until all of it is queued, which
  /// keeps the host's dispatch out of the device time. The hold gives up after `patience_ms`, so a
  /// launch that waits for the device cannot deadlock; there is then no sample.
  virtual std::optional<EventSample> time_with_events(const Launch& /*launch*/,
                                                      double /*patience_ms*/) {
    absent();
  }
  /// The clock for launches that events cannot time.
  virtual double wall_clock_ms();
  /// Whether the device is taking turns between this process and another just now.
  virtual bool is_shared() { absent(); }
  virtual void measure_ceilings(Environment& /*environment*/) { absent(); }
  /// What one launch does. Gives nothing, and says why, if there is no profiler.
  virtual std::optional<Profile> profile(const Launch& launch, std::string& why_not);

 private:
  static constexpr const char* absence = "this build has no CUDA";
  [[noreturn]] static void absent() { throw BackendError(absence); }
};

/// This build's GPU, unless a `StandIn` lives.
Gpu& gpu();
/// Defined by the CUDA sources, or else by absent.cpp. It lives until the process ends.
Gpu& built_in_gpu();

class StandIn {
 public:
  explicit StandIn(Gpu& fake);
  ~StandIn();
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
};

}  // namespace parity
