# shellcheck shell=bash disable=SC2016,SC2317
# What other clients of Slurm send, and what each of them takes from the answers. `prints` merges
# stderr into stdout, as several of them do.

me=$(id -un)
# A job's body that runs until the test lets it end.
gated='until [ -e gate ]; do sleep 0.05; done'

# script FILE DIRECTIVE... <<BODY
script() { { echo '#!/bin/bash' && printf '#SBATCH %s\n' "${@:2}" && cat; } >"$1"; }

# Room for what the clients can ask: GPUs, a feature, an account, a QOS and a reservation.
equip() {
  troupe down >/dev/null
  cat >>cluster.toml <<TOML
[partitions.batch]
default = true
[partitions.debug]
[accounts.physics]
users = ["$me"]
[qos.high]
TOML
  troupe up --name n1 --cpus 4 --memory 1G --gpus 2 --features fast --config cluster.toml \
    >up.log 2>&1 || fail "$(<up.log)"
}

reserve() {
  configure <<TOML
[reservations.course]
start = 2020-01-01T00:00:00Z
end = 2100-01-01T00:00:00Z
users = ["$me"]
TOML
}

parsl() {
  script block.sh --job-name=parsl.block-0 "--output=$PWD/block.out" "--error=$PWD/block.err" \
    --nodes=1 --time=10 --ntasks-per-node=1 --exclusive <<<"srun --ntasks 1 -l echo up; $gated"
  # Its states are the second word of each line, and a job without a line counts as completed.
  by_sacct() { sacct -X --noheader --format=jobid,state%20 --job "$1" | awk '{ print $1, $2 }'; }
  sacct -X >/dev/null || fail 'the probe'
  prints 'Submitted batch job 1' sbatch block.sh
  matches '^1 (PENDING|RUNNING)$' "$(by_sacct 1)"
  prints 'Submitted batch job 2' sbatch block.sh
  soon '0: up' cat block.out
  prints $'1 RUNNING\n2 PENDING' by_sacct 1,2
  same $'1 R\n2 PD' "$(squeue --noheader --format='%i %t' --job 1,2 | sort)"
  prints '' scancel 2
  touch gate
  soon $'1 COMPLETED\n2 CANCELLED' by_sacct 1,2
}

snakemake_with_a_cluster_command() {
  status() { sacct -j "$1" --format State --noheader | head -n 1 | awk '{ print $1 }'; }
  printf '#!/bin/sh\n# properties = {"rule": "a"}\n%s; exit $1\n' "$gated" >jobscript.sh
  prints 1 sbatch --parsable --cpus-per-task=1 --mem=100 jobscript.sh 0
  prints 2 sbatch --parsable jobscript.sh 1
  prints 3 sbatch --parsable jobscript.sh 0
  soon RUNNING status 3
  prints '' scancel 3
  soon 'CANCELLED+' status 3
  touch gate
  soon COMPLETED status 1
  soon FAILED status 2
}

snakemake_plugin_learns_about_the_cluster() {
  equip
  prints $'PARTITION\nbatch*\ndebug' sinfo -o %P
  matches $'\nMinJobAge += 300 sec\n' "$(scontrol show config)"
  matches $'\nMaxArraySize += [0-9]+\n' "$(scontrol show config)"
  matches '^PartitionName=batch.* MaxTime=UNLIMITED .*PartitionName=debug' \
    "$(scontrol show partition)"
  matches '^ *physics *$' "$(sacctmgr -n -s list user "$me" format=account%256)"
  matches '^ *physics *$' "$(sshare -U --format Account%256 --noheader)"
  sbatch -QW --wrap true
  matches '^ *physics *$' "$(sacct -nu "$me" -o Account%256 | head -n 1)"
}

snakemake_plugin_runs_jobs() {
  equip
  local run=5f0c7e1a-2b3d-4c5e-8f90-a1b2c3d4e5f6 since
  since=$(date -d '2 days ago' +%Y-%m-%dT%H:00)
  local common=(--parsable --job-name "$run" --output "$PWD/logs/rule_a/%j.log" --export=ALL
    --comment rule_a_wildcards_x -A physics -p batch -t 10 -C fast --qos=high --requeue -D "$PWD")
  by_sacct() {
    sacct -X --parsable2 --clusters all --noheader --format=JobIdRaw,State --starttime "$since" \
      --endtime now --name "$run"
  }
  by_squeue() { squeue '--format=%i|%T' --states=all --noheader --name "$run" | sort; }
  prints 1 sbatch "${common[@]}" --mem 400 --nodes=1 --ntasks=1 --cpus-per-task=2 --gres=gpu:1 \
    --exclude=n9 --wrap='srun -n1 --cpu-bind=q true'
  prints 2 sbatch "${common[@]}" --mem-per-cpu 50 --gpus=1 /dev/stdin <<<$'#!/bin/sh\nexit 1'
  prints 3 sbatch "${common[@]}" --wrap="$gated"
  soon $'1|COMPLETED\n2|FAILED\n3|RUNNING' by_sacct
  prints $'1|COMPLETED\n2|FAILED\n3|RUNNING' by_squeue
  prints '' scancel 3 --clusters=all
  soon $'1|COMPLETED\n2|FAILED\n3|CANCELLED' by_squeue
  [[ -f logs/rule_a/2.log ]] || fail 'no log'

  matches '^n1 *$' "$(sacct -j 2 -n -X -o nodelist%-256)"
  sacct -j 1.0 --format=Reason --noheader >/dev/null || fail 'the reason of a step'
  matches "^1\|$run\|rule_a_wildcards_x\|[0-9:]{8}\|[0-9:.]+\|1\|2\|\|400M"$'\n1\\.batch\\|' \
    "$(sacct --name "$run" --parsable2 --noheader \
      --format=JobID,JobName,Comment,Elapsed,TotalCPU,NNodes,NCPUS,MaxRSS,ReqMem)"
  prints 4 sbatch "${common[@]}" --array=1-2 --wrap=true
  soon $'4_1|COMPLETED\n4_2|COMPLETED' sacct -nPX -j 4 -o JobID,State
}

