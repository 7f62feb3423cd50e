#!/usr/bin/env bash
# What jobs/slurm/submit and jobs/pbs/submit share. Each sets $scheduler, defines directives, enqueue
# and live_jobs, and calls main.
# shellcheck disable=SC2154
set -euo pipefail
jobs=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

usage() {
  cat <<END
Usage: jobs/$scheduler/submit COMMAND [ARGUMENT...] [JOB OPTION...]
Queues a tercet command. A search, QR or LP saves before its time is up, and queues itself again.

  --nodes N, --ranks N    either, in all (default: one node)
  --ranks-per-node N      default: what fills a node with --threads; else one a GPU; else by --rank-per
  --rank-per node|socket  default: node for a search, socket for QR and LP
  --threads N             cores a rank (default: its share of a node)
  --gpus N                GPUs a node (default: the site's)
  --time H:MM:SS          the limit of each job (default: the site's)
  --once                  one job, with no checkpoint
  --job-dir DIR           for the script, the log and the checkpoint (default: a new tercet-job.*)
  --dry-run               print the job's script instead
  --is-live DIR           exit 0 if that folder's job is waiting or running, else 1

The site's settings are in $jobs/site.sh, and then in the file that TERCET_SITE names.
END
}

refuse() {
  echo "submit: $1" >&2
  exit 2
}

load_site() {
  # shellcheck source=jobs/site.sh
  source "$jobs/site.sh"
  if [ -n "${TERCET_SITE:-}" ]; then
    [ -f "$TERCET_SITE" ] || refuse "TERCET_SITE: $TERCET_SITE: no such file"
    # shellcheck source=/dev/null
    source "$(realpath -- "$TERCET_SITE")"
  fi
  # Beside jobs/ in a checkout; or from share/tercet/jobs where it is installed.
  program=${TERCET:-$jobs/../build/bin/tercet}
  [ -n "${TERCET:-}" ] || [ -x "$program" ] || program=$jobs/../../../bin/tercet
  [ -x "$program" ] || refuse "cannot find the program; build it, or name it in TERCET"
  program=$(realpath -- "$program")
}

# Takes the job's options, wherever they stand, and leaves the rest in $words.
parse_options() {
  nodes='' ranks='' ranks_per_node='' rank_per=node threads='' gpus=$gpus_per_node
  time=$default_time job_dir='' is_live='' once='' dry_run='' words=()
  has_checkpoint=''
  local valued='nodes|ranks|ranks-per-node|threads|gpus|rank-per|time|job-dir|is-live'
  while [ $# -gt 0 ]; do
    [[ ! $1 =~ ^--($valued|time-limit|checkpoint)= ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
    [[ $1 != -p && ! $1 =~ ^-p[0-9]+$ ]] || refuse "write --threads for -p"
    local name=${1#--}
    case $1 in
    --nodes | --ranks | --ranks-per-node | --threads | --gpus | --rank-per | --time | --job-dir | --is-live)
      [ -n "${2:-}" ] || refuse "$1 needs a value"
      printf -v "${name//-/_}" %s "$2"
      shift
      ;;
    --once | --dry-run) printf -v "${name//-/_}" yes ;;
    --time-limit) refuse "the job sets --time-limit; give --time H:MM:SS" ;;
    --help | -h) usage && exit ;;
    --checkpoint) has_checkpoint=yes && words+=("$1") ;;
    *) words+=("$1") ;;
    esac
    shift
  done
}

