# shellcheck shell=bash disable=SC2016,SC2154

quietly() { "$@" >said 2>&1 || fail "$* exits with $?: $(<said)"; }
elsewhere() { TROUPE_HOME=$PWD/elsewhere "$@"; }
up_with() { quietly troupe up --name n1 --cpus 4 --memory 1G "$@"; }

# gated NAME OPTION...: submits a job that notes each run in NAME.runs, and waits for NAME.go.
gated() {
  troupe submit --name "$1" "${@:2}" -- bash -c \
    'echo $$ >>"$0.runs"; until [[ -e $0.go || ! -d $PWD ]]; do sleep 0.05; done' "$1"
}
runs_of() { wc -l <"$1.runs"; }
is_gone() { kill -0 "$1" 2>/dev/null || echo gone; }

a_backup_is_private_and_whole_while_jobs_come_and_go() {
  umask 0
  quietly troupe submit --array 1-150 --output /dev/null -- true
  for _ in 1 2 3; do
    quietly troupe backup copy
    matches '^Copied 1 job \(. unfinished\) from .*/troupe.db to copy\.$' "$(<said)"
    quietly elsewhere troupe restore --replace copy
  done
  same '600 copy' "$(stat -c '%a %n' copy*)"
  quietly troupe down --cancel
  quietly troupe backup --json copy
  matches '"jobs": 1,.*"unfinished": 0,.*"next_job_id": 152' "$(<said)"

  refuses 1 "cannot create a file beside no/copy" troupe backup no/copy
  refuses 1 "is not a file" troupe backup .
  refuses 1 "the store's own folder" troupe backup "$TROUPE_HOME/store/troupe.db"
  refuses 1 "there is no store in" env TROUPE_HOME="$PWD/nowhere" troupe backup copy
  # A write that fails halfway leaves the last backup, and nothing beside it.
  cp copy before
  (trap '' XFSZ && ulimit -f 64 && ! troupe backup copy 2>said) || fail "it wrote beyond its limit"
  cmp copy before && same copy "$(echo copy*)"
}

a_restore_settles_each_job_and_reuses_no_id() {
  same '1 2 3 4' "$({
    gated stays
    gated ends
    gated once --no-requeue
    gated waits --dependency afterany:2
  } | xargs)"
  for id in 1 2 3; do soon running state_of $id; done
  quietly troupe backup copy
  touch ends.go once.go waits.go
  quietly troupe wait 2 3 4
  prints 5 gated later
  soon 1 runs_of later
  quietly troupe down

  quietly troupe restore --replace copy
  matches '^Restored 4 jobs \(4 unfinished\) into .*\. The next job is 10000005\.$' "$(<said)"
  [[ -s $TROUPE_HOME/store/replaced/troupe.db ]] || fail "the replaced store is gone"
  quietly troupe up
  soon gone is_gone "$(<later.runs)"
  refuses 1 "job 5 is unknown: the store was restored" troupe show 5
  touch stays.go
  quietly troupe wait 1 2 4
  soon lost state_of 3
  same '1 2 1 2' "$(for name in stays ends once waits; do runs_of $name; done | xargs)"
  prints 10000005 troupe submit -- true
  matches '"sequence": 10000000[0-9][0-9],' "$(troupe events --json 10000005)"
}

a_restore_can_hold_what_may_have_run_since() {
  prints 1 gated first
  prints 2 troupe submit --dependency afterok:1 -- true
  prints 3 troupe submit --dependency afterok:1 --array 1-2 -- true
  soon running state_of 1
  quietly troupe backup copy
  quietly troupe down
  quietly troupe restore --replace --hold --skip 100 copy
  quietly troupe up
  touch first.go
  quietly troupe wait 1
  for id in 2 3; do matches 'held by a restore' "$(troupe events $id)"; done
  matches held "$(troupe why 3_2)"
  same 'pending pending' "$(state_of 2) $(state_of 3)"
  quietly troupe release 2 3
  quietly troupe wait 2 3
  prints 106 troupe submit -- true
}

