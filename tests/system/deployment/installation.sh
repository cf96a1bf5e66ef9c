# shellcheck shell=bash disable=SC2154,SC2016
# shellcheck source=tests/system/deployment/common.sh
source "$tests/system/deployment/common.sh"

install_at() {
  "$cmake" --install "$built/.." --prefix "$PWD/$1" >installed 2>&1 || fail "$(<installed)"
}

# offers WORD...: what completion offers for the last of them.
offers() {
  # shellcheck disable=SC2034
  local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY
  _troupe
  echo "${COMPREPLY[*]}"
}

an_installation_can_be_moved() {
  install_at first
  local moved="$PWD/a new place" program
  mv first "$moved"
  same "troupe trouped" "$(cd "$moved/bin" && echo *)"
  for program in "$built"/troupe*; do
    [[ -x $moved/libexec/troupe/${program##*/} ]] || fail "$program is not installed"
  done

  PATH=$moved/bin:/usr/bin:/bin
  start laptop --cpus 1 --config "$moved/share/troupe/etc/troupe/cluster.toml"
  same "$moved/libexec/troupe/trouped" "$(readlink "/proc/$(<laptop/trouped.pid)/exe")"
  eval "$(on laptop troupe env)"
  same "$moved/libexec/troupe/compat/srun" "$(command -v srun)"
  prints hello troupe run -- echo hello
  prints hello "$moved/libexec/troupe/compat/srun" echo hello
  matches "Usage: troupe simulate" "$(troupe simulate --help)"
}

the_example_configuration_holds_when_uncommented() {
  sed -E 's/^#([^ ])/\1/; s/^#$//' "$tests/../scripts/packaging/etc/troupe/cluster.toml" >all.toml
  grep -q '^max_time' all.toml || fail "nothing is uncommented"
  troupe config check all.toml >checked 2>&1 || fail "$(<checked)"
}

manuals_and_completion_follow_the_help() {
  local manuals=$built/../manuals option
  # Each line of the overview is a command, and has a page.
  same "$(troupe --help | grep -c '^  [a-z]')" "$(find "$manuals/man" -name 'troupe-*.1' | wc -l)"
  for option in $(trouped --help | grep -oE '^  --[a-z-]+'); do
    grep -qF -- "\\fB\\&${option//-/\\-}" "$manuals/man/man8/trouped.8" || fail "no $option"
  done
  grep -qxF 'troupe\-node\-drain \- Send no new work to nodes' \
    "$manuals/man/man1/troupe-node-drain.1" || fail "no summary"

  # shellcheck source=/dev/null
  source "$manuals/completion/troupe"
  prints "doctor down" offers troupe "do"
  prints "power-down power-up" offers troupe node pow
  prints --deadline offers troupe node drain n1 --dea
  prints --token-file offers trouped --cpus 0 --tok
  prints "" offers troupe submit --name --
  prints "" offers troupe run -- ls --
  prints "" offers troupe submit ""
}

the_package_holds_what_it_should_and_no_name_of_slurms() {
  "${cmake%cmake}cpack" --config "$built/../CPackConfig.cmake" -B "$PWD" \
    -D CPACK_DEBIAN_COMPRESSION_TYPE=none >packed 2>&1 || fail "$(<packed)"
  local file name
  dpkg-deb --raw-extract troupe_*.deb root
  matches 'libcaf-core.*libssl3' "$(dpkg-deb --field troupe_*.deb Depends)"
  same "" "$(dpkg-deb --contents troupe_*.deb | grep -Ev '^(.rwxr-xr-x|-rw-r--r--|l.{9}) root/root')"
  same "$(cd root && find etc -type f -printf '/%p\n' | sort)" "$(<root/DEBIAN/conffiles)"
  for file in lib/systemd/system/troupe-{controller,node,jobs}.service bin/troupe{,d} \
    share/man/{man1/troupe.1.gz,man8/trouped.8.gz} share/bash-completion/completions/troupe{,d}; do
    [[ -s root/usr/$file ]] || fail "no /usr/$file"
  done
  for name in "$built"/compat/*; do
    same "" "$(find root -name "${name##*/}*" ! -path 'root/usr/libexec/troupe/*' ! -name '*.md')"
  done
  same "" "$(grep -L '^KillMode=process$' root/usr/lib/systemd/system/*)"
}
