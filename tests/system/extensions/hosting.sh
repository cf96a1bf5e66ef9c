# shellcheck shell=bash disable=SC2016,SC2154
# How a daemon loads, calls and contains an extension.

# shellcheck source=tests/system/extensions/common.sh
. "$tests/system/extensions/common.sh"

calls_reach_it_with_their_words_and_caller() {
  with_probe 'settings.deep.key = 1.5'
  prints "$(id -un) admin on " troupe call probe who
  soon "$(id -un) admin on n1" troupe call --node n1 probe who
  prints --help troupe call probe echo --node --help
  troupe call probe exit >/dev/null
  same 7 $?
  prints 1.5 troupe call probe setting deep.key
  refuses 1 'extension probe: not that \x1b one' troupe call probe refuse-call
  refuses 1 "there is no extension 'other'" troupe call other
  refuses 1 'never been a job 99' troupe call probe cancel 99
  prints 0 of_extension restarts
  prints 1 troupe call probe submit
  troupe wait 1 || fail "its own job has not run"
  prints never troupe call probe no-timer never
  prints tick troupe call probe timer tick
  soon tick troupe call probe get timers

  with_probe 'settings.deep.key = "new"'
  prints new troupe call probe setting deep.key
  prints tick troupe call probe get timers
  : >cluster.toml && configure </dev/null
  soon '[]' troupe extensions --json
}

a_call_whose_link_drops_is_not_repeated() {
  with_probe 'deadline = "10m"'
  TROUPE_HOME=$PWD/a troupe call probe mark-and-hang "$PWD/calls" 2>said &
  soon called cat calls
  troupe actor crash /controller/links/a
  wait $! && fail "the call has succeeded"
  matches 'may have been done' "$(<said)"
}

calls_come_over_http_too() {
  with_probe
  eval "$(troupe env)"
  local body='{"arguments": ["who"]}'
  exec 3<>"/dev/tcp/127.0.0.1/${NOMAD_ADDR##*:}"
  printf '%s\r\n' 'POST /api/v1/extensions/probe HTTP/1.0' "Authorization: Bearer $NOMAD_TOKEN" \
    "Content-Length: ${#body}" '' "$body" >&3
  matches "200 OK.*\"text\": \"$(id -un) admin on .*\"exit_code\": 0" "$(cat <&3)"
}

only_administrators_restart_it() {
  with_probe
  chmod 755 . && cp "$(command -v troupe)" .
  local as_nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups ./troupe)
  prints 'nobody user on ' "${as_nobody[@]}" call probe who
  refuses 1 'only an administrator' "${as_nobody[@]}" extension restart probe

  prints 1 "${as_nobody[@]}" submit --hold -- true
  refuses 1 'extensions does not allow that value' "${as_nobody[@]}" update 1 --retries 4
  "${as_nobody[@]}" update 1 --retries 2 || fail "a value that it allows is refused"

  chown 65534 probe.so
  refuses 1 "another user could replace $PWD/probe.so" troupe extension restart probe
  refuses 1 "another user could replace $PWD/probe.so" troupe config apply cluster.toml
}

it_judges_submissions_or_its_fallback_does() {
  with_probe 'deadline = "2s"'
  matches 'three retries must do' "$(troupe submit --hold --retries 9 -- true 2>&1)"
  refuses 1 'extension probe: not that' troupe submit --name refuse-submit -- true
  refuses 1 'extension probe: not that' sbatch -J refuse-submit --wrap true
  refuses 1 'as an extension has changed it' troupe submit --name absurd -- true
  refuses 1 'the server is away; the job is refused' troupe submit --name away-submit -- true
  refuses 1 'failed in on_submit: boom; the job is refused' troupe submit --name throw-submit -- true
  prints 2 troupe submit -- true
  prints 1 of_extension restarts

  with_probe 'deadline = "1s"' 'fallback = "accept"'
  matches '1s; the job goes on without its check' "$(troupe run --name hang-submit -- true 2>&1)"
  soon idle of_extension state
  # The thread that hangs is still there.
  timeout 20 troupe down >/dev/null || fail "the daemon does not stop"
}

no_event_is_missed_and_state_counts_each_once() {
  with_probe "settings.poison = '$PWD/poison'"
  troupe run -- true && troupe run -- true
  kill -KILL "$(<"$TROUPE_HOME/trouped.pid")"
  soon '' sh -c 'troupe up >/dev/null 2>&1'
  soon '1 2' troupe call probe get ended

  prints 1 troupe call probe set kept 1
  refuses 1 boom troupe call probe set kept 2 throw-call
  refuses 1 away troupe call probe set kept 3 away-call
  prints 1 troupe call probe get kept

  # Work goes on while it is off, and it catches up afterwards.
  prints 3 troupe submit --hold -- true
  prints 4 troupe submit --hold -- true
  touch poison && troupe release 3
  soon off of_extension state
  prints 'it is switched off: it failed 5 times, last in on_job_event: poisoned' of_extension trouble
  refuses 1 'switched off' troupe submit -- true
  troupe release 4
  troupe wait 4 || fail "scheduling has stopped"
  troupe node drain n1 >/dev/null
  rm poison && prints '' troupe extension restart probe
  soon '1 2 3 4' troupe call probe get ended
  soon drained troupe call probe get n1
}

