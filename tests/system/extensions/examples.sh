# shellcheck shell=bash disable=SC2016,SC2154
# The manual's extension and the examples, under the installed programs.

# shellcheck source=tests/system/extensions/common.sh
. "$tests/system/extensions/common.sh"

PATH=$built/moved/bin:$built/moved/libexec/troupe/compat:/usr/bin:/bin

# up_with NAME LIBRARY <<TOML
up_with() {
  printf '%s\n' "[extensions.$1]" "library = '$built/$2.so'" "$(cat)" >>cluster.toml
  troupe up --name n1 --cpus 4 --memory 1G --config cluster.toml >said 2>&1 || fail "$(<said)"
  prints "$built/moved/libexec/troupe/trouped" readlink "/proc/$(<"$TROUPE_HOME/trouped.pid")/exe"
}

the_manual_leads_to_a_running_actor() {
  up_with tally tally <<<'settings.time = "30m"'
  matches 'gets the usual one' "$(troupe run -- true 2>&1)"
  soon 'ended jobs: 1' troupe call tally
  prints 00:30:00 sacct -X -n -P -j 1 -o timelimit
  soon '' shows last=1 troupe actor show /controller/extensions/tally
}

a_job_gets_more_memory_up_to_a_limit() {
  up_with more more_memory <<<'settings = { factor = 8, limit = "300M" }'
  hog() { echo "head -c $1M /dev/zero | tail >/dev/null"; }
  prints 1 troupe submit --memory 32M -- sh -c "$(hog 100)"
  soon succeeded state_of 1
  shows 'updated by extension:more: memory 256M' troupe events 1 || fail "$(troupe events 1)"

  prints 2 troupe submit --memory 64M -- sh -c "$(hog 400)"
  soon 2 sh -c 'troupe events 2 | grep -c " out_of_memory: "'
  # Its events come in order, so it has seen job 2's last once it has seen job 3's.
  prints 3 troupe submit --memory 32M -- sh -c "$(hog 100)"
  soon '' shows 'memory 256M' troupe events 3
  prints out_of_memory state_of 2
}

a_sandboxed_job_writes_only_to_its_folder() {
  up_with sandbox sandbox <<<'runs_on = "nodes"'
  mkdir inside && cd inside || exit
  cat >job <<'JOB'
#!/bin/sh
#TROUPE --executor sandbox
touch mine && echo "wrote $1"
[ -w /var/tmp ] || echo read-only
[ "$(readlink /proc/self/ns/net)" = "$2" ] || echo no network
[ -e "$TROUPE_HOME/trouped.sock" ] || echo no daemon
exit 3
JOB
  troupe run job it "$(readlink /proc/self/ns/net)" >said 2>&1
  same "3 wrote it read-only no network no daemon" "$? $(xargs <said)"
  [[ -e mine ]] || fail "its file is not there"
  refuses 1 'takes no calls' troupe call sandbox

  nomad_job sandbox '"command": "sh", "args": ["-c", "touch local/mine && ! test -w /var/tmp"]' \
    '"Env": {"NOMAD_ALLOC_DIR": "/var", "TROUPE_ATTEMPT_FOLDER": "/"}'
  troupe wait "$(troupe submit job.json)" || fail "$(troupe show 2; troupe logs 2)"

  prints 3 troupe submit --executor sandbox --chdir /usr/.. --output /dev/null -- true
  soon launch_failed state_of 3
}

# The test listens on this port of the loopback.
nodes_are_woken() {
  up_with wake wake_on_lan <<TOML
settings = { address = "127.0.0.1", port = $1, mac.w1 = "00:00:5E:00:53:01" }
[power.lab]
provider = "wake"
resume_timeout = "1s"
retry = "1h"
[[nodes]]
names = "w[1-2]"
cpus = 1
power = "lab"
TOML
  troupe node power-up w2 >/dev/null
  soon '' shows "extension wake: the setting 'mac.w2' must be like" troupe node show w2
  prints 1 troupe submit --node w1 -- true
}
