find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
list(FILTER sources EXCLUDE REGEX "/(tests/fuzz|standalone)/")
if(NOT PARITY_CUDA)
  list(FILTER sources EXCLUDE REGEX "\\.cu$")
endif()
add_executable(parity_tests ${sources})
parity_target_options(parity_tests)
parity_compile_by_folder(parity_tests)
target_compile_options(parity_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_link_libraries(parity_tests PRIVATE parity_catalogue parity_pitfalls GTest::gtest GTest::gmock)

# The tests find the program, the Kokkos Tool and the released result files beside them.
configure_file(report/released/format-1.json "${PROJECT_BINARY_DIR}/format-1.json" COPYONLY)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/docs/results" "${PROJECT_BINARY_DIR}/results" SYMBOLIC)
add_library(print_labels MODULE cli/standalone/print_labels.cpp)
set_target_properties(print_labels PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(parity_tests parity print_labels)
set_target_properties(parity_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Listing tests starts the program, which a login node without a driver cannot do while building.
# Tests of the timer need the GPU to themselves, also under `ctest -j`.
gtest_discover_tests(parity_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                     PROPERTIES TIMEOUT 600 RUN_SERIAL ${PARITY_CUDA})

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME ReportPage.RendersInChromium
           COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/report/report_page_test.py" $<TARGET_FILE:parity>)
  set_tests_properties(ReportPage.RendersInChromium PROPERTIES SKIP_RETURN_CODE 77)
endif()

# A folder's own programs, fixtures and scripted tests.
file(GLOB extras CONFIGURE_DEPENDS */tests.cmake)
foreach(extra IN LISTS extras)
  include("${extra}")
endforeach()
