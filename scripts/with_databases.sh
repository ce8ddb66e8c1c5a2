#!/usr/bin/env bash
# Run a command with throwaway PostgreSQL and MariaDB servers on loopback, named in RULEFOLD_TEST_DATABASES.
set -euo pipefail
data=$(mktemp -d)
chmod 755 "$data"
postgres=$(ls -d /usr/lib/postgresql/*/bin | tail -n 1)
free_port() { python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }
# PostgreSQL refuses to run as root.
unprivileged() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi; }

stop() {
  unprivileged "$postgres/pg_ctl" stop -s -D "$data/postgres" -m immediate || true
  if [ -n "${mariadb:-}" ]; then kill "$mariadb" && wait "$mariadb" || true; fi
  rm -rf "$data"
}
trap stop EXIT

postgres_port=$(free_port)
mkdir "$data/postgres"
if [ "$(id -u)" = 0 ]; then chown postgres "$data/postgres"; fi
unprivileged "$postgres/initdb" -D "$data/postgres" -U test -A trust -E UTF8 --no-locale >/dev/null
unprivileged "$postgres/pg_ctl" start -s -w -D "$data/postgres" -l "$data/postgres/log" \
  -o "-h 127.0.0.1 -p $postgres_port -k $data/postgres -N 300"

mariadb_port=$(free_port)
options=(--no-defaults --datadir="$data/mariadb" --user="$(id -un)")
mariadb-install-db "${options[@]}" --auth-root-authentication-method=normal >/dev/null
/usr/sbin/mariadbd "${options[@]}" --bind-address=127.0.0.1 --port="$mariadb_port" --socket="$data/mariadb.sock" \
  --max-connections=300 --log-error="$data/mariadb.log" >/dev/null 2>&1 &
mariadb=$!
for _ in $(seq 100); do
  mariadb-admin --no-defaults --socket="$data/mariadb.sock" -u root ping >/dev/null 2>&1 && break
  sleep 0.3
done

export RULEFOLD_TEST_DATABASES="postgresql+psycopg://test@127.0.0.1:$postgres_port/postgres \
mariadb+pymysql://root@127.0.0.1:$mariadb_port/mysql"
"$@"
