#include "core/model/environment.hpp"

#include <ctime>
#include <iomanip>

#include "core/build_facts.hpp"
#include "core/system/cpu_name.hpp"

namespace parity {
namespace {

std::string now() {
  const std::time_t seconds = std::time(nullptr);
  std::tm utc{};
  return concat(std::put_time(gmtime_r(&seconds, &utc), "%FT%TZ"));
}

}  // namespace

Environment describe_host(const std::string& commit) {
  Environment environment;
  environment.compiler = PARITY_COMPILER;
  environment.cpu = cpu_name();
  environment.parity = PARITY_VERSION;
  environment.commit = commit;
  environment.date = now();
  return environment;
}

}  // namespace parity
