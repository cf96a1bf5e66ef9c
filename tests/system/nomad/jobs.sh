# shellcheck shell=bash disable=SC2016
# shellcheck source=tests/system/nomad/common.sh
. "${tests:?}/system/nomad/common.sh"

a_job_runs_and_is_seen_by_every_command() {
  hcl seen 'echo "$NOMAD_ALLOC_NAME"; echo oops >&2' '' 'count = 2'
  exits 0 job validate seen.hcl
  exits 1 job plan seen.hcl
  matches '\+ Task Group: "g" \(2 create\).*All tasks successfully allocated' "$out"
  exits 0 job run seen.hcl
  matches 'created: node.*Evaluation "([0-9a-f]{8})" finished with status "complete"' "$out"
  exits 0 eval status "${BASH_REMATCH[1]}"
  matches 'Status += complete.*Job ID += seen' "$out"
  soon 'complete complete' each seen .ClientStatus
  read -r first second <<<"$(each seen .ID)"

  exits 0 job status
  matches 'seen +batch +50 +dead' "$out"
  exits 0 job status seen
  matches $'\ng +0 +0 +0 +0 +2 +0' "$out"
  exits 0 job allocs seen
  matches "${first:0:8} .* g +0 +run +complete" "$out"
  exits 0 job inspect seen
  same '[2,300]' "$(jq -c '.Job.TaskGroups[0] | [.Count, .EphemeralDisk.SizeMB]' <<<"$out")"
  exits 0 job history seen
  exits 0 alloc status "${second:0:4}"
  matches 'Client Status += complete.*Terminated +Exit Code: 0' "$out"
  prints 'seen.g[1]' nomad alloc logs -stdout "${second:0:8}"
  prints oops nomad alloc logs -stderr "$first" t
  exits 0 status "${first:0:8}"
  exits 0 server members
  matches '127.0.0.1 +[0-9]+ +alive +true' "$out"
  exits 0 eval list
  matches 'job-register +seen' "$out"
  same succeeded "$(state_of 1)"
  prints 'seen.g[0]' troupe logs 1_0

  exits 0 job plan seen.hcl
  exits 0 job run seen.hcl
  same "$first $second" "$(each seen .ID)"
  exits 1 job status unheard-of
  for list in allocations evaluations; do same '[]' "$(get "job/unheard-of/$list" tostring)"; done
  exits 1 alloc status ffffffff
}

a_stopped_allocation_is_complete_but_its_job_is_cancelled() {
  hcl stopped "$gated"
  nomad job run -output stopped.hcl >stopped.json
  exits 0 job run -json stopped.json
  soon running each stopped .ClientStatus
  exits 0 job stop stopped
  soon 'stop complete' each stopped '.DesiredStatus, .ClientStatus'
  same cancelled "$(state_of 1)"
  exits 0 job status stopped
  matches 'dead \(stopped\)' "$out"

  exits 0 job run stopped.hcl
  soon '0 complete 2 running' each stopped '.JobVersion, .ClientStatus'
  troupe requeue 2 >/dev/null
  soon 'complete failed running' each stopped .ClientStatus
  exits 0 job stop -purge stopped
  matches 'finished with status "complete"' "$out"
  exits 1 job status stopped
  soon cancelled state_of 2
  exits 0 job run -check-index 0 stopped.hcl
  soon 0 each stopped .JobVersion
  exits 1 job run -check-index 0 stopped.hcl
  matches 'job already exists' "$out"
}

a_change_replaces_only_what_it_touches() {
  hcl changed "$gated" '' 'count = 2'
  exits 0 job run changed.hcl
  soon 'running running' each changed .ClientStatus
  read -r first _ <<<"$(each changed .ID)"
  hcl changed "$gated" '' 'count = 3'
  exits 1 job plan changed.hcl
  matches '1 create, 2 ignore.*Count: "2" => "3"' "$out"
  exits 0 job run changed.hcl
  soon '0 running 0 running 1 running' each changed '.JobVersion, .ClientStatus'
  hcl changed "$gated" '' 'count = 1'
  exits 0 job run changed.hcl
  soon 'running complete complete' each changed .ClientStatus
  matches "^$first " "$(each changed .ID)"
  hcl changed true '' 'count = 1'
  exits 1 job plan changed.hcl
  matches '1 create/destroy update.*forces create/destroy update.*args.1.: .* => "true"' "$out"
  exits 0 job run changed.hcl
  soon 'stop run stop stop' each changed .DesiredStatus
}

what_fits_nowhere_is_registered_and_waits() {
  hcl huge true '' '' 'resources { memory = 4096 }'
  exits 1 job plan huge.hcl
  matches 'Dimension "memory" exhausted on 1 nodes' "$out"
  exits 2 job run huge.hcl
  matches 'failed to place 1 allocation.*waiting for additional capacity' "$out"
  exits 0 job status huge
  matches 'Status += pending.*Placement Failure' "$out"
  hcl abroad true 'datacenters = ["mars"]'
  exits 2 job run abroad.hcl
  matches 'No nodes are available in datacenter "mars"' "$out"

  hcl alien true $'constraint {\n attribute = "${attr.kernel.name}"\n value = "plan9"\n}'
  exits 2 job run alien.hcl
  matches "for which 'linux' is plan9.*Constraint ...attr.kernel.name. = plan9" "$out"

  hcl racked true $'constraint {\n attribute = "${meta.rack}"\n regexp = "^r[0-9]$"\n}'
  exits 2 job run racked.hcl
  matches 'Constraint "..meta.rack. regexp .r.0-9..": 1 nodes excluded' "$out"
  configure <<<$'[[nodes]]\nnames = "n1"\nattributes = { rack = "r7" }'
  soon complete each racked .ClientStatus

  # Four CPUs are 10,000 MHz.
  hcl many "$gated" '' 'count = 12' $'resources {\n cpu = 1000\n memory = 16\n}'
  exits 2 job run many.hcl
  matches 'failed to place 2 allocations.*"cpu" exhausted' "$out"
  soon '10 2' get job/many/summary '.Summary.g | "\(.Running) \(.Queued)"'
}

