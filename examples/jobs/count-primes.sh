#!/bin/bash
#SBATCH --job-name=count-primes
#SBATCH --array=0-7
#SBATCH --cpus-per-task=1
#SBATCH --time=5
#SBATCH --output=logs/count-%a.out
#
# Each element counts the primes among its own quarter of a million numbers.
set -euo pipefail

width=250000
first=$((SLURM_ARRAY_TASK_ID * width + 1))
last=$((first + width - 1))

# A prime is its own only factor.
count=$(seq "$first" "$last" | factor | awk 'NF == 2' | wc -l)

mkdir -p counts
echo "$first $last $count" >"counts/$SLURM_ARRAY_TASK_ID"
echo "$count primes from $first to $last"
