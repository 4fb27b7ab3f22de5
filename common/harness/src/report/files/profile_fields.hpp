// The result file's keys for what --explain observed.
#pragma once

#include "parity/profile.hpp"
#include "report/files/keys.hpp"

namespace parity::report {

template <>
struct Fields<KernelProfile> {
  template <class Value, class File>
  static void visit(Value& kernel, File& file) {
    file.always("name", kernel.name);
    file.always("launches", kernel.launches);
    file.always("grid", kernel.grid);
    file.always("block", kernel.block);
    file.always("registers", kernel.registers);
    file.always("local_bytes", kernel.local_bytes);
    file.always("shared_bytes", kernel.shared_bytes);
    file.always("occupancy", kernel.occupancy);
    file.always("device_ms", kernel.device_ms);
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
    file.always("kernels", profile.kernels);
  }
};

}  // namespace parity::report
