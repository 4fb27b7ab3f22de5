# The distribution's Kokkos: its binary package where that serves, else a build of its source package.

# The capability to build for: the user's choice, else the card's, else Hopper.
function(parity_capability result)
  set(text "${CMAKE_CUDA_ARCHITECTURES};$ENV{CUDAARCHS}")
  if(NOT text MATCHES "[0-9]")
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE text RESULT_VARIABLE failed ERROR_QUIET)
    if(failed)
      set(text 90)
      message(STATUS "No GPU here: building for compute capability 9.0; set CMAKE_CUDA_ARCHITECTURES for another")
    endif()
  endif()
  string(REPLACE "." "" text "${text}")
  string(REGEX MATCH "[0-9]+" capability "${text}")
  set(${result} ${capability} PARENT_SCOPE)
endfunction()

function(parity_build_distribution_kokkos result)
  set(PARITY_KOKKOS_CACHE "${PROJECT_SOURCE_DIR}/build/kokkos" CACHE PATH
      "Where the distribution's Kokkos is downloaded and built")
  set(prefix "${PARITY_KOKKOS_CACHE}/host")
  if(PARITY_CUDA)
    parity_capability(capability)
    set(prefix "${PARITY_KOKKOS_CACHE}/sm_${capability}")
  endif()
  if(NOT EXISTS "${prefix}/complete")
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E env "CXX=${CMAKE_CXX_COMPILER}"
              "${PROJECT_SOURCE_DIR}/scripts/build-kokkos.sh" "${prefix}" "${PARITY_KOKKOS_CACHE}/source" ${capability}
      COMMAND_ERROR_IS_FATAL ANY)
    file(TOUCH "${prefix}/complete")
  endif()
  set(${result} "${prefix}" PARENT_SCOPE)
endfunction()

# Debian's libkokkos-dev names two archives that it does not ship, so CMake cannot load it. They hold
# no code. Sets `result` to a copy of the package's CMake files that names an empty archive instead,
# and `devices` to its back ends; both are empty if no package lies under `prefix`.
function(parity_packaged_kokkos prefix result devices)
  set(${result} "" PARENT_SCOPE)
  set(${devices} "" PARENT_SCOPE)
  set(folder "${prefix}/lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/Kokkos")
  if(NOT EXISTS "${folder}/KokkosConfigCommon.cmake")
    return()
  endif()
  set(copy "${PROJECT_BINARY_DIR}/packaged-kokkos")
  file(CONFIGURE OUTPUT "${copy}/empty.a" CONTENT "!<arch>\n")
  file(GLOB files RELATIVE "${folder}" "${folder}/*.cmake")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${file}")
    file(READ "${folder}/${file}" text)
    string(REPLACE "\${_IMPORT_PREFIX}/" "${prefix}/" text "${text}")
    string(REGEX MATCHALL "[^\"]*/libkokkos(algorithms|simd)\\.a" archives "${text}")
    foreach(archive IN LISTS archives)
      if(NOT EXISTS "${archive}")
        string(REPLACE "${archive}" "${copy}/empty.a" text "${text}")
      endif()
    endforeach()
    file(WRITE "${copy}/${file}" "${text}")
    if(text MATCHES "set\\(Kokkos_DEVICES ([A-Z;]+)\\)")
      set(${devices} "${CMAKE_MATCH_1}" PARENT_SCOPE)
    endif()
  endforeach()
  set(${result} "${copy}" PARENT_SCOPE)
endfunction()
