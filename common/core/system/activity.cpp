#include "core/system/activity.hpp"

#include <mutex>

namespace parity {
namespace {

std::mutex activity_mutex;
Activity latest_activity;

}  // namespace

void announce(Activity activity) {
  const std::lock_guard lock(activity_mutex);
  latest_activity = std::move(activity);
}

Activity current_activity() {
  const std::lock_guard lock(activity_mutex);
  return latest_activity;
}

}  // namespace parity
