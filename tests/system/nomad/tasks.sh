# shellcheck shell=bash disable=SC2016
# shellcheck source=tests/system/nomad/common.sh
. "${tests:?}/system/nomad/common.sh"

a_task_has_its_variables_templates_and_folders() {
  hcl told 'echo "$MIXED $FROM_FILE $NOMAD_CPU_LIMIT ${node.unique.name}"; ./local/run; pwd >../alloc/data/at' \
    'meta { Colour = "red" }' '' '
env { MIXED = "${NOMAD_META_Colour}-${attr.kernel.name}-${NOMAD_ALLOC_INDEX}" }
template {
  data        = "FROM_FILE={{ env \"NOMAD_TASK_NAME\" }}"
  destination = "secrets/variables"
  env         = true
}
template {
  data        = "#!/bin/sh\necho {{- \" in\" }} {{ env \"node.datacenter\" }}{{/* done */}}"
  destination = "local/run"
  perms       = "755"
}'
  finish told
  prints $'red-linux-0 t 100 n1\nin dc1' nomad alloc logs -stdout "$alloc"
  exits 0 alloc fs "$alloc" t/local
  matches '-rwxr-xr-x .* run' "$out"
  matches '/t$' "$(nomad alloc fs "$alloc" alloc/data/at)"
  exits 0 alloc fs -stat "$alloc" alloc/data
  prints 'in dc1' nomad alloc fs -tail -n 1 "$alloc" alloc/logs/t.stdout.0
}

no_path_leaves_the_allocation() {
  echo private >outside
  hcl linked "ln -s $PWD/outside local/link; ln -s ../.. local/up; echo x >secrets/key"
  finish linked
  for path in ../lock t/local/link t/local/up/../lock t/secrets/key; do
    exits 1 alloc fs "$alloc" "$path"
    [[ $out != *private* ]] || fail "$path shows: $out"
  done

  hcl planted true '' "$(task first "ln -s $PWD ../alloc/data/out" 'lifecycle { hook = "prestart" }')" \
    $'template {\n data = "x"\n destination = "../alloc/data/out/written"\n}'
  exits 0 job run -detach planted.hcl
  soon failed each planted .ClientStatus
  [[ ! -e written ]] || fail 'a template has followed a link out'
}

tasks_share_an_allocation_and_its_fate() {
  hcl shared 'cat ../alloc/data/made' '' "
$(task before 'echo ready >../alloc/data/made' 'lifecycle { hook = "prestart" }')
$(task beside "$gated" $'lifecycle {\n hook = "poststart"\n sidecar = true\n}')"
  finish shared
  prints ready nomad alloc logs -stdout "$alloc" t
  exits 1 alloc logs -stdout "$alloc" nobody

  hcl split 'exit 7' '' "$(task patient "$gated")"
  exits 0 job run split.hcl
  soon 'failed true dead' each split '.ClientStatus, .TaskStates.t.Failed, .TaskStates.patient.State'
  exits 0 alloc status "$(each split .ID)"
  matches 'Client Description += Failed tasks' "$out"
  matches 'Policy allows no restarts.*Exit Code: 7' "$out"
  matches "Sent interrupt. Waiting 5s before force killing.*Task's sibling \"t\" failed" "$out"
  troupe wait 2 2>/dev/null
  same 7 $?
}

a_failure_is_restarted_and_then_rescheduled() {
  hcl tried "echo x >>$PWD/runs; exit 1" '' '
restart {
  attempts = 2
  delay    = "10ms"
}
reschedule {
  attempts = 1
  delay    = "10ms"
}'
  exits 0 job run -detach tried.hcl
  soon 'failed 2 failed 2' each tried '.ClientStatus, .TaskStates.t.Restarts'
  soon dead get job/tried .Status
  same 6 "$(wc -l <runs)"
  read -r first second <<<"$(each tried .ID)"
  exits 0 alloc status "$first"
  matches "Replacement Alloc ID += ${second:0:8}" "$out"
  exits 0 alloc status "$second"
  matches 'Reschedule Attempts += 1/1.*Exceeded allowed attempts 2 in interval' "$out"
}

a_task_gets_its_own_signal_and_time() {
  # The cluster's kill timeout is one second.
  # The constraint is the one that Nomad's server adds.
  hcl polite "trap 'sleep 1.5; echo saved; exit' USR1; echo armed; $gated" '' \
    $'constraint {\n attribute = "${attr.os.signals}"\n set_contains = "SIGUSR1"\n}' \
    $'kill_signal = "SIGUSR1"\nkill_timeout = "20s"'
  hcl deaf "trap '' INT; echo armed; $gated" '' '' 'kill_timeout = "100ms"'
  for job in polite deaf; do
    exits 0 job run -detach "$job.hcl"
    soon armed nomad alloc logs -stdout -job "$job"
    exits 0 job stop -detach "$job"
  done
  soon complete each polite .ClientStatus
  matches 'saved$' "$(nomad alloc logs -stdout -job polite)"
  soon 9 each deaf '.TaskStates.t.Events[] | select(.Type == "Terminated").Signal'
}

logs_rotate_and_are_followed() {
  hcl loud "echo first; $gated; head -c 3500000 /dev/zero | tr '\\0' x; printf '\\nlast\\n'" '' '' \
    $'logs {\n max_files = 2\n max_file_size = 1\n}'
  exits 0 job run -detach loud.hcl
  soon running each loud .TaskStates.t.State
  alloc=$(each loud .ID)
  timeout 60 nomad alloc logs -f -stdout "$alloc" >followed &
  soon first cat followed
  touch gate
  soon last tail -n 1 followed
  kill $!
  exits 0 alloc fs "$alloc" alloc/logs
  same 't.stdout.2 t.stdout.3' "$(grep -o 't.stdout.*' <<<"$out" | paste -sd' ')"
  same $((3500012 - 2 * 1048576)) "$(nomad alloc logs -stdout "$alloc" | wc -c)"
  prints last nomad alloc logs -stdout -tail -c 5 "$alloc"
}
