// Kokkos starts once in a process, yet application classes often start and stop it themselves.
// parity_share_kokkos() in cmake/Isolate.cmake has the linker send their calls here.
#include "pairs/contestant/shared_kokkos.hpp"

std::atomic<int> parity::live_workspaces = 0;

// The names are the linker's. Each version of Kokkos has only some of them, so they are weak.
extern "C" {

// Kokkos::initialize(int&, char**)
[[gnu::weak]] void __real__ZN6Kokkos10initializeERiPPc(int* count, char** words);
void __wrap__ZN6Kokkos10initializeERiPPc(int* count, char** words) {
  if (parity::live_workspaces == 0) __real__ZN6Kokkos10initializeERiPPc(count, words);
}

// Kokkos::initialize(const InitializationSettings&), from 3.7
[[gnu::weak]] void __real__ZN6Kokkos10initializeERKNS_22InitializationSettingsE(void* settings);
void __wrap__ZN6Kokkos10initializeERKNS_22InitializationSettingsE(void* settings) {
  if (parity::live_workspaces == 0) {
    __real__ZN6Kokkos10initializeERKNS_22InitializationSettingsE(settings);
  }
}

// Kokkos::initialize(InitArguments), before that. The argument holds strings, so goes by address.
[[gnu::weak]] void __real__ZN6Kokkos10initializeENS_13InitArgumentsE(void* arguments);
void __wrap__ZN6Kokkos10initializeENS_13InitArgumentsE(void* arguments) {
  if (parity::live_workspaces == 0) __real__ZN6Kokkos10initializeENS_13InitArgumentsE(arguments);
}

// Kokkos::finalize()
[[gnu::weak]] void __real__ZN6Kokkos8finalizeEv();
void __wrap__ZN6Kokkos8finalizeEv() {
  if (parity::live_workspaces == 0) __real__ZN6Kokkos8finalizeEv();
}
}
