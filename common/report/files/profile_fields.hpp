// The result file's keys for what --explain observed.
#pragma once

#include "parity/profile.hpp"
#include "report/files/keys.hpp"

namespace parity::report {

template <>
struct Fields<Pattern> {
  template <class Value, class File>
  static void visit(Value& pattern, File& file) {
    file.always("digits", pattern.digits);
    file.always("typical", pattern.typical);
    file.distance("distance", pattern.distance);
    file.always("large", pattern.large);
    file.if_set("cancelled", pattern.cancelled);
    file.if_set("coarse", pattern.coarse);
    file.if_set("filled", pattern.filled);
    file.if_set("place", pattern.place);
    file.if_set("dimension", pattern.dimension);
    file.if_set("width", pattern.width);
    file.if_set("movement", pattern.movement);
    file.distances("shift", pattern.shift);
  }
};

template <>
struct Fields<Repeats> {
  template <class Value, class File>
  static void visit(Value& repeats, File& file) {
    file.if_set("scatter", repeats.scatter);
    file.if_set("with_other_poison", repeats.with_other_poison);
  }
};

template <>
struct Fields<Counters> {
  template <class Value, class File>
  static void visit(Value& counters, File& file) {
    file.always("by_warps", counters.by_warps);
    file.always("by_threads", counters.by_threads);
    file.always("stalls", counters.stalls);
    file.always("sectors", counters.sectors);
    file.always("ideal_sectors", counters.ideal_sectors);
    file.always("wavefronts", counters.wavefronts);
    file.always("ideal_wavefronts", counters.ideal_wavefronts);
    file.always("threads", counters.threads);
    file.always("working_threads", counters.working_threads);
    file.always("active_lanes", counters.active_lanes);
  }
};

template <>
struct Fields<KernelProfile> {
  template <class Value, class File>
  static void visit(Value& kernel, File& file) {
    file.always("name", kernel.name);
    file.if_set("symbol", kernel.symbol);
    file.always("launches", kernel.launches);
    file.always("grid", kernel.grid);
    file.always("block", kernel.block);
    file.always("registers", kernel.registers);
    file.always("local_bytes", kernel.local_bytes);
    file.always("shared_bytes", kernel.shared_bytes);
    file.always("occupancy", kernel.occupancy);
    file.always("device_ms", kernel.device_ms);
    file.if_set("code", kernel.code);
    file.if_set("counters", kernel.counters);
  }
};

template <>
struct Fields<DeviceLimits> {
  template <class Value, class File>
  static void visit(Value& device, File& file) {
    file.always("multiprocessors", device.multiprocessors);
    file.always("clock_khz", device.clock_khz);
    file.always("threads", device.threads);
    file.always("blocks", device.blocks);
    file.always("registers", device.registers);
    file.always("shared_bytes", device.shared_bytes);
  }
};

template <>
struct Fields<Profile> {
  template <class Value, class File>
  static void visit(Value& profile, File& file) {
    file.always("launches", profile.launches);
    file.always("copies", profile.copies);
    file.always("allocations", profile.allocations);
    file.always("synchronisations", profile.synchronisations);
    file.if_set("host_copies", profile.host_copies);
    file.if_set("host_copy_ms", profile.host_copy_ms);
    file.if_set("copy_ms", profile.copy_ms);
    file.if_set("allocation_ms", profile.allocation_ms);
    file.if_set("dropped_records", profile.dropped_records);
    file.if_set("device", profile.device);
    file.if_set("unseen", profile.unseen);
    file.always("kernels", profile.kernels);
  }
};

}  // namespace parity::report
