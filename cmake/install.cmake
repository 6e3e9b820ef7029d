# What `cmake --install` lays down. The CMake and pkg-config files name the rest by relative paths,
# so the whole may be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lanesort)

install(TARGETS lanesort lanesort_static lanesort_headers EXPORT lanesort
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

install(EXPORT lanesort NAMESPACE lanesort:: FILE lanesortConfig.cmake DESTINATION ${config_dir})
write_basic_package_version_file(lanesortConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanesortConfigVersion.cmake DESTINATION ${config_dir})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lanesort.pc.in lanesort.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lanesort.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
