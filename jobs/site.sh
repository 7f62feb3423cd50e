#!/usr/bin/env bash
# Your cluster's settings, for jobs/slurm and jobs/pbs. Edit them here, or put those that differ in
# a file of your own and name it in TERCET_SITE.
# shellcheck disable=SC2034,SC2154  # jobs/batch.sh reads these, and sets the launchers' variables

account=
queue=
cores_per_node=32
sockets_per_node=2
gpus_per_node=0
default_time=1:00:00
# How long before the queue's limit a run stops to save, and how many jobs one run may take.
seconds_to_save=120
most_jobs=20

# Further directives. Whole nodes keep other jobs off the cores that the ranks are bound to.
slurm_directives=(--exclusive --mem=0 --threads-per-core=1)
pbs_directives=('-l place=scatter:excl')

# These functions are copied into each job, and run on its first node.

load_modules() {
  : # such as: module load gcc openmpi cuda
}

# Each starts its arguments on $ranks ranks, $ranks_per_node a node, each bound to $threads cores.
# All of a node's GPUs stay visible to its ranks, which share them out.

# If srun killed the other ranks as soon as one had stopped, it would lose their exit code, 3.
launch_slurm() {
  srun --mpi=pmix --kill-on-bad-exit=0 --wait=60 --ntasks="$ranks" --cpus-per-task="$threads" \
    --cpu-bind=cores --distribution=block:block "$@"
}

launch_pbs() {
  mpirun -n "$ranks" --hostfile "$PBS_NODEFILE" -x PATH -x LD_LIBRARY_PATH \
    --map-by "ppr:$ranks_per_node:node:PE=$threads" --bind-to core "$@"
}