# With no node, nothing follows the restore's mark.
its_state_and_cursor_outlast_a_restore() {
  troupe up --no-node >/dev/null
  with_probe
  prints 1 troupe call probe set kept 1
  { troupe down && troupe backup copy && troupe restore --replace copy && troupe up; } >said 2>&1 ||
    fail "$(<said)"
  prints 1 troupe call probe get kept
  soon '' shows '"cursor": 1000000000' troupe actor show --json /controller/extensions/probe
}

a_library_that_does_not_fit_is_refused_by_name() {
  local file=$'[extensions.odd]\nlibrary = "'$PWD$'/odd.so"\nruns_on = "both"'
  echo "$file" >odd.toml
  refuses 1 "extension odd: cannot read $PWD/odd.so" troupe config apply odd.toml
  cp /bin/true odd.so
  refuses 1 "$PWD/odd.so is no extension" troupe config apply odd.toml
  LC_ALL=C sed 's/Troupe\.\x00\x01\x00/Troupe.\x00\x63\x00/' "$built/probe.so" >odd.so
  local cause="$PWD/odd.so was built for version 99 of the extension API"
  refuses 1 "extension odd: $cause" troupe config apply odd.toml
  TROUPE_HOME=$PWD/other refuses 1 "odd.toml:2: library: extension odd: $cause" troupe up --config odd.toml

  with_probe 'settings.number = "many"'
  matches "the setting 'number': expected a whole number, not 'many'" "$(<applied)"
  with_probe
  mv odd.so probe.so
  refuses 1 'built for version 99' troupe extension restart probe
  # Another build at the same path is really loaded.
  install "$built/tally.so" probe.so && troupe extension restart probe
  prints 'ended jobs: 0' troupe call probe
}

a_job_runs_with_its_executor_or_not_at_all() {
  refuses 1 "there is no executor 'probe'" troupe submit --executor probe -- true
  with_probe 'deadline = "2s"' '[health]' 'quarantine_after = 100'
  printf '%s\n' '#!/bin/sh' '#TROUPE --executor probe' 'echo $WRAPPED' \
    'env -u WRAPPED srun printenv WRAPPED' >job
  prints $'1@n1\n1.0@n1' troupe run job
  prints 2@n1 troupe run --name boxed -- printenv WRAPPED
  refuses 1 'cannot be interactive' troupe run --pty --executor probe -- true
  refuses 1 "must have the executor 'probe'" srun -J boxed true

  troupe submit --executor probe --name refuse-launch -- touch ran >/dev/null
  soon launch_failed state_of 3
  prints 'extension probe: not that \\x1b one' of_job 3 detail
  troupe submit --executor probe --name hang-launch -- touch ran >/dev/null
  soon '' shows 'queued again after a fault of its node' troupe events 4
  troupe cancel 4 && soon cancelled state_of 4

  troupe submit --hold --executor probe -- touch ran >/dev/null
  : >cluster.toml && configure </dev/null
  troupe release 5 && soon launch_failed state_of 5
  prints 'it needs the extension probe, which nodes no longer have' of_job 5 detail
  [[ ! -e ran ]] || fail "a job has run without its executor"
}

a_nomad_driver_may_name_it() {
  nomad_job probe '"command": "sh", "args": ["-c", "echo $WRAPPED >'"$PWD"'/out"], "image": "x"' \
    '"Templates": [{"DestPath": "local/env", "EmbeddedTmpl": "#!/bin/false"}]'
  refuses 1 probe troupe submit job.json
  with_probe
  troupe wait "$(troupe submit job.json)" || fail "$(troupe show 1)"
  matches '^1@n1\{.*"image":"x"' "$(<out)"
}

a_node_follows_the_configuration_and_keeps_its_own_state() {
  with_probe
  soon 1 troupe call --node a probe set kept 1
  prints unset troupe call probe get kept
  prints 1@a troupe run --executor probe -- printenv WRAPPED
  TROUPE_HOME=$PWD/a prints "$(id -un) admin on " troupe call probe who
  kill -KILL "$(<a/trouped.pid)"
  TROUPE_HOME=$PWD/a soon '' sh -c 'troupe up >/dev/null 2>&1'
  soon 1 troupe call --node a probe get kept
  prints 2 troupe call --node a probe submit
  : >cluster.toml && configure </dev/null
  soon '[]' troupe extensions --json --node a
}
