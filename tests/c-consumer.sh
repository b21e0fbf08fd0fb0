#!/usr/bin/env bash
# Builds and runs the samples of docs/c.md outside the checkout. The arguments go to CMake.
# Usage: tests/c-consumer.sh FOLDER [CMAKE_ARGUMENT...]
set -euo pipefail
page="$(dirname "$0")/../docs/c.md"
work=$1
shift
mkdir -p "$work"
sample() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "$page" | sed '1d;$d' >"$work/$2"; }
sample cmake CMakeLists.txt
sample c tool.c
sample cpp tool.cpp
warnings="-Wall -Wextra -Wpedantic -Werror"
cmake -S "$work" -B "$work/build" -DCMAKE_C_FLAGS="$warnings" -DCMAKE_CXX_FLAGS="$warnings" "$@" >/dev/null
cmake --build "$work/build" --parallel 2 >/dev/null
"$work/build/tool_c" | grep -x 'best gene: 1'
"$work/build/tool_cpp" >"$work/output"
grep -x '25 genes, accuracy 1' "$work/output"
grep -E '^log-rank p = [0-9.]+e-' "$work/output"
