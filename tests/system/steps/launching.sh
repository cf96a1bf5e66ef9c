# shellcheck shell=bash disable=SC2016,SC2154
# shellcheck source=tests/system/steps/common.sh
. "$tests/system/steps/common.sh"

the_worst_task_gives_the_exit_code_and_the_jobs_outcome() {
  prints "" srun true
  same "succeeded true" "$(state 1) $(field 1 name)"
  exits 6 "srun: error: n1: task 2: Exited with exit code 6" \
    srun -n3 sh -c 'exit $((SLURM_PROCID * 3))'
  same "failed 6" "$(state 2) $(field 2 exit_code)"
  exits 137 "srun: error: n1: task 0: Killed" srun sh -c 'kill -KILL $$'
  same 137 "$(field 3 exit_code)"
  exits 2 "No such file or directory" srun no-such-program
  printf '#!/bin/sh\necho found\n' >here
  chmod +x here
  prints found srun here
  srun -D missing touch "$PWD/ran" 2>err && fail "a missing folder is no error"
  [[ ! -e ran ]] || fail "it ran elsewhere"
}

bad_requests_are_refused() {
  refuses 1 "srun: fatal: No command given to execute." srun -n2
  refuses 255 "srun: unrecognized option '--bogus'" srun --bogus true
  refuses 255 "unrecognized option '--array'" srun --array=1-2 true
  refuses 255 "unrecognized option '--pty'" salloc --pty true
  refuses 255 "-t: expected" srun -t soon true
  refuses 255 "-m: expected block or cyclic" srun -m random true
  refuses 255 "--task-prolog: is not supported" srun --task-prolog=x true
  refuses 255 heterogeneous srun true : true
  refuses 1 "Invalid MPI type 'pmix'" srun --mpi=pmix true
  refuses 1 "Unable to allocate resources: Invalid partition name specified" srun -p no true
  refuses 9 "Invalid job id specified" env SLURM_EXIT_ERROR=9 srun --jobid 99 true
  matches pmi2 "$(srun --mpi=list)"
  exits 0 "nothing was started" srun --test-only true
  same "[]" "$(troupe jobs --all --json)"

  exits 0 "--bcast: warning: has no effect" srun --bcast true
  refuses 1 "Slurm job 1 has expired" srun --jobid 1 true
  refuses 1 "job 2: More processors requested than permitted" salloc -n2 srun -n3 true
  refuses 1 "Only allocated 1 nodes asked for 2" salloc srun -N2 true
  refuses 1 "the job has no node 'z'" salloc srun -w z true
  refuses 1 "Memory required by task is not available" salloc --mem=100 srun --mem=200 true
  exits 0 "-p: warning: has no effect on a step" salloc srun -p main true
}

a_step_takes_after_its_job_unless_told_otherwise() {
  cat >job <<'JOB'
#!/bin/bash
#SBATCH -n2 -c2 --mem=800 -J outer -o log
show() { srun "$@" sh -c 'echo $SLURM_STEP_ID $SLURM_NTASKS $SLURM_CPUS_PER_TASK ${A-none}' | uniq; }
export A=a
show
show -n1 -c4
show -n4
SRUN_CPUS_PER_TASK=1 show --export=NONE
SLURM_EXPORT_ENV=ALL,A=b show -O -n5 -c1
show --ntasks-per-node=1
srun -n1 -D /tmp sh -c 'pwd; echo $SLURM_JOB_NAME'
srun -n1 srun --overlap echo nested
JOB
  sbatch --wait job >/dev/null || fail "$(<log)"
  same "0 2 2 a,1 1 4 a,2 4 1 a,3 2 1 none,4 5 1 b,5 1 2 a,/tmp,outer,nested" "$(paste -sd, log)"
  refuses 1 "left of an earlier attempt" troupe run -- env TROUPE_ATTEMPT=2 srun echo stale
  prints half troupe run --cpus 0.5 -- srun echo half
  prints $'4000\n333' bash -c 'ulimit -S -s 4000 -n 333
    srun --export=NONE sh -c "ulimit -s; ulimit -n; env | grep RLIMIT; true"'
}

