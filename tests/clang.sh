#!/usr/bin/env bash
# The C++ tests, the example, the programs of docs/c.md and each release's program compile under clang with no warning.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
read -ra eigen <<<"$(pkg-config --cflags eigen3 | sed 's/-I/-isystem /g')"
clang=(clang++ -std=c++17 -Wall -Wextra -Wpedantic -Wconversion -Werror -Iinclude -Ibindings/cpp/include "${eigen[@]}")
"${clang[@]}" -x c++-header -fpch-instantiate-templates bindings/cpp/include/markerstat.hpp -o "$work/header.pch"
awk -v folder="$work" -f tests/samples.awk docs/c.md
"${clang[@]}" -include-pch "$work/header.pch" -fsyntax-only bindings/cpp/{tests,examples}/*.cpp "$work"/*.cpp \
  tests/abi/*/program.cpp
