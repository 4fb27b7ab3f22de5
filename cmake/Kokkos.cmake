# Finds the user's Kokkos or the distribution's, and gives both sides one GPU architecture.
include("${CMAKE_CURRENT_LIST_DIR}/KokkosFromDistribution.cmake")

parity_packaged_kokkos(/usr packaged packaged_devices)
if(NOT Kokkos_ROOT)
  set(Kokkos_ROOT "$ENV{Kokkos_ROOT}")
endif()
if(Kokkos_ROOT)
  # A Kokkos that was named must never be replaced by another in silence.
  unset(Kokkos_DIR CACHE)
  set(prefix "${Kokkos_ROOT}")
  if(packaged AND prefix MATCHES "^/usr/?$")
    set(prefix "${packaged}")
  endif()
  find_package(Kokkos REQUIRED PATHS "${prefix}" NO_DEFAULT_PATH)
else()
  # The system's own folders are not searched: a package there may be Serial only, or lack CUDA.
  find_package(Kokkos QUIET NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
  if(NOT Kokkos_FOUND)
    if("OPENMP" IN_LIST packaged_devices AND NOT "CUDA" IN_LIST packaged_devices AND NOT PARITY_CUDA)
      set(prefix "${packaged}")
    else()
      parity_build_distribution_kokkos(prefix)
    endif()
    find_package(Kokkos REQUIRED PATHS "${prefix}" NO_DEFAULT_PATH)
  endif()
endif()
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Parity needs Kokkos 3.4 or newer, but ${Kokkos_DIR} is ${Kokkos_VERSION}")
endif()
message(STATUS "Kokkos ${Kokkos_VERSION} (${Kokkos_DEVICES}) from ${Kokkos_DIR}")

# A message that starts with a space is not wrapped.
if(Kokkos_DEVICES MATCHES "HIP|SYCL|OPENMPTARGET|OPENACC")
  message(FATAL_ERROR " Parity runs on NVIDIA GPUs and on hosts, but the Kokkos in ${Kokkos_DIR} "
                      "was built for ${CMAKE_MATCH_0}: name one with CUDA or OpenMP")
elseif(PARITY_CUDA AND NOT "CUDA" IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR " The Kokkos in ${Kokkos_DIR} has no CUDA back end: name another, or use the host preset")
elseif(NOT PARITY_CUDA AND "CUDA" IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR " The Kokkos in ${Kokkos_DIR} was built with CUDA: name another, or use the cuda preset")
endif()

# What compiles the files that see Kokkos, and so which options they take.
if(NOT PARITY_CUDA)
  set(parity_kokkos_compiler host)
elseif(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA")
  set(parity_kokkos_compiler cuda_language)
elseif(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  set(parity_kokkos_compiler nvcc_wrapper)
elseif(Kokkos_CXX_COMPILER_ID STREQUAL "Clang")
  set(parity_kokkos_compiler clang)
else()
  message(FATAL_ERROR " The Kokkos in ${Kokkos_DIR} compiles CUDA with ${Kokkos_CXX_COMPILER_ID}: "
                      "name one that was built with nvcc or Clang")
endif()

# Kokkos 4 made them the default, and 4.1 the only choice.
if(parity_kokkos_compiler MATCHES "nvcc_wrapper|cuda_language" AND Kokkos_VERSION VERSION_LESS 4.1
   AND NOT "CUDA_LAMBDA" IN_LIST Kokkos_OPTIONS)
  message(FATAL_ERROR " The Kokkos in ${Kokkos_DIR} has no CUDA lambdas: "
                      "name one that was built with -DKokkos_ENABLE_CUDA_LAMBDA=ON")
endif()

if(PARITY_CUDA)
  get_target_property(kokkos_options Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  if(kokkos_options MATCHES "arch=sm_([0-9]+)")
    set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_1})
  elseif(Kokkos_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES ${Kokkos_CUDA_ARCHITECTURES})
  else()
    parity_capability(CMAKE_CUDA_ARCHITECTURES)
  endif()
  # One CUDA runtime in the process, and none needed on the node.
  if(TARGET Kokkos::CUDA)
    set_property(TARGET Kokkos::CUDA PROPERTY INTERFACE_LINK_LIBRARIES CUDA::cuda_driver CUDA::cudart_static)
  endif()
endif()
