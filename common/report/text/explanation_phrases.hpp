#pragma once

#include "parity/finding.hpp"

namespace parity::report {

/// The words for one kind of cause. In each, {key} stands for one of the finding's names, and for
/// one of its figures {#key} is a count, {~key} three digits, {%key} a percentage, {@key} a time.
struct CausePhrases {
  FindingKind kind;
  const char* title;
  const char* evidence;
  const char* remedy = "";
  const char* cuda_remedy = nullptr;  ///< for a kernel that Kokkos did not launch, if it differs
};

/// Null for a kind that is no cause.
const CausePhrases* phrases_of(FindingKind kind);

}  // namespace parity::report
