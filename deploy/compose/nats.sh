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

# After a failed write, as on a full disk, a stream takes nothing more until NATS is restarted. Docker would only call
# the container unhealthy. The server has five minutes to read its store, and then may fail two checks in a row.
is_healthy() {
    python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:8222/healthz', timeout=5)" 2>/dev/null
}
{
    for _ in {1..300}; do is_healthy && break || sleep 1; done
    failures=0
    while ((failures < 3)); do
        sleep 5
        is_healthy && failures=0 || failures=$((failures + 1))
    done
    echo "NATS is not healthy, and will be restarted" >&2
    kill -KILL "$server"
} &

wait -n
exit 1
