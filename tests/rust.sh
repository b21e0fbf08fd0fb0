#!/usr/bin/env bash
# Lints and tests the Rust code, checks the generated files, and builds the examples.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_INCREMENTAL=0
step() { printf '\n== %s (%d s)\n' "$1" "$SECONDS"; }

step "Rust: format and lints"
generator=(--manifest-path tools/generate/Cargo.toml)
cargo fmt --check
cargo fmt --check "${generator[@]}"
cargo clippy --quiet --locked --all-targets -- -D warnings
cargo clippy --quiet --locked "${generator[@]}" --target-dir target/generate -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --quiet --locked --no-deps

step "Generated files are current"
cargo test --quiet --locked "${generator[@]}" --target-dir target/generate
cargo run --quiet --locked "${generator[@]}" --target-dir target/generate -- --check

step "Rust: tests"
cargo test --quiet --locked
if grep -qs avx512f /proc/cpuinfo; then
  MARKERSTAT_NO_AVX512=1 cargo test --quiet --locked --lib --test rust -- panels cluster permutation cox
fi
cargo build --quiet --locked --examples
