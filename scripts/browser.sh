#!/bin/sh
# Installs Chromium for the web site's tests, unless a browser is there already, or else says how to.
set -eu

for name in ${EMLIN_TEST_BROWSER:+"$EMLIN_TEST_BROWSER"} chromium chromium-browser google-chrome; do
    if command -v "$name" >/dev/null; then
        exit 0
    fi
done

exec sh "$(dirname "$0")/packages.sh" "The tests need Chromium, on PATH or named in EMLIN_TEST_BROWSER." chromium
