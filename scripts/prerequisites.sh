#!/bin/sh
# Installs what building and testing emlin needs of the system, or else says how to. Usage: prerequisites.sh PYTHON
set -eu
python=$1
missing=

command -v cc >/dev/null || missing="$missing build-essential"
"$python" -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv"
"$python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    missing="$missing python3-dev"

if [ -n "$missing" ]; then
    # shellcheck disable=SC2086
    sh "$(dirname "$0")/packages.sh" "emlin needs Python with its headers, and a C compiler." $missing
fi

"$python" -c 'import sys; sys.version_info >= (3, 11) or sys.exit("emlin needs Python 3.11: make PYTHON=python3.11")'
