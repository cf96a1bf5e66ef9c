# shellcheck shell=bash
# The daemon serves HTTP, and `nomad` talks to it alone. Its node is n1, with 4 CPUs and 1G.

export CHECKPOINT_DISABLE=1 NOMAD_CLI_NO_COLOR=1 NOMAD_CLI_SHOW_HINTS=0
eval "$(troupe env)"
[[ $NOMAD_ADDR == http://127.0.0.1:* ]] || fail "no address in: $(troupe env)"
PATH=$(readlink -f nomad-folder):$PATH

# hcl ID SCRIPT [IN_JOB [IN_GROUP [IN_TASK]]]: writes ID.hcl, whose one task is never tried again.
hcl() {
  cat >"$1.hcl" <<HCL
job "$1" {
  type = "batch"
  ${3:-}
  group "g" {
    $([[ ${4:-} == *'restart {'* ]] || echo 'restart { attempts = 0 }')
    $([[ ${4:-} == *'reschedule {'* ]] || echo 'reschedule { attempts = 0 }')
    ${4:-}
    $(task t "$2" "${5:-}")
  }
}
HCL
}

# task NAME SCRIPT [IN_TASK]
task() {
  cat <<HCL
task "$1" {
  driver = "raw_exec"
  $([[ ${3:-} == *'resources {'* ]] || echo 'resources { memory = 32 }')
  ${3:-}
  config {
    command = "/bin/bash"
    args    = ["-c", $(jq -n --arg script "$2" '$script')]
  }
}
HCL
}

# A script that runs until the test's gate opens.
# shellcheck disable=SC2034
gated="until [ -e $PWD/gate ] || [ ! -d $PWD ]; do sleep 0.05; done"

# exits CODE ARGUMENTS...: runs nomad, and leaves all that it says in $out.
exits() {
  out=$(timeout 60 nomad "${@:2}" 2>&1 </dev/null)
  local code=$?
  [[ $code == "$1" && $out != *panic:* ]] || fail "nomad ${*:2} exits with $code: $out"
}

# get PATH JQ
get() { curl -sS -H "X-Nomad-Token: $NOMAD_TOKEN" "$NOMAD_ADDR/v1/$1" | jq -r "$2"; }

# each JOB JQ: that of each allocation, in the order of their names and ages, on one line.
each() { get "job/$1/allocations" "[sort_by(.Name, .CreateTime)[] | $2 | tostring] | join(\" \")"; }

# finish ID: runs ID.hcl to a good end, and leaves its first allocation in $alloc.
finish() {
  exits 0 job run -detach "$1.hcl"
  soon dead get "job/$1" .Status
  same true "$(get "job/$1/allocations" 'all(.ClientStatus == "complete")')"
  alloc=$(each "$1" .ID)
  alloc=${alloc%% *}
}
