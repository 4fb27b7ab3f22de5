# The tests whose outcome can depend on the Kokkos in use, for trying another one quickly.
add_executable(parity_kokkos_tests EXCLUDE_FROM_ALL
  main.cpp support.cpp scenarios/shared_suite_test.cpp pitfalls/pitfalls_test.cpp scenarios/qap/kernel_test.cpp)
parity_target_options(parity_kokkos_tests)
target_compile_options(parity_kokkos_tests PRIVATE -O0)
target_link_libraries(parity_kokkos_tests PRIVATE parity_catalogue parity_pitfalls GTest::gtest GTest::gmock)
set_target_properties(parity_kokkos_tests PROPERTIES
  UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_test(NAME Toolchain.ChoosesOrRefusesInOneLine COMMAND "${CMAKE_CURRENT_LIST_DIR}/choices.sh")
add_test(NAME Toolchain.CiNamesWhatItSkipped COMMAND "${CMAKE_CURRENT_LIST_DIR}/stages.sh")
