cmake_minimum_required(VERSION 3.21)
get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
file(STRINGS "${root}/Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(markerstat VERSION ${version} LANGUAGES C CXX)
# Changes only if compiled programs stop working.
set(abi_version 0)

option(MARKERSTAT_TESTS "Build the C and C++ tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(MARKERSTAT_INSTALL "Install the libraries, headers and package files" ${PROJECT_IS_TOP_LEVEL})
set(MARKERSTAT_CARGO_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_package(Threads REQUIRED)
include(GNUInstallDirs)
include(cmake/cargo.cmake)

set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)
set(headers
  "$<BUILD_INTERFACE:${root}/include>" "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

add_library(markerstat INTERFACE)
add_library(markerstat::markerstat ALIAS markerstat)
add_dependencies(markerstat markerstat_cargo)
target_include_directories(markerstat INTERFACE ${headers})

target_link_libraries(markerstat INTERFACE
  "$<BUILD_INTERFACE:${archive}>" "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/${archive_name}>"
  ${system_libraries})

# The shared library is linked from the same archive, so cargo runs once.
file(CONFIGURE OUTPUT shared.c CONTENT "#include <markerstat.h>\n")
add_library(markerstat_shared SHARED "${CMAKE_CURRENT_BINARY_DIR}/shared.c")
add_library(markerstat::shared ALIAS markerstat_shared)
add_dependencies(markerstat_shared markerstat_cargo)
set_target_properties(markerstat_shared PROPERTIES
  OUTPUT_NAME markerstat EXPORT_NAME shared VERSION ${version} SOVERSION ${abi_version} LINK_DEPENDS "${archive}")
target_include_directories(markerstat_shared PUBLIC ${headers})

if(APPLE)
  target_link_options(markerstat_shared PRIVATE "LINKER:-force_load,${archive},-exported_symbol,_mstat_*,-dead_strip")
else()
  target_link_options(markerstat_shared PRIVATE
    "LINKER:--whole-archive,${archive},--no-whole-archive,--gc-sections,--strip-debug"
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/cmake/exports.map")
endif()
target_link_libraries(markerstat_shared PRIVATE ${system_libraries})

if(MARKERSTAT_INSTALL)
  include(cmake/install.cmake)
endif()
if(MARKERSTAT_TESTS)
  enable_testing()
  include(cmake/tests.cmake)
endif()