steps_run_side_by_side_or_wait_their_turn() {
  salloc -Q -n2 --mem=100 sh -c 'srun -n1 sh -c "touch a; until [ -e b ]; do sleep 0.05; done" &
    srun -n1 sh -c "touch b; until [ -e a ]; do sleep 0.05; done"; wait' || fail "side by side"

  prints "salloc: Granted job allocation 2" salloc -n2 --no-shell
  srun --jobid=2 -n2 sh -c "$gated" &
  local first=$!
  appears up0
  srun --jobid=2 echo second >out 2>err &
  says err "srun: Job 2 step creation temporarily disabled, retrying"
  refuses 1 "Unable to create step for job 2: Requested nodes are busy" srun --jobid=2 -I true
  prints beside srun --jobid=2 --overlap echo beside
  same "" "$(<out)"
  touch gate
  ends 0 $!
  ends 0 "$first"
  same "second,srun: Step created for job 2" "$(<out),$(tail -n+2 err)"
  same running "$(state 2)"
}

each_rank_can_have_its_own_program() {
  printf '%s\r\n' $'\xef\xbb\xbf# a remark' '1,3 echo task:%t offset:%o' "*  echo '%t  as is'" >conf
  same "0: %t  as is + 1: task:1 offset:0 + 2: %t  as is + 3: task:3 offset:1 +" \
    "$(sorted srun -l --multi-prog conf +)"
  echo '0 true' >conf
  refuses 1 "No executable program specified for task 1" srun -n2 --multi-prog conf
  echo '2-1 true' >>conf
  refuses 255 "conf:2: expected" srun --multi-prog conf
}

salloc_runs_a_command_in_an_allocation() {
  SALLOC_MEM_PER_NODE=100 salloc -n2 -c2 sh -c 'echo $SLURM_JOB_ID $SLURM_JOB_NAME $SLURM_NTASKS \
    $SLURM_JOB_NODELIST $SLURM_JOB_CPUS_PER_NODE $SLURM_MEM_PER_NODE $SLURM_JOB_PARTITION
    srun echo task; exit 3' >out 2>err
  same "3 1 interactive 2 n1 4 100 main task task" "$? $(xargs <out)"
  same $'salloc: Granted job allocation 1\nsalloc: Relinquishing job allocation 1' "$(<err)"
  same "failed 3" "$(state 1) $(field 1 exit_code)"
  same 2 "$(echo 'echo $SLURM_JOB_ID' | SHELL=/bin/sh salloc -Q)"
  exits 1 'Unable to run command "nothing"' salloc nothing
  same failed "$(state 3)"

  SLURM_PROCID=0 salloc sh -c "$gated" 2>err &
  appears up0
  troupe cancel 4 >/dev/null
  says err "salloc: Job allocation 4 has been revoked."
  touch gate
  ends 143 $!

  salloc -KUSR1 sh -c 'echo >up; exec sleep 600' 2>err &
  appears up
  troupe cancel 5 >/dev/null
  ends 138 $!
}

an_allocation_waits_or_gives_up() {
  srun -n4 sh -c "$gated" &
  appears up0
  refuses 7 "Unable to allocate resources: Requested nodes are busy" \
    env SLURM_EXIT_IMMEDIATE=7 srun -I true
  soon cancelled state 2
  srun true 2>err &
  says err "srun: job 3 queued and waiting for resources"
  kill -INT $!
  ends 130 $!
  soon cancelled state 3
  srun echo at last >out 2>err &
  says err "srun: job 4 queued"
  touch gate
  ends 0 $!
  same "at last,srun: job 4 has been allocated resources" "$(<out),$(tail -1 err)"
}
