# shellcheck shell=bash disable=SC2016
# Here the controller has no node. The nodes are a and b, whose homes are linked under those names.
# shellcheck source=tests/system/nomad/common.sh
. "${tests:?}/system/nomad/common.sh"

id_of() { get nodes ".[] | select(.Name == \"$1\").ID"; }

# rule KIND ATTRIBUTE SETTINGS...
rule() { printf '%s {\n attribute = "${%s}"\n' "$1" "$2" && printf ' %s\n' "${@:3}" '}'; }

jobs_go_where_their_rules_say() {
  configure <<'TOML'
[[nodes]]
names = "b"
attributes = { datacenter = "east", driver = "1.10.2" }
TOML
  exits 0 node status
  matches 'east +b +<none> +false +eligible +ready' "$out"
  exits 0 node status -verbose "$(id_of b | cut -c1-8)"
  matches 'Allocated Resources.*0/5000 MHz.*unique.network.ip-address += ([0-9a-f.:]+)' "$out"

  hcl pinned 'echo "$NOMAD_DC"; echo kept >local/file' "datacenters = [\"e*\"]
$(rule constraint attr.unique.network.ip-address "value = \"${BASH_REMATCH[1]}\"")
$(rule constraint meta.driver 'version = ">= 1.9, < 2"')"
  finish pinned
  same b "$(each pinned .NodeName)"
  prints east nomad alloc logs -stdout "$alloc"
  prints kept nomad alloc fs "$alloc" t/local/file

  for node in a b; do
    hcl "to-$node" true "$(rule affinity node.unique.id "value = \"$(id_of $node)\"")"
    finish "to-$node"
    same "$node" "$(each "to-$node" .NodeName)"
  done
  hcl shares "$gated" "$(rule spread node.datacenter 'target "east" { percent = 75 }')" 'count = 4'
  exits 0 job run shares.hcl
  same 'a b b b' "$(get job/shares/allocations '[.[].NodeName] | sort | join(" ")')"
  hcl apart "$gated" 'constraint { distinct_hosts = true }' 'count = 3'
  exits 2 job run apart.hcl
  matches 'failed to place 1 allocation.*distinct_hosts' "$out"
  touch gate
  soon 'complete complete complete' each apart .ClientStatus
}

a_drain_waits_or_moves_and_is_never_a_success() {
  exits 0 node eligibility -disable "$(id_of b)"
  soon 'ineligible false' get "node/$(id_of b)" '"\(.SchedulingEligibility) \(.Drain)"'
  hcl moved "$gated"
  exits 0 job run moved.hcl
  soon 'a running' each moved '.NodeName, .ClientStatus'
  exits 0 node status "$(id_of a)"
  matches '100/5000 MHz.* g +0 +run +running' "$out"

  exits 0 node drain -enable -yes -detach -deadline 1h "$(id_of a)"
  same true "$(get "node/$(id_of a)" .Drain)"
  exits 1 node eligibility -enable "$(id_of a)"
  exits 0 node eligibility -enable "$(id_of b)"
  exits 0 node drain -enable -yes -force "$(id_of a)"
  matches 'Drain complete' "$out"
  soon 'a stop lost b run running' each moved '.NodeName, .DesiredStatus, .ClientStatus'
  same 'true false' "$(each moved .TaskStates.t.Failed)"
  same ineligible "$(get "node/$(id_of a)" .SchedulingEligibility)"
  exits 0 node drain -disable -yes "$(id_of a)"
  soon eligible get "node/$(id_of a)" .SchedulingEligibility
}

a_task_stops_when_its_node_is_cut_off() {
  configure <<'TOML'
heartbeat = "200ms"
unresponsive = "2s"
lost = "3s"
TOML
  hcl cut "echo \$\$ >$PWD/pid; $gated" "$(rule constraint node.unique.name 'value = "a"')" \
    $'disconnect {\n stop_on_client_after = "2s"\n replace = false\n}'
  exits 0 job run cut.hcl
  soon running each cut .ClientStatus
  soon yes sh -c '[ -s pid ] && echo yes'
  local daemon
  daemon=$(<a/trouped.pid)
  kill -STOP "$daemon"
  # shellcheck disable=SC2064
  trap "kill -CONT $daemon" EXIT
  soon gone sh -c "[ -e /proc/$(<pid) ] || echo gone"
  soon 'lost true' each cut '.ClientStatus, .TaskStates.t.Failed'
}
