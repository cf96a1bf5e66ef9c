#!/bin/bash
#SBATCH --job-name=merge-counts
#SBATCH --time=1
#SBATCH --output=logs/merge.out
#
# Adds up what count-primes.sh found. Submit it with --dependency afterok:ARRAY.
set -euo pipefail

sort -n counts/* | awk '
  { printf "%7d to %7d: %d\n", $1, $2, $3; last = $2; total += $3 }
  END { printf "There are %d primes up to %d.\n", total, last }'
