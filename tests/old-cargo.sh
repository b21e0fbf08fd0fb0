#!/usr/bin/env bash
# CMake builds with CARGO_BUILD_TARGET set, and with an old cargo on the path before a new one.
# Usage: tests/old-cargo.sh ARCHIVE    (a built libmarkerstat.a, which a stand-in for cargo delivers)
set -euo pipefail
ARCHIVE=$(realpath "$1")
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/old" "$work/new"

printf '#!/bin/sh\necho "rust 1.63.0"\n' | tee "$work/old/cargo" >"$work/old/rustc"
printf '#!/bin/sh\necho "rustc 1.100.0"\n' >"$work/new/rustc"
cat >"$work/new/cargo" <<'SH'
#!/bin/sh -e
[ "$1" != --version ] || exec echo "cargo 1.100.0"
"${RUSTC:-rustc}" | grep -q 1.100.0
while [ "$1" != --target-dir ]; do shift; done
mkdir -p "$2/$CARGO_BUILD_TARGET/release"
ln -sf "$ARCHIVE" "$2/$CARGO_BUILD_TARGET/release/libmarkerstat.a"
SH
chmod +x "$work"/{old,new}/*

unset RUSTC
export ARCHIVE PATH="$work/old:$work/new:$PATH" CARGO_BUILD_TARGET=x86_64-unknown-linux-gnu
cmake -S bindings/cpp -B "$work/build" -DMARKERSTAT_TESTS=OFF >/dev/null
cmake --build "$work/build" >/dev/null
nm --dynamic "$work/build/libmarkerstat.so" | grep -w mstat_rank_genes
