#!/bin/sh
# Writes new random passwords, as Compose's .env or for `kubectl create secret --from-env-file`. Usage: passwords.sh FILE
set -eu
file=${1:?usage: passwords.sh FILE}
if [ -e "$file" ]; then
    echo "$file exists, and a database may need the passwords in it; name another file" >&2
    exit 2
fi

random() { od -An -N20 -tx1 /dev/urandom | tr -d ' \n'; }

database=$(random)
umask 077
cat >"$file" <<END
SUPERUSER_PASSWORD=$(random)
DATABASE_PASSWORD=$database
DATABASE_URL=postgresql://emlin:$database@postgres:5432/emlin
SERVICES_PASSWORD=$(random)
GATEWAY_PASSWORD=$(random)
ROUTES_PASSWORD=$(random)
END
