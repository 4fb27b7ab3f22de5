// All that the harness asks of CUDA. A build without CUDA has one file that reports its absence.
// A process opens one device, with one stream. Failures are BackendErrors.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parity/result.hpp"
#include "parity/workspace.hpp"

namespace parity::gpu {

std::optional<std::string> why_unavailable(int device);
std::string runtime_version();

void open(int device);
CUstream_st* stream();
int multiprocessors();
void describe(Environment& environment);
/// Undoes device-wide settings that starting another runtime has changed.
void restore_settings();

std::size_t free_bytes();
/// Throws InputError if the device has no room.
std::shared_ptr<std::byte> allocate(std::size_t bytes);
/// Between any two memories; complete on return.
void copy(std::byte* to, const std::byte* from, std::size_t bytes);
void fill(std::byte* memory, std::byte value, std::size_t bytes);
/// Waits for every stream.
void synchronise();
void check_last_launch();

/// Fills L2 with clean lines of the harness's own, and waits.
void flush_l2();

struct EventSample {
  double device_ms = 0;
  double dispatch_ms = 0;
};

/// Times `launch` with events while a kernel holds the stream until all of it is queued, which
/// keeps the host's dispatch out of the device time. The hold gives up after `patience_ms`, so a
/// launch that waits for the stream cannot deadlock; there is then no sample.
std::optional<EventSample> time_with_events(const Launch& launch, double patience_ms);

/// Whether `launch` changes any of `buffers` within `wait_ms` while the stream is held, which
/// only work on another stream can do.
bool writes_while_held(const Launch& launch, const std::vector<Buffer<const std::byte>>& buffers,
                       double wait_ms);

/// Whether the device is taking turns between this process and another just now.
bool is_shared();

void measure_ceilings(Environment& environment);

}  // namespace parity::gpu
