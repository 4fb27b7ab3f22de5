// Narrows the arrays that a suspect can reach, and that A has otherwise, to those that it reads.
#pragma once

#include <utility>

#include "programs/blame/trial.hpp"
#include "programs/lockstep/hider.hpp"

namespace parity::programs {

/// Runs B once. False only if it has shown that none of the kernels reads any of the arrays.
using ReadTest = std::function<bool(const Hiding&)>;

class InputFinder {
 public:
  InputFinder(ReadTest may_read, const Writers& writers)
      : may_read_(std::move(may_read)), writers_(writers) {}

  void narrow(Difference& suspect);
  /// True once it has made as many runs as it may.
  bool may_read(const Hiding& hiding);

 private:
  ReadTest may_read_;
  const Writers& writers_;  ///< in any run
  std::map<Both<std::set<std::string>>, bool> answers_;
};

}  // namespace parity::programs
