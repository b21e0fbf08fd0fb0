#!/usr/bin/env bash
# Builds the R package's release tarball, which holds its crates and so installs with no network.
# Usage: tools/r-tarball.sh [FOLDER]    (by default target/r-release)
# Needs xz, pandoc and the R packages jsonlite, knitr, rmarkdown and survival.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:-$root/target/r-release}"
output=$(cd "${1:-$root/target/r-release}" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$stage"

# A plain build turns the links into copies, and installs the package to knit the vignette.
CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$root/target/r}" R CMD build "$root/bindings/r"
tar -xzf markerstat_*.tar.gz

# Tests, examples and the crates that only they use stay behind.
rust=markerstat/src/rust
cmp "$root/build.rs" $rust/build.rs
awk '/^\[/ { skip = /dev-dependencies|^\[\[(test|example|bench)\]\]/ } !skip' "$root/Cargo.toml" >$rust/Cargo.toml
mkdir .cargo
cargo vendor --manifest-path $rust/Cargo.toml vendor >config.toml 2>vendor.log || { cat vendor.log; exit 1; }
mv config.toml .cargo
tar -cf - --owner=0 --group=0 .cargo vendor | xz -9 >$rust/vendor.tar.xz

cargo metadata --manifest-path $rust/Cargo.toml --format-version 1 --locked --offline >crates.json
Rscript "$root/tools/r-credits.R" crates.json markerstat

R CMD build --no-build-vignettes markerstat
mv markerstat_*.tar.gz "$output"
wc -c "$output"/markerstat_*.tar.gz