what_troupe_does_not_do_is_refused_by_name() {
  hcl odd true
  sed 's/"batch"/"service"/' odd.hcl >service.hcl
  sed 's/raw_exec/docker/' odd.hcl >docker.hcl
  hcl periodic true 'periodic { crons = ["@daily"] }'
  hcl Consul true '' '' $'template {\n data = "{{ key \\"a\\" }}"\n destination = "local/a"\n}'
  hcl Vault true '' '' $'template {\n data = "{{ with secret \\"a\\" }}{{ end }}"\n destination = "a"\n}'
  hcl escapes true '' '' $'template {\n data = "x"\n destination = "../../x"\n}'
  hcl regular true $'constraint {\n attribute = "${node.class}"\n regexp = "("\n}'
  for name in service docker periodic Consul Vault escapes regular; do
    exits 1 job run "$name.hcl"
    matches "400 .*$name" "$out"
  done
  exits 1 job validate docker.hcl
  matches "TaskGroups\[0\].Tasks\[0\].Driver: the driver 'docker'" "$out"
  exits 1 job run -region elsewhere odd.hcl
  same '[]' "$(get jobs tostring)"
  same '[]' "$(troupe jobs --all --json | jq -c .)"
}

a_parameterized_job_is_dispatched() {
  hcl greet 'echo "$NOMAD_META_who $NOMAD_META_HOW $(cat local/in)"' \
    $'meta { how = "warmly" }\nparameterized {\n meta_required = ["who"]\n meta_optional = ["how"]\n}' \
    '' 'dispatch_payload { file = "in" }'
  exits 1 job plan greet.hcl
  exits 0 job run greet.hcl
  exits 1 job dispatch greet
  matches 'required meta keys: \[who\]' "$out"
  exits 1 job dispatch -meta who=a -meta what=b greet
  matches 'unpermitted metadata keys: \[what\]' "$out"
  printf 'a\tload' >payload
  exits 0 job dispatch -idempotency-token once -meta who=ada greet payload
  matches 'Dispatched Job ID = (greet/dispatch-[0-9]+-[0-9a-f]{8})' "$out"
  local child=${BASH_REMATCH[1]}
  soon complete each "$child" .ClientStatus
  prints $'ada warmly a\tload' nomad alloc logs -stdout -job "$child"
  exits 0 job dispatch -idempotency-token once -meta who=ada greet payload
  matches "$child" "$out"
  exits 0 job status greet
  matches $'Pending +Running +Dead\n0 +0 +1\n.*'"$child +dead" "$out"
  same 1 "$(get 'jobs?prefix=greet' '.[0].JobSummary.Children.Dead')"
  exits 0 job stop greet
  exits 1 job dispatch -meta who=ada greet
}

a_query_blocks_until_its_own_answer_changes() {
  hcl watched "$gated"
  exits 0 job run -detach watched.hcl
  soon 'running running' each watched '.ClientStatus, .TaskStates.t.State'
  ask() {
    curl -sS -o body -w '%header{x-nomad-index}' -H "X-Nomad-Token: $NOMAD_TOKEN" \
      "$NOMAD_ADDR/v1/job/watched/summary?$1"
  }
  local index
  index=$(ask '')
  troupe run -- true
  same "$index" "$(ask "index=$index&wait=200ms")"
  ask "index=$index&wait=5m" >later &
  touch gate
  wait $!
  (($(<later) > index)) || fail "the index went from $index to $(<later)"
  same 1 "$(jq .Summary.g.Complete body)"
  (($(ask '') > $(each watched .CreateIndex))) || fail "an allocation's index is never passed"

  soon dead get job/watched .Status
  ask "index=$(ask '')&wait=5m" >/dev/null &
  exits 0 job stop -purge watched
  soon 'job not found' cat body
}

jobs_outlast_a_killed_controller() {
  hcl lasting "echo before; $gated; echo after"
  exits 0 job run lasting.hcl
  soon running each lasting .ClientStatus
  local before
  before=$(each lasting .ID)
  kill -KILL "$(<home/trouped.pid)"
  soon up sh -c 'troupe up >/dev/null 2>&1 && echo up'
  exits 0 job run lasting.hcl
  touch gate
  soon "$before complete" each lasting '.ID, .ClientStatus'
  prints $'before\nafter' nomad alloc logs -stdout "$before"
}

troupe_submit_reads_the_same_jobs() {
  hcl filed 'echo "$NOMAD_JOB_ID $WHERE"; exit 3'
  nomad job run -output filed.hcl >filed.json
  same 1 "$(troupe submit --hold --env WHERE=here filed.json)"
  troupe release 1 >/dev/null
  troupe wait 1 2>/dev/null
  same 3 $?
  prints 'filed here' troupe logs 1
  same 'filed ' "$(jq .Job filed.json | troupe run - 2>/dev/null)"
  refuses 1 'say it in the file' troupe submit --cpus 2 filed.json
  refuses 1 'not HCL' troupe submit filed.hcl
  sed '1i // a remark' filed.json >remarked.json
  refuses 1 'remarked.json:1: this is not JSON' troupe submit remarked.json

  hcl mould true 'parameterized {}'
  nomad job run -output mould.hcl >mould.json
  same mould "$(troupe submit mould.json 2>/dev/null)"
  exits 0 job dispatch mould
}
