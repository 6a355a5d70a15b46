#!/bin/sh
# Installs Debian packages, or else says how to. Usage: packages.sh WHY PACKAGE...
set -eu
why=$1
shift

if ! command -v apt-get >/dev/null; then
    # Java's packages have no counterparts of fixed names in Fedora, so they get the general advice.
    if command -v dnf >/dev/null && ! echo "$*" | grep -qE 'jdk|java'; then
        in_fedora='s/build-essential/gcc gcc-c++/; s/python3-dev/python3-devel/; s/python3-venv/python3/'
        echo "$why As root, run: dnf install $(echo "$*" | sed "$in_fedora")" >&2
    else
        echo "$why Install what your system has in place of these Debian packages: $*" >&2
    fi
    exit 1
fi

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
if ! $as_root true 2>/dev/null; then
    echo "$why As root, run: apt-get install $*" >&2
    exit 1
fi
$as_root apt-get update -q
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
