# The planted pairs need a GPU to run. replay_test.cpp reads what they recorded on one.
if(PARITY_CUDA)
  file(GLOB planted_sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/standalone/*.cpp")
  add_executable(planted_causes EXCLUDE_FROM_ALL ${planted_sources})
  parity_kokkos_options(planted_causes)
  target_link_libraries(planted_causes PRIVATE parity::harness parity_stamped)
  set_target_properties(planted_causes PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()

foreach(name planted-slow planted-set-up planted-differing
             own-gaps/particles own-gaps/stencil own-gaps/fcm own-gaps/jagged)
  configure_file("${PROJECT_SOURCE_DIR}/docs/results/${name}.json" "${PROJECT_BINARY_DIR}/${name}.json" COPYONLY)
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/recorded/cloverleaf-3840-before.json" "${PROJECT_BINARY_DIR}" COPYONLY)

file(GLOB patches CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/benchmarks/advice/*.patch")
add_test(NAME ExplainAdvice.PatchesStillApply WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
         COMMAND sh -ec "for one; do patch -p1 --dry-run -i \"$one\"; done" sh ${patches})
