// The __device__ variables of a program, which no call allocates.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "programs/trace/library/cuda/api.hpp"

namespace parity::trace {

struct DeviceVariable {
  std::string name;
  std::uintptr_t address;
  std::size_t bytes;
  bool initialised;
};

class DeviceVariables {
 public:
  /// Learns the names in a module that the driver is loading. Any thread may call it.
  void read_module(const char* image, std::size_t bytes);
  /// Those of the module of a kernel that has been launched.
  const std::vector<DeviceVariable>& of(CUfunction function);
  void forget_modules();

 private:
  std::mutex mutex_;
  std::map<std::string, bool> names_;  ///< and whether each is initialised
  std::map<CUfunction, CUmodule> modules_;
  std::map<CUmodule, std::vector<DeviceVariable>> variables_;
};

}  // namespace parity::trace
