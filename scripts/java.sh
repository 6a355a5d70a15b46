#!/bin/sh
# Installs a JDK and log4j 1.2 for Java entries and their tests, unless they are there already, or else says how to.
set -eu

missing=
command -v javac >/dev/null || missing=default-jdk-headless
[ -e /usr/share/java/log4j-1.2.jar ] || missing="$missing liblog4j1.2-java"
[ -n "$missing" ] || exit 0

# shellcheck disable=SC2086
exec sh "$(dirname "$0")/packages.sh" "Java entries need a JDK and log4j 1.2." $missing
