# NATS, with what keeps its accounts and its certificate fresh. If one ends, so does the container, which is restarted.
# A second container in NATS's process namespace would not do: Docker may leave it stopped after a crash or a reboot.
# Usage: nats.sh SERVER.conf
set -eu
emlin player accounts --output /run/nats/accounts.conf
nats-server --config "$1" &
server=$!
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
trap 'exit 0' INT TERM
emlin player accounts --output /run/nats/accounts.conf --reload /run/nats/pid &
while sleep 3600; do kill -HUP "$server"; done &
wait -n
exit 1
