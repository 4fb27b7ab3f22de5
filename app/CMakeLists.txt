set(stamp "${CMAKE_CURRENT_BINARY_DIR}/stamp.cpp")
add_custom_target(parity_stamp
  COMMAND "${CMAKE_COMMAND}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${stamp}"
          -P "${PROJECT_SOURCE_DIR}/cmake/StampBuild.cmake"
  BYPRODUCTS "${stamp}" VERBATIM)

add_library(parity_stamped STATIC "${stamp}")
add_dependencies(parity_stamped parity_stamp)
target_include_directories(parity_stamped PUBLIC "${PROJECT_SOURCE_DIR}")

if(PARITY_TOOL_ONLY)
  add_executable(parity tool.cpp)
  target_include_directories(parity PRIVATE "${PROJECT_SOURCE_DIR}/common" "${PROJECT_SOURCE_DIR}/common/include")
  # Of a template that both use, the linker keeps the first copy, which should be the optimised one.
  target_link_libraries(parity PRIVATE parity_hot parity_stamped parity_cold)
else()
  add_library(parity_catalogue STATIC catalogue.cpp)
  parity_target_options(parity_catalogue)
  target_compile_definitions(parity_catalogue PRIVATE
    PARITY_WITH_CUDA=$<BOOL:${PARITY_CUDA}> PARITY_FAST_MATH=$<BOOL:${PARITY_FAST_MATH}>)
  target_link_libraries(parity_catalogue PUBLIC parity_stamped parity_kokkos
                                               $<TARGET_NAME_IF_EXISTS:parity_native_cuda>)

  add_executable(parity main.cpp)
  target_link_libraries(parity PRIVATE parity_catalogue parity_pitfalls)
  add_subdirectory(../examples/two_programs two_programs)
endif()
parity_target_options(parity)
add_dependencies(parity parity_trace)
set_target_properties(parity PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
