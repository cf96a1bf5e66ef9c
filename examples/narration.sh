# shellcheck shell=bash
# How the examples tell what they do. Source it.

heading() { printf '\n== %s\n' "$*"; }

# Shows the command, apart from its output, and runs it.
show() {
  echo "\$ $*" >&2
  "$@"
}
