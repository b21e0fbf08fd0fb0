#!/usr/bin/env bash
# Sets up the rivals, then times each job beside its rival and prints the ratios.
# Usage: benches/run.sh [PATTERN]          the jobs with a target whose names match PATTERN
#        benches/run.sh sweep [PATTERN]    the other jobs too, in many shapes
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/debian.sh
cache="${XDG_CACHE_HOME:-$HOME/.cache}/markerstat"

need_debian r-base-core r-base-dev libopenblas0-pthread python3-venv \
  r-cran-survival r-cran-fastcluster r-cran-maxstat r-cran-samr r-bioc-limma r-bioc-edger r-bioc-multtest \
  r-cran-e1071 r-cran-pvclust r-cran-riskregression r-bioc-rbgl r-bioc-consensusclusterplus

if [ "${1:-}" = sweep ]; then
  need_debian g++ r-bioc-genefilter r-cran-matrixstats r-cran-mclust r-cran-cluster r-cran-coin r-cran-glmnet
  install_r_package
  c++ -std=c++17 -O2 -Wall -Wextra -Iinclude -Ibindings/cpp/include benches/sweep/native.cpp \
    target/r/release/libmarkerstat.a -lpthread -ldl -lm -o target/sweep
  R_LIBS="$PWD/target/r-library" Rscript benches/sweep/run.R "${@:2}"
  echo
  R_LIBS="$PWD/target/r-library" exec Rscript benches/sweep/interfaces.R "${@:2}"
fi

# Debian lacks these, so they run in conda-forge's R.
conda_packages=(r-rfast r-stabm r-praznik r-glmnet)
for package in "${conda_packages[@]}"; do
  if ! compgen -G "$cache/rivals/conda-meta/$package-[0-9]*" >/dev/null; then
    command -v micromamba >/dev/null || { echo "Install micromamba, to get $package." >&2; exit 1; }
    [ -d "$cache/rivals" ] && verb=install || verb=create
    micromamba "$verb" --yes --quiet --prefix "$cache/rivals" --channel conda-forge "${conda_packages[@]}"
  fi
done
[ -d "$cache/python" ] || python3 -m venv "$cache/python"
"$cache/python/bin/pip" install --quiet numpy fastcluster scikit-learn illico statsmodels scranpy
# adelie needs an older numpy.
[ -d "$cache/adelie" ] || python3 -m venv "$cache/adelie"
"$cache/adelie/bin/pip" install --quiet adelie

install_r_package
cargo build --quiet --release --locked --example kodama
R_LIBS="$PWD/target/r-library" RIVAL_RSCRIPT="$cache/rivals/bin/Rscript" RIVAL_PYTHON="$cache/python/bin/python" \
  RIVAL_ADELIE="$cache/adelie/bin/python" RIVAL_KODAMA="$PWD/target/release/examples/kodama" \
  Rscript benches/targets.R "$@"
