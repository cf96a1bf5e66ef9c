# shellcheck shell=bash disable=SC2016,SC2094,SC2154
# shellcheck source=tests/site/postgres.sh
. "$tests/site/postgres.sh"

# on DAEMON ARGUMENT...
on() { TROUPE_HOME=$PWD/home-$1 troupe "${@:2}"; }
pid_of() { cat "home-$1/trouped.pid"; }

clean_up() {
  local file
  touch gate
  for file in home-*/trouped.pid; do
    [[ -s $file ]] || continue
    kill -CONT "$(<"$file")" 2>/dev/null
    TROUPE_HOME=$PWD/${file%/*} troupe down >/dev/null
  done
  remove_postgres
}
trap clean_up EXIT
create_postgres || fail "PostgreSQL does not start"

cat >>cluster.toml <<'TOML'
heartbeat = "200ms"
unresponsive = "2s"
lost = "50s"
TOML
# A part of the loopback network that no other test is likely to use.
network=127.$((RANDOM % 200 + 20)).$((RANDOM % 250))
lease=3s

# controller NUMBER FLAG...: the daemon cNUMBER.
controller() {
  on "c$1" up --listen "$network.$1:7450" --store "$postgres_url" --lease-time "$lease" \
    --config cluster.toml "${@:2}" >said 2>&1 || fail "$(<said)"
}

node() {
  (umask 077 && on c1 node token >token) || fail "no token"
  on "$1" up --name "$1" --cpus 2 --token-file token \
    --join "$network.1:7450,$network.2:7450,$network.3:7450" >said 2>&1 || fail "$(<said)"
}

active() { sql "SELECT convert_from(holder, 'UTF8') FROM troupe.lease WHERE expires > now()" | sed 's/.*home-//'; }
state_at() { TROUPE_HOME=$PWD/home-$1 state_of "$2"; }

# run_gated DAEMON OPTION...: sets job, and waiter to the process that waits for it.
run_gated() {
  job=$(on "$1" submit "${@:2}" -- bash -c 'echo ran >>runs; echo before
    until [ -e gate ] || [ ! -d "$PWD" ]; do sleep 0.02; done; echo after') || fail "no job"
  soon running state_at "$1" "$job"
  on "$1" wait "$job" >waited 2>&1 &
  waiter=$!
}

expect_one_good_run() {
  touch gate
  wait "$waiter" || fail "$(<waited)"
  prints ran cat runs
}

a_killed_controller_is_succeeded_and_returns_as_a_standby() {
  controller 1 --no-node
  echo $'[health]\nquarantine_after = 7' | cat cluster.toml - >other.toml
  controller 2 --no-node --config other.toml
  matches "stands by: the active one is .*home-c1, at $network.1:7450.*--config differs" "$(<said)"
  controller 3 --no-node
  node a
  run_gated a
  on a logs -f "$job" >followed 2>/dev/null &
  local follower=$! held
  soon before cat followed
  held=$(on c3 submit --hold -- true) || fail "a standby passes nothing on"

  kill -KILL "$(pid_of c1)"
  soon pending state_at a "$held"
  local successor
  successor=$(active)
  matches '^c[23]$' "$successor"
  on c1 up >said 2>&1 || fail "$(<said)"
  matches "stands by.*home-$successor" "$(<said)"
  for daemon in c1 c2 c3; do soon running state_at "$daemon" "$job"; done
  (($(on c1 submit --hold -- true) > held)) || fail "an id is used again"
  [[ $(on a config show) != *"quarantine_after = 7"* ]] || fail "a standby's file is in force"
  same 'NAME a' "$(on a nodes | cut -d' ' -f1 | xargs)"

  # On a standby without a node there is nothing to cancel.
  on c1 down --cancel >said || fail "a standby does not stop"
  expect_one_good_run
  wait "$follower"
  prints $'before\nafter' cat followed
  matches ' 2$' "$(<home-a/epoch)"
}

a_frozen_controller_is_succeeded_and_its_own_node_keeps_its_job() {
  controller 1 --name n1 --cpus 1
  run_gated c1
  controller 2 --name n2 --cpus 1
  # The only CPU of n1 is taken.
  prints here on c1 run -- echo here

  kill -STOP "$(pid_of c1)"
  soon c2 active
  prints here on c2 run -- echo here
  kill -CONT "$(pid_of c1)"
  local held
  held=$(on c1 submit --hold -- true) || fail "the woken controller passes nothing on"
  prints pending state_at c2 "$held"
  expect_one_good_run
  prints c2 active
}

jobs_outlast_the_database() {
  controller 1 --no-node
  controller 2 --no-node
  node a
  run_gated a

  stop_postgres
  refuses 1 "cannot reach the database" on c1 submit -- true
  soon 1 grep -c "has lost the lease, and stops acting" home-c1/trouped.log
  refuses 1 "cannot reach the database" on c1 submit -- true
  touch gate
  soon 1 grep -c -m1 "it stands by: cannot reach the database" home-a/trouped.log
  matches "To do: bring the database back" "$(on c1 doctor)"
  start_postgres
  expect_one_good_run
  prints 2 on a submit --hold -- true
}

a_stop_or_a_restart_does_not_wait_for_the_lease() {
  lease=1h
  controller 1 --no-node
  kill -KILL "$(pid_of c1)"
  controller 1 --no-node
  prints 1 on c1 submit --hold -- true

  on c2 up --no-node --store "$postgres_url" >said 2>&1 || fail "$(<said)"
  matches "none could reach this controller" "$(<said)"
  on c1 down >said
  soon c2 active
  soon pending state_at c2 1

  # This active controller has no port.
  controller 1 --no-node
  refuses 1 "the active one is $HOSTNAME:$PWD/home-c2" on c1 jobs
  on c1 down --cancel >said || fail "a standby does not stop"
  prints pending state_at c2 1
}

a_standby_replaces_its_damaged_identity() {
  controller 1 --no-node
  controller 2 --no-node
  on c2 down >said
  echo garbage >home-c2/standby-identity
  controller 2 --no-node
  prints 1 on c2 submit --hold -- true
}

another_role_is_told_why_it_finds_no_store() {
  controller 1 --no-node
  sql "CREATE ROLE other LOGIN PASSWORD 'word'"
  PGPASSWORD=word refuses 1 "belongs to another role" \
    on c2 backup --store "postgresql://other@/postgres?host=$postgres_folder&port=5432" copy
}

the_password_is_kept_in_the_flags_alone() {
  local password=hush$RANDOM$RANDOM
  sql "CREATE ROLE troupe LOGIN PASSWORD '$password'"
  sql "CREATE DATABASE troupe OWNER troupe"
  url_with() { echo "postgresql://troupe:$1@/troupe?host=$postgres_folder&port=5432"; }
  is_hidden() { ! grep -qsaFf <(echo "$password") "$@" || fail "the password is in one of $*"; }

  refuses 1 "password authentication failed" on c1 up --store "$(url_with "$password-not")"
  is_hidden refusal
  refuses 1 "write @ as %40" on c1 up --store "postgresql://troupe:a@$password@$network.9/troupe"
  is_hidden refusal
  refuses 1 "not expected" on c1 up --stor "$(url_with "$password")"
  is_hidden refusal

  on c1 up --store="$(url_with "$password")" --log-level debug >said 2>&1 || fail "$(<said)"
  matches "warning: .*the store's password" "$(<said)"
  prints ran on c1 run -- echo ran
  TROUPE_HOME=$PWD/home-c2 trouped --no-node --store "$(url_with "$password")" 2>logged &
  soon 1 grep -c serves logged
  is_hidden /proc/{"$(pid_of c1)","$(pid_of c2)"}/{cmdline,environ} logged said
  prints home-c1/flags grep -rlaFf <(echo "$password") home-c1
  prints 600 stat -c %a home-c1/flags

  on c2 down >said
  on c1 down >said
  on c1 up >said 2>&1 || fail "$(<said)"
  prints succeeded state_at c1 1

  (umask 077 && echo "*:*:troupe:troupe:$password" >pgpass)
  PGPASSFILE=$PWD/pgpass on c3 up --no-node \
    --store "postgresql://troupe@/troupe?host=$postgres_folder&port=5432" >said 2>&1 || fail "$(<said)"
  [[ $(<said) != *password* ]] || fail "$(<said)"
  is_hidden home-c3/flags
}

without_libpq_only_a_postgres_store_is_refused() {
  mkdir libraries
  touch libraries/libpq.so.5
  export LD_LIBRARY_PATH=$PWD/libraries
  refuses 1 "needs libpq 14 or later" on c1 up --store "$postgres_url"
  on c2 up >said 2>&1 || fail "$(<said)"
  prints ran on c2 run -- echo ran
}
