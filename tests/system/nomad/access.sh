# shellcheck shell=bash disable=SC2016
# shellcheck source=tests/system/nomad/common.sh
. "${tests:?}/system/nomad/common.sh"

token_of() { troupe token create --user "$1" --json | jq -r .token; }

every_route_wants_a_token_and_keeps_secrets() {
  hcl mould true 'parameterized {}'
  exits 0 job run mould.hcl
  hcl own "echo hush-output; $gated" 'meta { word = "hush-meta" }' '' 'env { WORD = "hush-env" }'
  exits 0 job run own.hcl
  soon running each own .ClientStatus
  local alloc evaluation node other job status expected method path body
  read -r alloc evaluation node <<<"$(each own '.ID, .EvalID, .NodeID')"
  other=$(token_of nobody)
  job=$(nomad job run -output own.hcl | jq -c .)

  # What another user gets.
  while read -r expected method path body; do
    status=$(curl -sS -o answer -w '%{http_code}' -X "$method" ${body:+-d "$body"} "$NOMAD_ADDR/v1/$path")
    same "403 $path" "$status $path"
    status=$(curl -sS -o answer -w '%{http_code}' -X "$method" ${body:+-d "$body"} \
      -H "X-Nomad-Token: $other" "$NOMAD_ADDR/v1/$path")
    same "$expected $path" "$status $path"
    ! grep -q hush answer || fail "$path shows: $(<answer)"
  done <<ROUTES
200 GET jobs
403 PUT jobs $job
400 PUT jobs/parse {}
200 PUT validate/job $job
403 PUT job/own/plan $job
403 PUT job/mould/dispatch {}
200 GET job/own/allocations
200 GET job/own/evaluations
200 GET job/own/summary
200 GET job/own/versions?diffs=true
200 GET job/own/deployment
200 GET job/own/deployments
200 GET job/own/services
200 GET job/own
403 POST job/own $job
403 DELETE job/own
403 DELETE job/mould?purge=true
200 GET allocations
200 GET allocation/$alloc
200 GET client/allocation/$alloc/checks
403 GET client/fs/ls/$alloc
403 GET client/fs/stat/$alloc?path=t
403 GET client/fs/cat/$alloc?path=alloc/logs/t.stdout.0
403 GET client/fs/readat/$alloc?path=alloc/logs/t.stdout.0
403 GET client/fs/stream/$alloc?path=alloc/logs/t.stdout.0
403 GET client/fs/logs/$alloc?task=t&type=stdout
200 GET evaluations
200 GET evaluation/$evaluation
200 GET evaluation/$evaluation/allocations
200 GET nodes
200 GET node/$node
200 GET node/$node/allocations
403 PUT node/$node/drain {"DrainSpec":{}}
403 PUT node/$node/eligibility {"Eligibility":"ineligible"}
200 PUT search {"Prefix":"o"}
200 GET agent/members
200 GET status/leader
200 GET regions
ROUTES
  same 'run running' "$(each own '.DesiredStatus, .ClientStatus')"
  for command in 'job status own' "alloc status $alloc" "node status $node"; do
    # shellcheck disable=SC2086
    NOMAD_TOKEN=$other exits 0 $command
  done
}

user_is_for_administrators_or_that_user() {
  chmod a+x . && other=$(token_of nobody)
  hcl as-root 'id -un' '' '' 'user = "root"'
  NOMAD_TOKEN=$other exits 1 job run as-root.hcl
  matches 'only an administrator may run a job as another user' "$out"
  hcl as-nobody 'id -un' '' '' 'user = "nobody"'
  NOMAD_TOKEN=$other finish as-nobody
  prints nobody nomad alloc logs -stdout "$alloc"
  hcl for-nobody 'id -un' '' '' 'user = "nobody"'
  finish for-nobody
  prints nobody nomad alloc logs -stdout "$alloc"

  # An administrator's dispatch lends the author no rights.
  hcl lure 'id -un' 'parameterized {}'
  NOMAD_TOKEN=$other exits 0 job run lure.hcl
  exits 0 job dispatch lure
  same nobody "$(troupe show --json 3 | jq -r .user)"
  hcl urgent true 'priority = 90'
  NOMAD_TOKEN=$other exits 1 job run urgent.hcl
}
