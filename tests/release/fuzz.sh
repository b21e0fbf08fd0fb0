#!/usr/bin/env bash
# Fuzzes the C ABI, on a build with overflow checks and with little memory.
# Usage: tests/release/fuzz.sh [SECONDS [FIRST_CASE]]
set -euo pipefail
cd "$(dirname "$0")/../.."
cargo rustc --quiet --locked --lib --crate-type staticlib
cc -std=c99 -O1 -g -Iinclude tests/fuzz/abi.c target/debug/libmarkerstat.a -lpthread -ldl -lm -o target/fuzz_abi
ulimit -v 2000000
target/fuzz_abi "${1:-1200}" "${2:-0}"
