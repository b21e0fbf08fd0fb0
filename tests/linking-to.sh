#!/usr/bin/env bash
# Builds and runs packages that link to markerstat, and the samples of docs/r.md and docs/r-packages.md.
# Usage: tests/linking-to.sh [LIBRARY]    (where markerstat is installed; by default target/r-library)
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
library=$(cd "${1:-$root/target/r-library}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir library
export R_LIBS="$work/library:$library" R_MAKEVARS_USER="$work/Makevars" MAKEFLAGS=-j2
printf '%s += -O0 -g0 -U_FORTIFY_SOURCE -Wall -Wextra -Wpedantic -Werror\n' CFLAGS CXX17FLAGS >Makevars

quietly() { "$@" >log 2>&1 || { cat log; exit 1; }; }

install_and_test() {
  quietly R CMD INSTALL --no-byte-compile --library=library "$1"
  quietly Rscript "$1"/tests/*.R
}

echo "markerstat.so exports only its init function"
diff <(nm -D --defined-only "$library/markerstat/libs/markerstat.so" | awk '{ print $3 }') <(echo R_init_markerstat)

echo "The example package, with a use of every function, with threads, and with Rcpp and cpp11"
cp -r "$root/examples/r-package" client
cp "$root"/tests/linking-to/*.cpp client/src
sed -i -e '/^Imports/s/$/, Rcpp/' client/DESCRIPTION
echo 'importFrom(Rcpp, evalCpp)' >>client/NAMESPACE
# Their own headers do not pass these warnings.
Rscript -e 'for (name in c("Rcpp", "cpp11")) cat("PKG_CPPFLAGS += -isystem", system.file("include", package = name), "\n")' \
  >>client/src/Makevars
sed -i /R_useDynamicSymbols/d client/src/init.c
# A function without a forwarder would be an undefined symbol, and the package would not load.
{
  echo '#include <markerstat.h>'
  echo 'void (*const every_function[])(void) = {'
  sed -nE 's/^[a-z].*[ *](mstat_[a-z0-9_]+)\(.*/(void (*)(void))\1,/p' "$root/include/markerstat.h"
  echo '};'
  echo 'typedef char as_many[sizeof every_function == sizeof mstat_r_table ? 1 : -1];'
} >client/src/every.c
install_and_test client
quietly Rscript -e 'library(markerclient); stopifnot(.Call("threads_agree", PACKAGE = "markerclient"))'
quietly Rscript "$root/tests/linking-to/containers.R"

echo "The package of docs/r-packages.md"
mkdir -p manual/src manual/tests
awk -v folder=manual -f "$root/tests/samples.awk" "$root/docs/r-packages.md"
install_and_test manual
