#!/usr/bin/env bash
# The routes that build from source, on the last commit: a crate and a CMake project that fetch it by git
# URL, and `cargo package`.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet . "$work/repository"
git -C "$work/repository" checkout --quiet -B main
url="file://$work/repository"

echo "== A crate that depends on the git URL finds the header and runs the main job"
mkdir "$work/crate"
cp -r examples/subtypes "$work/crate/src"
cat >"$work/crate/Cargo.toml" <<TOML
[package]
name = "consumer"
edition = "2024"

[dependencies]
markerstat = { git = "$url" }
csv = "1"
flate2 = "1"
TOML
cat >"$work/crate/build.rs" <<'RUST'
fn main() {
    let folder = std::env::var("DEP_MARKERSTAT_INCLUDE").unwrap();
    assert!(std::path::Path::new(&folder).join("markerstat.h").is_file());
}
RUST
(
  cd "$work/crate"
  cargo run --quiet | grep '^log-rank p'
)

echo "== cargo package"
(cd "$work/repository" && cargo package --locked 2>&1 | grep 'Packaged\|Finished')

echo "== FetchContent"
tests/c-consumer.sh "$work/tool" -DMARKERSTAT_URL="$url" -DCMAKE_DISABLE_FIND_PACKAGE_markerstat=ON \
  -DMARKERSTAT_CARGO_DIR="$PWD/target/r"

echo "== The C++ tests that are too slow under valgrind for every commit; tests/run.sh has built them"
for program in analyses_cpp assignment_cpp; do
  valgrind --quiet --error-exitcode=1 --leak-check=full --suppressions=tests/valgrind.supp "target/cmake/$program"
done
