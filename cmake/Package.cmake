include(CMakePackageConfigHelpers)

if(TARGET parity_harness)
  set(config_folder "${CMAKE_INSTALL_LIBDIR}/cmake/parity")
  install(TARGETS parity_harness EXPORT parity_targets)
  install(DIRECTORY common/include/ TYPE INCLUDE)
  install(EXPORT parity_targets NAMESPACE parity:: FILE parityTargets.cmake DESTINATION "${config_folder}")
  configure_package_config_file(cmake/parityConfig.cmake.in parityConfig.cmake
                                INSTALL_DESTINATION "${config_folder}")
  write_basic_package_version_file(parityConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES "${PROJECT_BINARY_DIR}/parityConfig.cmake" "${PROJECT_BINARY_DIR}/parityConfigVersion.cmake"
          DESTINATION "${config_folder}")
  install(FILES cmake/Isolate.cmake DESTINATION "${config_folder}")
endif()
install(FILES LICENSE TYPE DOC)
if(TARGET parity)
  # A shared Kokkos or OpenMP runtime outside the system's folders must still be found.
  set_target_properties(parity PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS parity)
endif()
install(TARGETS parity_trace DESTINATION "${CMAKE_INSTALL_LIBDIR}/parity")

set(CPACK_GENERATOR TGZ)
include(CPack)
