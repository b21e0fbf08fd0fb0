#!/bin/sh
# Builds libmarkerstat.a in src, from where it is run. The argument, if any, is Rust's target.
# Cargo works outside the package: in CARGO_TARGET_DIR if that is set, else in a temporary folder.
set -eu

. ../tools/find-rust.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
output="${CARGO_TARGET_DIR:-$scratch}"
target="${1:-${CARGO_BUILD_TARGET:-}}"
set --
if [ -n "$target" ]; then
  set -- --target "$target"
fi

# A release tarball holds the crates, and leaves the user's cargo folder alone.
if [ -f rust/vendor.tar.xz ]; then
  tar -xJf rust/vendor.tar.xz -C "$scratch"
  export CARGO_HOME="$scratch/home"
  set -- "$@" --offline --config "$scratch/.cargo/config.toml"
fi

# In a checkout the sources are links. By their own path, cargo can reuse what it built for CMake.
crate=$(cd -P rust/src && cd .. && pwd)
"$CARGO" rustc --manifest-path "$crate/Cargo.toml" --target-dir "$output" --locked --release \
  --jobs "${CARGO_BUILD_JOBS:-2}" --lib --crate-type staticlib "$@"
cp "$output/$target/release/libmarkerstat.a" .
