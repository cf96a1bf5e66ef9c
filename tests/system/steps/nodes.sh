# shellcheck shell=bash disable=SC2016,SC2154
# shellcheck source=tests/system/steps/common.sh
. "$tests/system/steps/common.sh"

tasks_are_laid_out_over_the_nodes() {
  cat >job <<'JOB'
#!/bin/bash
#SBATCH -N2 -n4 -o log
where() { srun "$@" sh -c 'echo $SLURM_PROCID$SLURMD_NODENAME' | sort | xargs; }
where
where -m cyclic
where -n2
where -N1 -n2 -r1
where -n1 -w b
where -n2 -x a
where --ntasks-per-node=1
echo hi | srun cat | xargs
JOB
  sbatch --wait job >/dev/null || fail "$(<log)"
  same "0a 1a 2b 3b,0a 1b 2a 3b,0a 1b,0b 1b,0b,0b 1b,0a 1b,hi hi hi hi" "$(paste -sd, log)"
  prints $'x\nx' salloc -Q -N2 --ntasks-per-node=2 srun -N1 echo x
  prints "" srun -N2 -o shared seq 20000
  same "20000 2" "$(sort shared | uniq -c | awk '{ print $1 }' | uniq -c | xargs)"
  prints "2 2(x2)" salloc -Q -n4 sh -c 'echo $SLURM_NNODES $SLURM_TASKS_PER_NODE'
}

a_step_outlasts_its_controller_but_not_its_node() {
  TROUPE_HOME=$PWD/a srun -N2 sh -c "$gated; echo done" >out 2>err &
  appears up0 up1
  kill -KILL "$(<"$TROUPE_HOME/trouped.pid")"
  touch gate
  soon "" sh -c 'troupe up >/dev/null 2>&1'
  ends 0 $!
  same "done done succeeded" "$(xargs <out) $(state 1)"

  rm gate up0 up1
  srun -N2 sh -c "$gated" 2>err &
  appears up0 up1
  local runner
  runner=$(awk '/^PPid:/ { print $2 }' "/proc/$(<up1)/status")
  configure <<<$'heartbeat = "100ms"\nunresponsive = "2s"\nlost = "3s"'
  kill -KILL "$(<b/trouped.pid)"
  wait $! && fail "it exits with 0"
  touch gate
  matches "NODE FAILURE.*node b" "$(<err)"
  soon lost state 2
  # Once it is back, the node clears away what is left of the step.
  TROUPE_HOME=$PWD/b troupe up >/dev/null || fail "node b does not return"
  soon "" test ! -e "/proc/$runner"
}

mpich_runs_under_srun() {
  prints "" mpicc.mpich -o sum "$tests/system/steps/sum.c"
  # Over UCX's TCP, MPI_Finalize can wait for ever for a rank that is in the last barrier already.
  export UCX_TLS=self,posix FI_PROVIDER=tcp FI_TCP_IFACE=lo
  same "0/4 on a: 6 1/4 on a: 6 2/4 on b: 6 3/4 on b: 6" "$(sorted srun -N2 -n4 ./sum)"
  srun -N2 --mpi=pmi2 ./sum abort >out 2>&1 && fail "an abort is a success"
  same failed "$(state 2)"
}

open_mpi_runs_under_its_mpirun() {
  prints "" mpicc.openmpi -o sum "$tests/system/steps/sum.c"
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_orte_tmpdir_base=$PWD
  export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_if_base_do_not_resolve=1
  export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
  sbatch --wait -N2 -n4 -o out -e err --wrap 'mpirun.openmpi --bind-to none ./sum' >/dev/null ||
    fail "$(<err)"
  same "0/4 on a: 6 1/4 on a: 6 2/4 on b: 6 3/4 on b: 6" "$(sorted cat out)"
}
