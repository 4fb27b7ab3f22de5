#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include "parity/error.hpp"
#include "parity/system.hpp"

namespace parity {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The number after `key` in one of the kernel's files; the file's first if there is no key.
std::optional<double> number_in(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  double number = 0;
  if (file >> number) return number;
  return std::nullopt;
}

/// Batch systems and containers set their limit on this process's cgroup or on one above it.
double room_in_cgroups() {
  double room = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.rfind("0::", 0) != 0) continue;
    for (std::string group = line.substr(3);; group.erase(group.rfind('/'))) {
      const std::string folder = "/sys/fs/cgroup" + group;
      const double limit = number_in(folder + "/memory.max").value_or(unlimited);
      room = std::min(room, limit - number_in(folder + "/memory.stat", "anon").value_or(0));
      if (group.find('/') == std::string::npos) break;
    }
  }
  return room;
}

double room_in_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<double>(limit.rlim_cur) -
         1024 * number_in("/proc/self/status", "VmSize:").value_or(0);
}

}  // namespace

double available_host_memory() {
  const double free = 1024 * number_in("/proc/meminfo", "MemAvailable:").value_or(unlimited);
  return std::max(0.0, std::min({free, room_in_cgroups(), room_in_address_space()}));
}

void require_host_memory(double bytes, const std::string& what) {
  constexpr double too_small_to_matter = 1 << 20;
  if (bytes < too_small_to_matter) return;
  const double available = available_host_memory();
  if (bytes > available) {
    refuse(what, " needs ", describe_bytes(bytes), " of host memory, but only ",
           describe_bytes(available), " is available");
  }
}

std::string describe_bytes(double bytes) {
  if (bytes < 1024) return concat(bytes, " bytes");
  const char* unit = "";
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB", "PiB"}) {
    if (bytes < 1024) break;
    bytes /= 1024;
    unit = larger;
  }
  return fmt::format("{:.1f} {}", bytes, unit);
}

}  // namespace parity
