#!/usr/bin/env bash
# Builds and runs the samples of docs/c.md outside the checkout. The arguments go to CMake.
# Usage: tests/c-consumer.sh FOLDER [CMAKE_ARGUMENT...]
set -euo pipefail
page="$(dirname "$0")/../docs/c.md"
work=$1
shift
mkdir -p "$work"
awk -v folder="$work" -f "$(dirname "$0")/samples.awk" "$page"
warnings="-Wall -Wextra -Wpedantic -Werror"
cmake -S "$work" -B "$work/build" -DCMAKE_C_FLAGS="$warnings" -DCMAKE_CXX_FLAGS="$warnings" "$@" >/dev/null
cmake --build "$work/build" --parallel 2 >/dev/null
cd "$work"
build/tool_c | grep -x 'best gene: 1'
build/markers | diff - <(printf '%s\n' 'B: MS4A1, AUC 1' 'T: CD3E, AUC 1')
build/study >output
grep -x '50 genes, accuracy 1' output
grep -E '^log-rank p = [0-9.]+e-' output
build/predict | grep -x "predicted $(grep -o 'subtype [0-9]$' output)"
