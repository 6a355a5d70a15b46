#!/bin/sh
# Installs Debian packages, or else says how to. Usage: packages.sh WHY PACKAGE...
set -eu
why=$1
shift

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
if ! command -v apt-get >/dev/null || ! $as_root true 2>/dev/null; then
    echo "$why As root, run: apt-get install $*" >&2
    exit 1
fi
$as_root apt-get update -q
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
