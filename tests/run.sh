#!/usr/bin/env bash
# Installs what is missing, then lints and tests everything.
# Real data sets are read from MARKERSTAT_DATA, or from ../shared/data if that exists.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/debian.sh

step() { printf '\n== %s (%d s)\n' "$1" "$SECONDS"; }

if [ -z "${MARKERSTAT_DATA+set}" ] && [ -d ../shared/data ]; then
  MARKERSTAT_DATA=../shared/data
fi
if [ -n "${MARKERSTAT_DATA:-}" ]; then
  MARKERSTAT_DATA=$(cd "$MARKERSTAT_DATA" && pwd)
else
  echo "The real data sets are absent: tests that need them will be skipped."
fi
export MARKERSTAT_DATA R_LIBS="$PWD/target/r-library"

trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
# Everything but Rust's own tests needs the optimised library, so that comes first.
cargo fetch --quiet --locked
cargo rustc --quiet --locked --release --lib --crate-type staticlib --target-dir target/r &
library=$!
nice tests/rust.sh &
rust_tests=$!

step "Packages"
need_debian g++ clang libeigen3-dev r-cran-rcpp r-cran-cpp11 \
  make cmake pkg-config valgrind r-base-core r-base-dev r-cran-testthat r-cran-lintr r-cran-survival \
  r-cran-knitr r-cran-fpc r-cran-mclust r-cran-pvclust r-cran-e1071 r-cran-samr r-bioc-multtest \
  r-cran-kmsurv r-cran-maxstat r-bioc-limma r-bioc-summarizedexperiment r-bioc-edger r-cran-bit64 r-cran-haven \
  r-cran-matrix r-cran-broom r-cran-glmnet r-cran-nnet r-cran-proc r-cran-riskregression

step "C and C++"
wait "$library"
cmake -S bindings/cpp -B target/cmake -DCMAKE_BUILD_TYPE=Release -DMARKERSTAT_CARGO_DIR="$PWD/target/r" >/dev/null
cmake --build target/cmake --parallel 2 >/dev/null
ctest --test-dir target/cmake --output-on-failure

step "R: install, and start its tests"
install_r_package
# They spend most of their time in single-threaded oracles, so they run beside the next steps.
Rscript -e 'testthat::test_dir("bindings/r/tests/testthat", package = "markerstat", load_package = "installed",
  reporter = "check", stop_on_warning = TRUE)' &
r_tests=$!

step "C and C++: valgrind, the installed library and the frozen ABI"
for program in conventions_c prepare_cpp threads_cpp values_cpp matrices_cpp "bad_input_c 40"; do
  read -ra command <<<"target/cmake/$program"
  valgrind --quiet --error-exitcode=1 --leak-check=full --suppressions=tests/valgrind.supp "${command[@]}"
done
tests/installed.sh
tests/old-cargo.sh target/r/"${CARGO_BUILD_TARGET:-}"/release/libmarkerstat.a
tests/clang.sh

step "Lints of the benchmarks and of R, help pages, and the manual"
c++ -std=c++17 -Wall -Wextra -Werror -fsyntax-only -Iinclude -Ibindings/cpp/include benches/sweep/native.cpp
read -ra r_flags <<<"$(R CMD config --cppflags | sed 's/-I/-isystem /g')"
cc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only "${r_flags[@]}" -Iinclude bindings/r/src/*.c
Rscript tests/r-package.R
Rscript tools/docs.R

step "R: other packages, and life inside a host"
tests/linking-to.sh
timeout 300 Rscript tests/r-host.R

step "Rust: lints and tests"
wait "$rust_tests"

step "The four languages agree"
tests/agreement.sh

step "R: tests"
wait "$r_tests"

step "All passed"
