#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace parity {

enum class Exit {
  agreed = 0,
  differs = 1,
  bad_input = 2,
  too_slow = 3,
  backend_failed = 4,
  not_shown = 5,  ///< cannot tell; or with --strict, something else asked for was not shown
};

/// Bad usage or input. The message names the cause and the place.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A back end is missing, or one of its calls or kernels failed.
struct BackendError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// Throws an InputError whose message is the parts, one after another.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw InputError(concat(parts...));
}

template <class Range>
std::string join(const Range& items, const char* separator = ", ") {
  std::ostringstream text;
  const char* before = "";
  for (const auto& item : items) {
    text << before << item;
    before = separator;
  }
  return text.str();
}

}  // namespace parity
