// What the harness is doing, for a progress line and for the last words after a crash.
#pragma once

#include <string>

namespace parity {

struct Activity {
  std::string step;        ///< such as "preparing"
  std::string contestant;  ///< empty for the harness's own work

  bool operator==(const Activity& other) const {
    return step == other.step && contestant == other.contestant;
  }
};

/// Both may be called from any thread.
void announce(Activity activity);
Activity current_activity();

}  // namespace parity
