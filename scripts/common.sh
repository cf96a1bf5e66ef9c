# shellcheck shell=bash
# What the scripts share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=${TROUPE_BUILD_DIR:-$root/build}
# Where scripts/install-clients puts its Python.
# shellcheck disable=SC2034
clients=${XDG_CACHE_HOME:-$HOME/.cache}/troupe/clients

# Lets checkouts in different folders share compiled objects.
export CCACHE_BASEDIR=$root

die() {
  echo "$0: $*" >&2
  exit 1
}

# install_missing PACKAGE...: needs root only if one is missing.
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian; assuming that you have the likes of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing; as root: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source need not matter; if it does, the next step says so.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Tests start servers of their own, so the package is kept from starting one.
install_postgres() {
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null && return
  local as_root=() folder=/etc/postgresql-common/createcluster.d
  ((EUID == 0)) || as_root=(sudo)
  install_missing postgresql-common
  "${as_root[@]}" mkdir -p "$folder"
  echo 'create_main_cluster = false' | "${as_root[@]}" tee "$folder/troupe.conf" >/dev/null
  install_missing postgresql
  "${as_root[@]}" rm "$folder/troupe.conf"
}

# One job for each core, if memory allows: a file that includes CAF takes up to 1.5 GiB to compile.
parallel_jobs() {
  local bytes limit jobs cores
  bytes=$(($(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo) * 1024))
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit < bytes)); then bytes=$limit; fi
  jobs=$((bytes / (1536 << 20)))
  cores=$(nproc)
  echo $((jobs < 1 ? 1 : jobs < cores ? jobs : cores))
}

configure() {
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING "$@"
}

# compile TARGET
compile() {
  cmake --build "$build" --parallel "$(parallel_jobs)" --target "$1"
}

# run_tests [CTEST ARGUMENT...]
run_tests() {
  local status=0 skipped
  ctest --test-dir "$build" --parallel "$(parallel_jobs)" --output-on-failure --no-tests=error "$@" ||
    status=$?
  # CTest keeps quiet about programs that pass, whatever they left out.
  if skipped=$(grep -a '^Skipped ' "$build/Testing/Temporary/LastTest.log"); then
    printf '\nThis machine lacks what some tests need:\n%s\n' "$skipped"
  fi
  return "$status"
}
