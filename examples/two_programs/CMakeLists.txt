# Neither program links to Parity. Its compiler options only turn contraction off on both sides.
add_executable(flame_port port.cpp)
parity_kokkos_options(flame_port)

if(PARITY_CUDA)
  add_executable(flame_original original.cu)
  parity_target_options(flame_original)
  target_link_libraries(flame_original PRIVATE CUDA::cudart_static)
else()
  add_executable(flame_original original_host.cpp)
  parity_kokkos_options(flame_original)
endif()

set_target_properties(flame_original flame_port PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
