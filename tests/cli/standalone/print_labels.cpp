// A Kokkos Tool that prints the label of every kernel and allocation.
#include <cstdint>
#include <cstdio>

struct SpaceHandle {
  char name[64];
};

extern "C" void kokkosp_begin_parallel_for(const char* label, std::uint32_t /*device*/,
                                           std::uint64_t* /*id*/) {
  std::printf("kernel %s\n", label);
}

extern "C" void kokkosp_allocate_data(SpaceHandle /*space*/, const char* label,
                                      const void* /*memory*/, std::uint64_t /*bytes*/) {
  std::printf("allocation %s\n", label);
}
