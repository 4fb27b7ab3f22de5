# Finds the user's Kokkos or builds the distribution's, and gives both sides one GPU architecture.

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

if(NOT Kokkos_ROOT)
  set(Kokkos_ROOT "$ENV{Kokkos_ROOT}")
endif()
if(Kokkos_ROOT)
  # A Kokkos that was named must never be replaced by another in silence.
  unset(Kokkos_DIR CACHE)
  find_package(Kokkos REQUIRED PATHS "${Kokkos_ROOT}" NO_DEFAULT_PATH)
else()
  # Debian's binary package is Serial only, so the system's own folders are not searched.
  find_package(Kokkos QUIET NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
  if(NOT Kokkos_FOUND)
    parity_build_distribution_kokkos(prefix)
    find_package(Kokkos REQUIRED PATHS "${prefix}" NO_DEFAULT_PATH)
  endif()
endif()
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Parity needs Kokkos 3.4 or newer, but ${Kokkos_DIR} is ${Kokkos_VERSION}")
endif()
message(STATUS "Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}) from ${Kokkos_DIR}")

if(PARITY_CUDA AND NOT "CUDA" IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has no CUDA back end: name another, or use the host preset")
elseif(NOT PARITY_CUDA AND "CUDA" IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} was built with CUDA: name another, or use the cuda preset")
endif()

if(PARITY_CUDA)
  get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  if(kokkos_options MATCHES "arch=sm_([0-9]+)")
    set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_1})
  else()
    parity_capability(CMAKE_CUDA_ARCHITECTURES)
  endif()
  # One CUDA runtime in the process, and none needed on the node.
  if(TARGET Kokkos::CUDA)
    set_property(TARGET Kokkos::CUDA PROPERTY INTERFACE_LINK_LIBRARIES CUDA::cuda_driver CUDA::cudart_static)
  endif()
endif()
