file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
add_library(parity_kokkos STATIC ${sources})
parity_kokkos_options(parity_kokkos)
target_link_libraries(parity_kokkos PUBLIC parity_scenarios)
