# shellcheck shell=bash
# Installs programs for the tests, once, outside the checkout.

# PostgreSQL refuses to run as root, and no other user can read root's home.
if ((EUID == 0)); then
  cache=${AICOS_TEST_CACHE:-/var/cache/aicos}
else
  cache=${AICOS_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/aicos}
fi

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# install_once NAME INSTALLER PACKAGE...
# The package list is written last, so an interrupted or outdated install is made again.
install_once() {
  local prefix=$cache/$1 installer=$2
  shift 2
  [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
  say "Installing $* into $prefix"
  rm -rf "$prefix"
  (umask 022 && mkdir -p "$cache" && "$installer" "$prefix" "$@") >&2 || die "could not install $*"
  echo "$*" >"$prefix/.packages"
}

# from_conda PREFIX PACKAGE...
from_conda() {
  command -v micromamba >/dev/null ||
    die "micromamba is not on PATH. Install it: the test services come from conda-forge."
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

# from_pypi PREFIX PACKAGE...
from_pypi() {
  python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

# use_python_packages NAME PACKAGE...: puts their programs on PATH.
use_python_packages() {
  install_once "$1" from_pypi "${@:2}"
  PATH=$PATH:$cache/$1/bin
}