# Bash would run a command hidden in a word that it takes for a number.
check_numbers() {
  local name
  for name in nodes ranks ranks_per_node threads; do
    [[ ${!name} =~ ^([1-9][0-9]{0,6})?$ ]] || refuse "--${name//_/-} ${!name}: expected a count"
  done
  [[ $gpus =~ ^(0|[1-9][0-9]?)$ ]] || refuse "--gpus $gpus: expected a count"
  [[ $rank_per =~ ^(node|socket)$ ]] || refuse "--rank-per $rank_per: expected node or socket"
  [[ $time =~ ^([0-9]{1,4}):([0-5][0-9]):([0-5][0-9])$ ]] || refuse "--time $time: expected H:MM:SS"
  seconds=$((10#${BASH_REMATCH[1]} * 3600 + 10#${BASH_REMATCH[2]} * 60 + 10#${BASH_REMATCH[3]}))
  [ "$seconds" -gt 0 ] || refuse "--time $time: expected some time"
}

lay_out_ranks() {
  if [ -n "$ranks_per_node" ]; then
    :
  elif [ -n "$nodes" ] && [ -n "$ranks" ]; then
    ranks_per_node=$(((ranks + nodes - 1) / nodes))
  elif [ -n "$threads" ]; then
    ranks_per_node=$((threads < cores_per_node ? cores_per_node / threads : 1))
  elif [ "$gpus" -gt 0 ]; then
    ranks_per_node=$gpus
  else
    [ "$rank_per" = node ] && ranks_per_node=1 || ranks_per_node=$sockets_per_node
  fi
  : "${threads:=$((ranks_per_node < cores_per_node ? cores_per_node / ranks_per_node : 1))}"
  : "${ranks:=$((${nodes:-1} * ranks_per_node))}"
  local needed=$(((ranks + ranks_per_node - 1) / ranks_per_node))
  [ "${nodes:=$needed}" = "$needed" ] ||
    refuse "$ranks ranks, $ranks_per_node a node, take $needed nodes and not $nodes"
  ranks_per_node=$(((ranks + nodes - 1) / nodes))
  [ $((ranks_per_node * threads)) -le "$cores_per_node" ] ||
    refuse "$ranks_per_node ranks of $threads threads exceed a node's $cores_per_node cores; see $jobs/site.sh"
}

# The body of a job that may take several turns. A cancelled run exits with 3 too, but early.
run_in_turns() {
  local stop_at=$((seconds - seconds_to_save)) code=0
  echo "turn $(date)" >>"$job_dir/turns"
  "launch_$scheduler" "${command[@]}" --time-limit $((stop_at > SECONDS ? stop_at - SECONDS : 1)) ||
    code=$?
  [ "$code" = 3 ] && [ "$SECONDS" -ge "$stop_at" ] || return "$code"
  if [ "$(wc -l <"$job_dir/turns")" -ge "$most_jobs" ]; then
    echo "Not finished after $most_jobs jobs. To go on, submit again with the same --job-dir." >&2
    return 3
  fi
  queue_job && echo "Out of time; job $(<"$job_dir/id") goes on from the checkpoint." >&2
}

queue_job() {
  local id
  id=$(cd "$job_dir" && enqueue job.sh) || return
  echo "$id" >"$job_dir/id"
}

# The user's text enters only through declare -p, which quotes it, and never a directive.
job_script() {
  local start_dir=$PWD command=("$program" "${words[@]}" --threads "$threads")
  [ "$gpus" -gt 0 ] || [ "$gpus_per_node" -gt 0 ] && command+=(--gpus "$gpus")
  local body="launch_$scheduler \"\${command[@]}\""
  if [ -z "$once" ]; then
    body=run_in_turns
    [ -n "$has_checkpoint" ] || command+=(--checkpoint "$job_dir/checkpoint")
  fi
  echo '#!/bin/bash'
  directives
  declare -p scheduler start_dir job_dir ranks ranks_per_node threads command
  declare -f load_modules "launch_$scheduler"
  if [ -z "$once" ]; then
    declare -p seconds seconds_to_save most_jobs
    declare -f run_in_turns queue_job enqueue
  fi
  # shellcheck disable=SC2016  # for the job to expand
  printf '%s\n' 'exec >>"$job_dir/log" 2>&1' 'cd "$start_dir" && load_modules || exit' "$body"
}

job_is_live() {
  local live
  [ -f "$1/id" ] || return 1
  live=$(live_jobs) || refuse "cannot list the queue"
  grep -qxF -- "$(cut -d. -f1 "$1/id")" <<<"$live"
}

main() {
  load_site
  parse_options "$@"
  if [ -n "$is_live" ]; then
    job_is_live "$(realpath -m -- "$is_live")"
    exit
  fi
  [[ ${words[0]:-} =~ ^[a-z]+$ ]] || refuse "name a tercet command first; see --help"
  [[ ${words[0]} =~ ^(blast[xp]|qr|lstsq|lp)$ ]] || once=yes
  check_numbers
  lay_out_ranks
  [ -n "$once" ] || [ "$seconds" -gt "$seconds_to_save" ] ||
    refuse "--time $time leaves nothing beside the $seconds_to_save s kept for saving"
  job_dir=$(realpath -m -- "${job_dir:-$(mktemp -u tercet-job.XXXXXX)}")
  if [ -n "$dry_run" ]; then
    job_script
    exit
  fi
  ! job_is_live "$job_dir" || refuse "$job_dir: its job is still waiting or running"
  mkdir -p "$job_dir"
  rm -f "$job_dir/turns"
  job_script >"$job_dir/job.sh"
  queue_job || refuse "the queue did not take $job_dir/job.sh"
  echo "Job $(<"$job_dir/id"): nodes $nodes, ranks $ranks, threads $threads, GPUs $gpus; output in $job_dir/log"
}
