# The libraries, the headers, a CMake package and a pkg-config file. The prefix may be moved.
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/markerstat")

install(TARGETS markerstat markerstat_shared EXPORT markerstat)
install(FILES "${archive}" TYPE LIB)
install(FILES "${root}/include/markerstat.h" include/markerstat.hpp TYPE INCLUDE)
install(DIRECTORY include/markerstat TYPE INCLUDE)
install(FILES "${root}/LICENSE" TYPE DOC)
install(EXPORT markerstat NAMESPACE markerstat:: FILE markerstat-targets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(markerstat-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/markerstat-config.cmake "${CMAKE_CURRENT_BINARY_DIR}/markerstat-config-version.cmake"
  DESTINATION "${package_dir}")

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/markerstat.pc.in markerstat.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/markerstat.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
