# Sets CARGO and RUSTC to the first programs that are new enough, or stops. Source it.

least_minor=100

is_new_enough() {
  minor=$("$1" --version 2>/dev/null | sed -n 's/^[a-z]* 1\.\([0-9][0-9]*\)\..*/\1/p')
  [ "${minor:-0}" -ge "$least_minor" ]
}

# Tries the user's choice, then the PATH, then rustup's folder, which often is not on the PATH.
find_program() (
  if [ -n "$2" ] && is_new_enough "$2"; then
    command -v "$2"
    exit
  fi
  set -f
  IFS=:
  for folder in $PATH "${CARGO_HOME:-}/bin" "${HOME:-}/.cargo/bin" "${USERPROFILE:-}/.cargo/bin"; do
    if is_new_enough "$folder/$1"; then
      echo "$folder/$1"
      exit
    fi
  done
  echo "markerstat needs $1 1.$least_minor or later, on the PATH or in ~/.cargo/bin." >&2
  echo "Found: $("$1" --version 2>/dev/null || echo none). Install or update Rust, for instance with rustup." >&2
  exit 1
)

CARGO=$(find_program cargo "${CARGO:-}") || exit 1
RUSTC=$(find_program rustc "${RUSTC:-}") || exit 1
export CARGO RUSTC
