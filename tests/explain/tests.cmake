# The planted pairs need a GPU to run. replay_test.cpp reads what they recorded on one.
if(PARITY_CUDA)
  file(GLOB planted_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/standalone/*.cpp")
  add_executable(planted_causes EXCLUDE_FROM_ALL ${planted_sources})
  parity_kokkos_options(planted_causes)
  target_link_libraries(planted_causes PRIVATE parity_catalogue)
  set_target_properties(planted_causes PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
