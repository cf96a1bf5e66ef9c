# shellcheck shell=bash disable=SC2154
# For scenarios that run daemons of their own, from programs in other folders.

built=$(dirname "$(command -v troupe)")
homes=()

stop_daemons() {
  local home
  touch gate
  for home in "${homes[@]}"; do TROUPE_HOME=$PWD/$home "$built/troupe" down >/dev/null 2>&1; done
}
trap stop_daemons EXIT

# on HOME COMMAND...
on() { TROUPE_HOME=$PWD/$1 "${@:2}"; }

# start HOME FLAG...
start() {
  homes+=("$1")
  on "$1" troupe up "${@:2}" >started 2>&1 || fail "$(<started)"
}

# start_cluster NODE...: a controller in the home "ctl", which commands then go to, and nodes.
start_cluster() {
  local tries node
  export TROUPE_HOME=$PWD/ctl
  homes+=(ctl)
  for ((tries = 0; ; tries++)); do
    address=127.0.0.1:$((20000 + RANDOM % 10000))
    troupe up --no-node --listen "$address" --config cluster.toml >started 2>&1 && break
    ((tries < 10)) || fail "$(<started)"
  done
  install -m 600 <(troupe node token) token
  for node; do start "$node" --name "$node" --cpus 2 --join "$address" --token-file token; done
}

# script PATH LINE
script() { printf '#!/bin/sh\n%s\n' "$2" | install -m 755 /dev/stdin "$1"; }
