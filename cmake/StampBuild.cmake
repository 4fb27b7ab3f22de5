# Run at every build, with SOURCE_DIR and OUTPUT set. The file changes only if its text does.
execute_process(COMMAND git rev-parse --short=12 HEAD WORKING_DIRECTORY "${SOURCE_DIR}"
                OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET RESULT_VARIABLE failed)
execute_process(COMMAND git status --porcelain -- app cmake common kokkos native_cuda CMakeLists.txt
                WORKING_DIRECTORY "${SOURCE_DIR}" OUTPUT_VARIABLE changes ERROR_QUIET)
if(failed)
  set(commit unknown)
elseif(changes)
  string(APPEND commit -dirty)
endif()
file(READ "${SOURCE_DIR}/app/recorded_digests.txt" digests)
configure_file("${SOURCE_DIR}/app/stamp.cpp.in" "${OUTPUT}" @ONLY)
