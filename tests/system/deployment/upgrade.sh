# shellcheck shell=bash disable=SC2154,SC2016
# shellcheck source=tests/system/deployment/common.sh
source "$tests/system/deployment/common.sh"

# put_programs FROM: as dpkg does, each by a rename.
put_programs() {
  local name
  mkdir -p programs
  for name in troupe trouped troupe-shepherd; do
    cp "$1/$name" programs/new && mv programs/new "programs/$name"
  done
}

use_copied_programs() {
  put_programs "${TROUPE_UPGRADE_FROM:-$built}"
  PATH=$PWD/programs:/usr/bin:/bin
  script hook 'echo hooked >>"${0%/*}/hooked"'
  printf '[hooks]\nprolog = "%s"\njob_ended = "%s"\n' "$PWD/hook" "$PWD/hook" >>cluster.toml
}

restart() {
  on "$1" troupe down >restarted 2>&1 || fail "$(<restarted)"
  on "$1" troupe up >restarted 2>&1 || fail "$(<restarted)"
}

# upgrade_in_order HOME...
upgrade_in_order() {
  local home node ids=()
  local gated='echo $TROUPE_NODE >>runs; until [ -e gate ] || [ ! -d "$PWD" ]; do sleep 0.05; done'
  use_copied_programs
  start_cluster n1 n2
  for node in n1 n2; do ids+=("$(troupe submit --node $node -- sh -c "$gated")"); done
  ids+=("$(troupe submit --dependency "afterok:${ids[0]}" -- true)")
  soon $'n1\nn2' sort runs
  on n1 troupe wait "${ids[@]}" &

  put_programs "$built"
  matches "version on the controller and n\[1-2\]" "$(troupe doctor)"
  for home; do
    restart "$home"
    for node in n1 n2; do soon $node troupe run --node $node -- printenv TROUPE_NODE; done
  done
  [[ $(troupe doctor) != *version* ]] || fail "$(troupe doctor)"

  touch gate
  wait $! || fail "troupe wait exits with $?"
  prints $'n1\nn2' sort runs
}

an_upgrade_of_the_controller_first_disturbs_no_job() { upgrade_in_order ctl n1 n2; }

an_upgrade_of_the_nodes_first_disturbs_no_job() { upgrade_in_order n1 n2 ctl; }

a_daemon_keeps_to_the_helper_that_it_started_with() {
  use_copied_programs
  start_cluster n1
  rm programs/troupe-shepherd
  script programs/troupe-shepherd 'echo "of another version" >&2; exit 1'
  troupe actor crash /agents/n1/launcher
  prints hello troupe run -- echo hello
  soon $'hooked\nhooked' cat hooked
}
