# shellcheck shell=bash disable=SC2016

export LANG=C.UTF-8 SHELL=/bin/bash
gate="until [ -e '$PWD/gate' ] || [ ! -d '$PWD' ]; do sleep 0.05; done"

term() { tmux -f /dev/null -S tmux "$@"; }
screen() { term capture-pane -p "$@"; }
keys() { term send-keys "$@"; }

# open WIDTH HEIGHT [PREFIX]: the console's exit code goes to the file "code".
open() {
  trap 'term kill-server 2>/dev/null' EXIT
  rm -f code
  term start-server \; set -s exit-empty off \; \
    new-session -d -x "$1" -y "$2" "${3-} troupe console; echo \$? >code"
}

quits() {
  keys q
  soon 0 cat code
}

# The screen soon has a line that matches, or has none.
sees() { for pattern; do soon "" looks 0 "$pattern"; done; }
misses() { soon "" looks 1 "$1"; }
looks() {
  local text
  text=$(screen)
  grep -qE -- "$2" <<<"$text"
  (($? == $1)) || echo "not so for /$2/:"$'\n'"$text"
}

# Two escapes in a row, or one and a letter, could be read as one key.
goes_back_to() {
  keys Escape
  sees "$1"
}

an_actor_is_found_opened_traced_and_crashed() {
  open 80 24
  sees 'store +serving' scheduler '─ n1 +responding' 'MAILBOX +RATE +BUSY +RESTARTS'
  keys n
  sees '─ session'
  keys '?'
  sees 'x +crash \(asks first\)'
  goes_back_to '─ Actors ─'
  keys / nodes/N1 Enter
  sees '1 actor' /controller/nodes/n1
  keys Enter
  sees 'State +responding' 'Deadline +next step in' 'Last messages +[A-Z]'
  keys t
  sees 'No message yet| responding'
  troupe run -- true
  sees 'Order +responding'
  goes_back_to 'Restarts +0'
  keys x
  sees 'Really crash /controller/nodes/n1\?'
  keys y
  sees 'Restarts +1' 'Drill .* crashed on request'
  goes_back_to '1 actor'
  goes_back_to '─ store'
  keys f
  sees 'faulty or overdue: 1 actor' '/controller/nodes/n1 +responding !'
  quits
}

jobs_show_why_and_their_output_and_acts_ask_first() {
  troupe submit --cpus 4 --name $'日本\e]2;owned\a\nx' -- \
    bash -c "printf 'first\e]2;owned\a\n'; $gate; echo second; sleep 600" >/dev/null
  troupe submit --name patient -- true >/dev/null
  open 120 30
  sees scheduler
  keys 2
  sees '1 +日本\\x1b\]2;owned\\x07\\x0ax .* running' 'first\\x1b' '^ running +·*■'
  touch gate
  sees ' second$'
  [[ $(term display -p '#{pane_title}') != owned ]] || fail "a job drove the terminal"
  keys 4
  sees '1 resources' '1 job of .*, from 2: resources'
  keys 5
  sees 'Queue depth +1 job' Throughput 'Start latency'
  keys 2 j
  sees 'Job 2' '^ resources: '
  keys c n h
  sees 'Really hold job 2 '
  keys y
  sees '2 +patient .* held'
  keys 3
  sees 'n1 ■+ 100%'
  keys d y
  sees 'n1 draining'
  keys 2 k c y
  soon cancelled state_of 1
  same pending "$(state_of 2)"
  quits
}

it_survives_a_resize_and_a_restart_with_or_without_colour() {
  local colour=$'\e''\[([0-9]+;)*[34][0-8]'
  open 120 40
  sees PROCESSED scheduler
  matches "$colour" "$(screen -e)"
  term resize-window -x 20 -y 5
  sees 'Too small'
  term resize-window -x 80 -y 24
  sees RESTARTS 'q quit'
  misses PROCESSED
  kill -KILL "$(<"$TROUPE_HOME/trouped.pid")"
  sees 'The controller does not answer' 'controller +no answer'
  keys 2
  troupe up >/dev/null 2>&1
  troupe submit --hold --name afterwards -- true >/dev/null
  sees afterwards
  misses 'does not answer'
  quits

  open 80 24 'NO_COLOR=1 LANG=C'
  sees '[|]- store'
  [[ ! $(screen -e) =~ $colour ]] || fail "there is colour in spite of NO_COLOR"
  kill -STOP "$(<"$TROUPE_HOME/trouped.pid")"
  keys 3
  sees 'up, by load'
  quits
  kill -CONT "$(<"$TROUPE_HOME/trouped.pid")"
}

a_frozen_node_holds_nothing_up_seen_from_another_node() {
  rm cluster.toml
  configure <<<$'[timeouts]\nheartbeat = "100ms"\nunresponsive = "2s"\nlost = "1h"'
  open 120 50 "TROUPE_HOME=$PWD/a"
  sees scheduler '/agents/a +supervisor' '/agents/b +supervisor'
  keys G Space
  sees '─ uplink'
  kill -STOP "$(<b/trouped.pid)"
  trap 'kill -CONT "$(<b/trouped.pid)"; term kill-server 2>/dev/null' EXIT
  sees '/agents/b +no answer'
  keys f
  sees '/controller/nodes/b .*trouble=unresponsive'
  matches 'node b does not answer.*/controller/nodes/b' \
    "$(TROUPE_HOME=$PWD/a troupe actors --all --faulty 2>&1)"
  keys 3
  sees '! b no answer' '▁ a '
  kill -CONT "$(<b/trouped.pid)"
  sees '▁ b '
  quits
}

another_user_sees_no_secret() {
  printf '%s\n' '#!/bin/bash' 'echo secret-output # secret-script' "$gate" >job
  TOKEN=secret-variable troupe submit job secret-argument >/dev/null
  soon secret-output troupe logs 1
  # The build may lie where others cannot go.
  mkdir -m 755 bin
  install -m 755 "$(command -v troupe)" "$(command -v troupe-console)" bin
  chmod 755 .
  open 120 40 "PATH=$PWD/bin:\$PATH setpriv --reuid 65534 --regid 65534 --clear-groups"
  sees scheduler
  keys / jobs/1 Enter
  sees '1 actor'
  keys Enter
  sees 'Kind +job'
  screen >seen
  keys t
  sees 'only an administrator may trace'
  keys 2
  sees 'output of job 1 belongs to root'
  screen >>seen
  keys Enter
  sees Timeline Events
  screen >>seen
  keys c y
  sees 'Failed: '
  same running "$(state_of 1)"
  ! grep secret seen || fail "a secret is shown"
  quits
}

a_trace_ends_with_its_actor() {
  troupe submit --hold -- true >/dev/null
  troupe actor trace /controller/jobs/1 >messages 2>said &
  soon "" test -s messages
  troupe hold 1 2>/dev/null
  soon "" grep -q ' Act ' messages
  troupe cancel 1
  wait $! || fail "the trace fails: $(<said)"
  matches 'the actor has ended' "$(<said)"
}