# spoilt OFFSET BYTES: a copy of the backup with those bytes changed.
spoilt() { cp copy bad && printf %b "$2" | dd of=bad bs=1 seek="$1" conv=notrunc status=none; }

a_bad_file_or_target_is_refused_and_nothing_changes() {
  prints 1 troupe submit --hold --comment landmark -- true
  quietly troupe backup copy
  refuses 1 "is already running" troupe restore --replace copy
  quietly troupe down
  cp "$TROUPE_HOME/store/troupe.db" before
  refuses 1 "is not empty; give --replace" troupe restore copy
  refuses 2 "--skip: '0' is not" troupe restore --skip 0 copy
  refuses 1 "cannot read bad" troupe restore --replace bad
  touch bad
  refuses 1 "it is empty" troupe restore --replace bad
  head -c 8192 copy >bad
  refuses 1 "it is cut short" troupe restore --replace bad
  spoilt "$(grep -abo landmark copy | cut -d: -f1)" L
  refuses 1 "it is not as it was written" troupe restore --replace bad
  spoilt 63 '\x02'
  refuses 1 "from a newer Troupe" troupe restore --replace bad
  spoilt 68 X
  refuses 1 "another program's database" troupe restore --replace bad
  cmp before "$TROUPE_HOME/store/troupe.db" || fail "the store has changed"

  echo garbage >"$TROUPE_HOME/store/troupe.db"
  refuses 1 "cannot be read; give --replace" troupe restore copy
  quietly troupe restore --replace before
  quietly troupe up
  prints pending state_of 1
}

a_site_moves_to_postgres_and_back_while_a_job_runs() {
  # shellcheck source=tests/site/postgres.sh
  source "$tests/site/postgres.sh"
  has_postgres || { echo "Skipped: PostgreSQL's server is not installed" && return; }
  trap remove_postgres EXIT
  create_postgres || fail "PostgreSQL does not start"
  cp "$tests/runtime/store/released/format-1.db" released
  refuses 1 "there is no store in" elsewhere troupe backup --store "$postgres_url" copy
  quietly elsewhere troupe restore --store "$postgres_url" released
  quietly elsewhere troupe backup --json --store "$postgres_url" copy
  matches '"jobs": 16,.*"unfinished": 7,.*"next_job_id": 10000024' "$(<said)"

  prints 1 gated long
  soon running state_of 1
  quietly troupe down
  quietly troupe backup copy
  refuses 1 "is not empty" troupe restore --store "$postgres_url" copy
  quietly troupe restore --replace --store "$postgres_url" copy
  up_with --store "$postgres_url"
  prints 10000024 troupe submit -- true
  quietly troupe wait 10000024
  refuses 1 "holds the lease" elsewhere troupe restore --replace --store "$postgres_url" copy
  quietly troupe backup copy
  quietly troupe down

  refuses 1 "give --store again" troupe up --name n1
  rm "$TROUPE_HOME/flags"
  quietly troupe restore --replace copy
  up_with
  prints succeeded state_of 10000024
  touch long.go
  quietly troupe wait 1
  prints 1 runs_of long
}

has() { troupe show "$1" >/dev/null 2>&1 && echo yes || echo no; }

history_is_purged_only_when_asked() {
  for id in 1 2; do prints $id troupe submit --hold --key "key$id" -- true; done
  prints 3 troupe submit --hold --dependency afterany:2 -- true
  quietly troupe cancel 1 2
  prints 4 troupe submit --hold -- true
  quietly troupe down
  refuses 1 "--keep-history: must be at least 1s" troupe up --keep-history 0s
  refuses 1 "with its unit" troupe up --keep-history 90
  up_with --keep-history forever
  prints yes has 1
  quietly troupe down

  up_with --keep-history 1s
  soon no has 1
  refuses 1 "job 1 is unknown: it may have been purged" troupe show 1
  refuses 1 "may have been purged" troupe submit --dependency afterany:1 -- true
  refuses 1 "there has never been a job 5" troupe show 5
  prints yes has 2
  quietly troupe down
  quietly troupe up
  quietly troupe cancel 3
  prints 5 troupe submit --hold --key key1 -- true
  soon no has 2
}
