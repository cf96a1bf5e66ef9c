# shellcheck shell=bash
# A PostgreSQL server of a test's own, on a Unix socket in a scratch folder.

postgres_tools=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
has_postgres() { [[ -x $postgres_tools/initdb ]]; }

# on_postgres TOOL ARGUMENT...: the server refuses to run as root.
on_postgres() {
  local as_owner=()
  ((EUID != 0)) || as_owner=(setpriv --reuid postgres --regid postgres --clear-groups)
  (cd / && "${as_owner[@]}" "$postgres_tools/$1" -D "$postgres_folder/data" "${@:2}" >/dev/null)
}

# Sets postgres_url. Roles other than postgres need their passwords.
create_postgres() {
  postgres_folder=$(mktemp -d /tmp/troupe-postgres-XXXXXX)
  # shellcheck disable=SC2034
  postgres_url="postgresql://postgres@/postgres?host=$postgres_folder&port=5432"
  ((EUID != 0)) || chown postgres "$postgres_folder"
  on_postgres initdb -U postgres -A trust --no-sync --no-locale || return
  printf 'local all %s\n' 'postgres trust' 'all scram-sha-256' >"$postgres_folder/data/pg_hba.conf"
  # A commit that asks to reach the replica, which there is not, is made but never answered.
  printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$postgres_folder'" \
    "port = 5432" "fsync = off" "synchronous_commit = local" "synchronous_standby_names = nobody" \
    >>"$postgres_folder/data/postgresql.conf"
  start_postgres
}

start_postgres() { on_postgres pg_ctl -w -l "$postgres_folder/log" start; }
# As in a crash.
stop_postgres() { on_postgres pg_ctl -m immediate stop; }

remove_postgres() {
  stop_postgres 2>/dev/null
  rm -rf "$postgres_folder"
}

sql() { "$postgres_tools/psql" -XqAt "$postgres_url" -c "$1"; }