nextflow() {
  equip
  script .command.run '-J nf-align_(1)' "-o $PWD/.command.log" --no-requeue '--signal B:USR2@30' \
    '-c 2' '-t 01:00:00' '--mem 200M' '-p batch' '-A physics' <<END
trap 'echo 143 >.exitcode; exit 143' TERM INT USR2
touch .command.begin; $gated
END
  script array.run '-J nf-array' '--array 0-1' '-o /dev/null' '-c 4' '--mem-per-cpu 10M' <<<true
  queue() { squeue --noheader -o '%i %t' -t all "$@" | sort; }
  prints 'Submitted batch job 1' sbatch .command.run
  soon .command.begin ls .command.begin
  prints 'Submitted batch job 2' sbatch <array.run
  prints $'1 R\n2_[0-1] PD' queue -u "$me"
  prints $'1 R\n2_[0-1] PD' queue -p batch -u "$me"
  prints $'1 R\n2_[0-1] PD' queue --only-job-state
  prints '' scancel 1
  soon $'1 CA\n2_0 CD\n2_1 CD' queue -u "$me"
  prints 143 cat .exitcode
}

psij() {
  equip
  reserve
  local kept
  for kept in ALL NONE; do
    script $kept.job '--job-name="two words"' "--chdir=\"$PWD\"" --mem=409600K --time=0:10:0 \
      --export=$kept --exclusive --nodes=1 --ntasks=1 --gpus-per-task=1 '--reservation="course"' \
      '-e /dev/null' '-o /dev/null' <<<"srun touch began; $gated"
  done
  # It insists on three words in each line.
  poll() {
    squeue -O JobArrayID,StateCompact,Reason -t all --me | awk 'NR > 1 { $1 = $1; print }' | sort
  }
  prints 'Submitted batch job 1' sbatch NONE.job
  soon began ls began
  prints 'Submitted batch job 2' sbatch ALL.job
  matches $'^1 R None\n2 PD [A-Za-z]+$' "$(poll)"
  same $'1\n2' "$(squeue --me -o %i -h -r -t all | sort)"
  prints '' scancel -Q 2
  touch gate
  soon $'1 CD None\n2 CA None' poll
  prints '' scancel -Q 1
}

batchspawner() {
  equip
  reserve
  export HOME=$PWD SHELL=/bin/sh JUPYTERHUB_API_TOKEN=secret
  script spawn.sh "--output=$PWD/spawner_%j.log" --job-name=spawner-jupyterhub "--chdir=$PWD" \
    --export=HOME,SHELL,JUPYTERHUB_API_TOKEN --get-user-env=L --partition=batch --time=1:00:00 \
    --mem=400 --gres=gpu:1 --cpus-per-task=1 --reservation=course <<'END'
set -euo pipefail
trap 'echo SIGTERM received' TERM
export SLURM_EXPORT_ENV=ALL
srun sh -c 'echo $JUPYTERHUB_API_TOKEN >token; exec sleep 600'
END
  poll() { squeue -h -j 1 -o '%T %B'; }
  prints 1 sbatch --parsable <spawn.sh
  soon secret cat token
  prints 'RUNNING n1' poll
  TROUPE_HOME=$PWD/none refuses 1 'slurm_load_jobs error: Unable to contact slurm controller' poll
  prints '' scancel 1
  soon '' poll
}

batchtools() {
  script job.tmpl --job-name=job7c1 "--output=$PWD/job.log" "--error=$PWD/job.log" --time=5 \
    --ntasks=1 --cpus-per-task=4 --mem-per-cpu=10 --array=1-3 <<<"$gated"
  listed() { squeue "--user=$me" "--states=$1" --noheader --format=%i -r; }
  prints 'Submitted batch job 1' sbatch job.tmpl
  soon 1_1 listed R,S,CG,RS,SI,SO,ST
  prints $'1_2\n1_3' listed PD,CF,RF,RH,RQ,SE
  refuses 1 "No cluster 'other'" scancel --clusters=other 1_2
  prints '' scancel --clusters=troupe 1_2
  prints 1_3 listed PD,CF,RF,RH,RQ,SE
  touch gate
  soon '' listed PD,CF,RF,RH,RQ,SE,R,S,CG,RS,SI,SO,ST
}
