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
printf '%s += -O1 -g0 -Wall -Wextra -Wpedantic -Werror\n' CFLAGS CXX17FLAGS >Makevars

quietly() { "$@" >log 2>&1 || { cat log; exit 1; }; }

install_and_test() {
  quietly R CMD INSTALL --no-byte-compile --library=library "$1"
  quietly Rscript "$1"/tests/*.R
}

echo "markerstat.so exports only its init function"
diff <(nm -D --defined-only "$library/markerstat/libs/markerstat.so" | awk '{ print $3 }') <(echo R_init_markerstat)

echo "The example package, with a use of every function, and with threads"
cp -r "$root/examples/r-package" client
cp "$root"/tests/linking-to/*.cpp client/src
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

echo "The package of docs/r-packages.md"
mkdir -p manual/src manual/tests
# Each block follows a line with its file's name.
awk '/^```/ { inside = !inside; if (inside && !file) exit 1; if (!inside) file = ""; next }
  inside { print >file }
  /^`[^`]+`:$/ { file = "manual/" substr($0, 2, length($0) - 3) }' "$root/docs/r-packages.md"
install_and_test manual
