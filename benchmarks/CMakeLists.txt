if(NOT PARITY_CUDA)
  add_executable(many_views many_views.cpp)
  parity_kokkos_options(many_views)
  set_target_properties(many_views PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  return()
endif()

add_executable(gate_power gate_power.cu)
parity_target_options(gate_power)
add_executable(porting_steps porting_steps.cpp)
parity_kokkos_options(porting_steps)

foreach(program gate_power porting_steps)
  target_link_libraries(${program} PRIVATE parity_catalogue)
  set_target_properties(${program} PROPERTIES
    LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endforeach()

add_subdirectory(advice)
