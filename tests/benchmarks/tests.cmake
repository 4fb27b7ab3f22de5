if(Python3_FOUND AND Python3_VERSION VERSION_GREATER_EQUAL 3.10)
  set(original "${CMAKE_CURRENT_LIST_DIR}/standalone/stores.cpp")
  set(planted "${CMAKE_CURRENT_BINARY_DIR}/planted/stores.cpp")
  set(tool "${PROJECT_SOURCE_DIR}/benchmarks")
  add_custom_command(OUTPUT "${planted}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${original}" "${planted}"
    COMMAND Python3::Interpreter -B "${tool}/plant_mistakes.py" plant "${planted}"
    DEPENDS "${original}" "${tool}/planting/rewrite.py" "${tool}/planting/planted.hpp" VERBATIM)
  add_executable(stores_original "${original}")
  add_executable(stores_planted "${planted}")
  parity_kokkos_options(stores_original)
  parity_kokkos_options(stores_planted)
  add_dependencies(parity_tests stores_original stores_planted)
  add_test(NAME Planting.EachMistakeChangesWhatItSays
           COMMAND Python3::Interpreter "${CMAKE_CURRENT_LIST_DIR}/planting_test.py"
                   $<TARGET_FILE:stores_original> $<TARGET_FILE:stores_planted> "${planted}")
endif()
