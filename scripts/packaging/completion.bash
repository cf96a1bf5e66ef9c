# shellcheck shell=bash disable=SC2154
# Completion for troupe and trouped. The build appends _troupe_options: for each command its
# options, with "=" after those that take a value. Where nothing is offered, bash offers files.

# _troupe_next_words TYPED: what may follow those words in the name of a command.
_troupe_next_words() {
  local name
  for name in "${!_troupe_options[@]}"; do
    [[ $name == "$1"* ]] || continue
    name=${name#"$1"}
    echo "${name%% *}"
  done | sort -u
}

_troupe() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command='' word offers
  COMPREPLY=()
  [[ ${COMP_WORDS[0]} == *trouped ]] && command='up '
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -- ]] && return 0
    [[ $command && ${_troupe_options[${command% }]+known} ]] && continue
    [[ $word == -* || $word == help ]] || command+="$word "
  done

  if [[ $command && ${_troupe_options[${command% }]+known} ]]; then
    offers=${_troupe_options[${command% }]}
    [[ $current == -* && " $offers" != *" $previous= "* ]] || return 0
    offers=${offers//=/}
  elif [[ $current == -* ]]; then
    offers='--help --version'
  else
    offers=$(_troupe_next_words "$command")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$current")
}

complete -o default -F _troupe troupe trouped
