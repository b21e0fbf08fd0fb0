#!/usr/bin/env bash
# The R package's slow checks: the release tarball, R CMD check with no network, and an install from git.
# The R on the PATH must be 4.5 or later, with what tools/r-tarball.sh needs, testthat and remotes; the
# check also needs LaTeX, qpdf, checkbashisms, unshare and ip.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
output=$root/target/r-release

step() { printf '\n== %s (%d s)\n' "$1" "$SECONDS"; }

Rscript -e 'cat(R.version.string, "\n"); stopifnot(getRversion() >= "4.5")'
rm -rf "$output"

step "The tarball"
tools/r-tarball.sh "$output"
tarball=$(echo "$output"/markerstat_*.tar.gz)
[ "$(wc -c <"$tarball")" -lt 10000000 ]

step "R CMD check, with no network and no crates at hand"
(
  unset CARGO_TARGET_DIR CARGO_BUILD_JOBS MARKERSTAT_DATA
  export CARGO_HOME="$output/cargo-home" R_RD4PDF=times,hyper
  export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false _R_CHECK_FORCE_SUGGESTS_=false
  cd "$output"
  # Socket clusters need the loopback device.
  unshare --map-root-user --net sh -c 'ip link set lo up && R CMD check --as-cran "$0"' "$tarball"
  grep '^rustc ' markerstat.Rcheck/00install.out
  grep -Eq '^Status: (OK|[0-9]+ NOTEs?)$' markerstat.Rcheck/00check.log
  [ ! -e "$CARGO_HOME" ]
)

step "Another package links to what the tarball installed"
tests/linking-to.sh "$output/markerstat.Rcheck"

step "remotes::install_git, of the last commit"
mkdir "$output/from-git"
# In a shared folder, cargo would take this build for the working tree's.
env -u CARGO_TARGET_DIR Rscript - "file://$root" "$output/from-git" <<'R'
arguments <- commandArgs(trailingOnly = TRUE)
remotes::install_git(arguments[1L], subdir = "bindings/r", git = "external", lib = arguments[2L], dependencies = FALSE)
library(markerstat, lib.loc = arguments[2L])
cohort <- simulate_cohort(200, 40, seed = 1)
stopifnot(nrow(rank_genes(cohort$x, cohort$subtype)) == 200L)
R

step "All passed"
