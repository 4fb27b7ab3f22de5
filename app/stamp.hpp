// Filled in at build time.
#pragma once

namespace parity {

extern const char* const built_from_commit;
extern const char* const built_in_digests;

}  // namespace parity
