# shellcheck shell=bash
# Completion for tercet. It reads the program's own help, so it knows every command and option.

# _tercet_candidates PROGRAM [WORD...]: what may follow these words.
_tercet_candidates() {
  local program=$1 commands
  shift
  commands=$("$program" --help --no-mpi | sed -nE 's/^  ([a-z-]+( [a-z-]+)?)  .*/\1/p')
  if [ $# = 0 ]; then
    cut -d ' ' -f 1 <<<"$commands" | uniq
  elif [ $# = 1 ] && ! grep -qxF -e "$1" <<<"$commands"; then
    awk -v first="$1" '$1 == first { print $2 }' <<<"$commands"
  else
    _tercet_options "$program" "$(grep -xF -e "$1" -e "$1 ${2-}" <<<"$commands")" "${*: -1}"
  fi
}

# _tercet_options PROGRAM COMMAND PREVIOUS: the previous option's choices, or else the options.
_tercet_options() {
  [ -n "$2" ] || return
  # shellcheck disable=SC2086  # a command may be two words
  "$1" $2 --help --no-mpi | sed -nE 's/^  (-. \[ )?(--[a-z0-9-]+)( \])?( [^ ]+)?.*/\2\4/p' |
    awk -v previous="$3" -v word="${COMP_WORDS[COMP_CWORD]}" '
      $1 == previous && gsub(/\|/, "\n", $2) { print $2 }
      word ~ /^-/ { print $1 }'
}

_tercet() {
  local candidate
  COMPREPLY=()
  while read -r candidate; do
    [[ $candidate != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$candidate")
  done < <(_tercet_candidates "${COMP_WORDS[@]:0:COMP_CWORD}" 2>/dev/null)
}

complete -o default -F _tercet tercet
