#!/usr/bin/env bash
# Installs the CMake build in target/cmake, uses it from outside, and checks it against each release's ABI.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install target/cmake --prefix "$work/first" >/dev/null
mv "$work/first" "$work/prefix"
library=$(find "$work/prefix" -name libmarkerstat.so)
export LD_LIBRARY_PATH=${library%/*} PKG_CONFIG_PATH=${library%/*}/pkgconfig LC_ALL=C

tests/c-consumer.sh "$work/tool" -DCMAKE_PREFIX_PATH="$work/prefix"
read -ra flags <<<"$(pkg-config --cflags --libs markerstat)"
cc "$work/tool/tool.c" "${flags[@]}" -o "$work/tool_c"
"$work/tool_c" | grep -x 'best gene: 1'

readelf --dynamic "$library" | grep -F 'soname: [libmarkerstat.so.0]'
nm --dynamic --defined-only --format=just-symbols "$library" | sort >"$work/exports"
grep -v '^ *//' include/markerstat.h | grep -o '\bmstat_[a-z_]*(' | tr -d '(' | sort -u | diff - "$work/exports"

for release in tests/abi/*/; do
  comm -23 "$release/exports.txt" "$work/exports" | diff - /dev/null
  cc -std=c99 -I"$release" "$release/program.c" "$library" -lm -o "$work/old"
  "$work/old"
  # A C++ program runs as it was compiled then, and still compiles with today's headers.
  if [ -f "$release/program.cpp" ]; then
    for headers in "$release" "$work/prefix/include"; do
      c++ -std=c++17 -Wall -Wextra -Wpedantic -Wconversion -Werror -I"$headers" "$release/program.cpp" "$library" -o "$work/old"
      "$work/old"
    done
  fi
  # The release's header writes down its layout as assertions, which today's header must pass.
  awk -f tests/abi/layout.awk "$release/markerstat.h" | cc -x c -I"$release" - -o "$work/layout"
  "$work/layout" | cc -x c -std=c11 -Iinclude -fsyntax-only -
  echo "$release: $("$work/layout" | grep -c _Static_assert) assertions hold"
done
