file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
add_library(parity_kokkos STATIC ${sources})
parity_kokkos_options(parity_kokkos)
target_link_libraries(parity_kokkos PUBLIC parity_scenarios)

# Most of an unoptimised build goes on Kokkos's headers, which this reads twice and not for each file.
set_target_properties(parity_kokkos PROPERTIES UNITY_BUILD ${PARITY_JOIN_KERNELS} UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP direct)
list(FILTER sources INCLUDE REGEX "/tuned\\.cpp$")
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP tuned)
