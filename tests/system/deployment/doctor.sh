# shellcheck shell=bash disable=SC2154,SC2016
# shellcheck source=tests/system/deployment/common.sh
source "$tests/system/deployment/common.sh"

# finds CODE REGEX...: the doctor exits so, and says each.
finds() {
  local said pattern
  said=$(troupe doctor 2>&1)
  [[ $? == "$1" ]] || fail "the doctor does not exit with $1: $said"
  for pattern in "${@:2}"; do matches "$pattern" "$said"; done
}

doctor_says() { troupe doctor | grep -c "$1" || true; }

the_doctor_finds_bad_hooks_where_they_run() {
  printf '[timeouts]\nheartbeat = "100ms"\n' >cluster.toml
  start_cluster n1 n2
  finds 0 "and 2 nodes: no problems"
  matches '"ok": true' "$(troupe doctor --json)"

  echo true >plain
  script windows true && sed -i 's/$/\r/' windows
  printf '#!/no/such/shell\n' | install /dev/stdin orphan
  configure <<TOML
[hooks]
prolog = "$PWD/missing"
epilog = "$PWD/windows"
task_epilog = "$PWD/orphan"
job_ended = "$PWD/plain"
TOML
  soon 1 doctor_says 'n\[1-2\]: hooks.prolog'
  TROUPE_HOME=$PWD/n1 finds 1 "problem: hooks on n\[1-2\]: hooks.prolog $PWD/missing is missing" \
    "windows has Windows line ends" "orphan needs /no/such/shell" \
    "on the controller: hooks.job_ended $PWD/plain is not executable.  To do: chmod a\+rx" \
    ": 4 problems"
  chmod a+rx plain
  finds 1 ": 3 problems"
}

the_doctor_finds_who_is_out_of_reach() {
  printf '[[nodes]]\nnames = "n9"\n' >>cluster.toml
  start_cluster n1 n2
  on n2 troupe down >/dev/null
  finds 1 "problem: nodes on n2: it is unreachable" "warning: nodes on n9: .* never joined"
  troupe down >/dev/null
  TROUPE_HOME=$PWD/n1 finds 1 "problem: controller: the controller cannot be reached from n1" \
    "and 1 node: 1 problem"
}

the_doctor_finds_open_secrets_and_missing_cgroups() {
  TROUPE_CGROUPS=off start_cluster n1
  finds 0 "warning: cgroups on n1: cgroups are not available"
  chmod a+x . && chmod a+r token
  finds 1 "problem: permissions on n1: every user can read or write $PWD/token"
}

the_doctor_needs_no_daemon() {
  export TROUPE_HOME=$PWD/ctl
  finds 1 "no daemon serves $PWD/ctl.  To do: start one" ": 1 problem"
  [[ ! -e ctl ]] || fail "it has made the home"
  start ctl --config cluster.toml
  troupe down >/dev/null
  printf '[hooks]\nsubmit = "%s"\n' "$PWD/missing" >>cluster.toml
  finds 1 "problem: hooks: hooks.submit $PWD/missing is missing"
  echo 'nonsense' >>cluster.toml
  finds 1 "problem: configuration: $PWD/cluster.toml:5:"
  mkdir alone && cp "$built/troupe" alone
  PATH=$PWD/alone:$PATH finds 1 "alone/troupe-shepherd is missing"
}

the_doctor_finds_a_full_disk() {
  mkdir small
  TROUPE_HOME=$PWD/small/home unshare --mount --map-root-user \
    sh -c 'mount -t tmpfs -o size=4M,mode=755 small small && troupe doctor' >said
  matches "problem: disk: the disk of $PWD/small/home has only 4M free" "$(<said)"
}
