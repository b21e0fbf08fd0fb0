# Builds Rust's static library, whose path it leaves in `archive`.

# Sets `result` to whether the program is as new as the crate needs.
function(markerstat_is_new_enough program needed result)
  execute_process(COMMAND "${program}" --version OUTPUT_VARIABLE text ERROR_QUIET)
  if(text MATCHES " ([0-9]+\\.[0-9]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL needed)
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

file(STRINGS "${root}/Cargo.toml" rust_version REGEX "^rust-version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" rust_version "${rust_version}")

# A system's old cargo is often on the path before a new one.
set(candidates ${CARGO})
if(NOT candidates)
  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST candidates)
  list(APPEND candidates "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
  list(TRANSFORM candidates APPEND /cargo)
endif()
foreach(candidate IN LISTS candidates)
  markerstat_is_new_enough("${candidate}" ${rust_version} is_new)
  if(is_new)
    set(cargo "${candidate}")
    break()
  endif()
endforeach()
if(NOT is_new)
  message(FATAL_ERROR "markerstat needs cargo ${rust_version} or later. Put it on the PATH, or name it with -DCARGO=.")
endif()

# Cargo would take the first rustc on the path, which belongs to the first cargo.
set(cargo_environment --unset=CARGO_BUILD_TARGET)
cmake_path(REPLACE_FILENAME cargo rustc OUTPUT_VARIABLE rustc)
if(NOT DEFINED ENV{RUSTC} AND EXISTS "${rustc}")
  list(APPEND cargo_environment "RUSTC=${rustc}")
endif()

# A target moves cargo's output, so it is settled here and not when the build runs.
set(MARKERSTAT_CARGO_TARGET "$ENV{CARGO_BUILD_TARGET}" CACHE STRING "Rust's target; empty for this machine")
set(archive_name "${CMAKE_STATIC_LIBRARY_PREFIX}markerstat${CMAKE_STATIC_LIBRARY_SUFFIX}")
cmake_path(APPEND MARKERSTAT_CARGO_DIR ${MARKERSTAT_CARGO_TARGET} release "${archive_name}" OUTPUT_VARIABLE archive)
if(MARKERSTAT_CARGO_TARGET)
  list(APPEND cargo_environment "CARGO_BUILD_TARGET=${MARKERSTAT_CARGO_TARGET}")
endif()

# Cargo decides what is out of date, so this runs in every build.
add_custom_target(markerstat_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${cargo_environment}
          "${cargo}" rustc --quiet --locked --release --lib --crate-type staticlib
          --manifest-path "${root}/Cargo.toml" --target-dir "${MARKERSTAT_CARGO_DIR}"
  BYPRODUCTS "${archive}"
  VERBATIM)
