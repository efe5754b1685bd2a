# shellcheck shell=bash
# Talking to the user, and changing a Debian or Ubuntu machine. Sourced by with-engine.

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
  if [ "$(id -u)" -eq 0 ]; then
    "$@"
  else
    has sudo || fail "this step needs root, and sudo is not installed: $*"
    sudo "$@"
  fi
}

# announce REASON STEP...: states the plan, and on a terminal waits for a yes.
announce() {
  has apt-get || fail "$1, and this is not Debian or Ubuntu. See docs/troubleshooting.md."
  say "$1. This script will:"
  shift
  printf '  - %s\n' "$@" >&2
  if [ -t 0 ]; then
    local answer
    read -r -p 'Go ahead? [y/N] ' answer || answer=
    case $answer in
      y | Y | yes) ;;
      *) fail "stopped; that step changed nothing." ;;
    esac
  fi
}

# missing_packages PROGRAM=PACKAGE...: prints the packages whose program is not installed.
missing_packages() {
  local pair
  for pair in "$@"; do
    PATH=$PATH:/usr/sbin has "${pair%%=*}" || printf '%s ' "${pair#*=}"
  done
}

# install_packages "NAME NAME ..."
install_packages() {
  local -a names
  read -r -a names <<<"$1"
  [ ${#names[@]} -gt 0 ] || return 0
  # One unreachable third-party source makes the update fail although the distribution's lists arrived.
  as_root apt-get update -qq >&2 || say "apt-get update reported errors; trying the lists it has."
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${names[@]}" >&2
}
