#!/usr/bin/env bash
# Fuzzes the C ABI and import_model, guided by coverage, on a build with overflow checks.
# Usage: tests/release/fuzz.sh [SECONDS [TARGET...]]    by default 1200 seconds each for abi and model
# Needs clang with libFuzzer.
# Corpora and findings stay in target/fuzz. `FUZZ_EXPLAIN=1 target/fuzz/TARGET FINDING` repeats one.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/debian.sh
need_debian clang libclang-rt-dev
seconds=${1:-1200}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(abi model)

# Only this crate gets the counters, along with the generic code that it takes from others.
coverage=(-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-{level=3,inline-8bit-counters,pc-table})
cargo rustc --quiet --locked --lib --crate-type staticlib -- --cfg fuzzing "${coverage[@]}"

mkdir -p target/fuzz
for target in "${targets[@]}"; do
  program=target/fuzz/$target
  clang -O1 -g -Wall -Wextra -Werror -Wno-unused-function -Iinclude -c "tests/fuzz/$target.c" -o "$program.o"
  clang -fsanitize=fuzzer "$program.o" target/debug/libmarkerstat.a -lm -o "$program"
  mkdir -p "$program-corpus"
  # An allocation that ignores the context's ceiling aborts under this limit.
  (ulimit -v 2000000 && FUZZ_SEEDS=$program-corpus "$program" "$program-corpus" -artifact_prefix="$program-" \
    -max_total_time="$seconds" -timeout=20 -entropic_scale_per_exec_time=1 -print_final_stats=1 -print_funcs=0)
done
