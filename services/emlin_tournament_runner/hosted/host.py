"""The bot host, where hosted bots run. It holds no credential, and forks a supervisor for each connection.

A runner starts one beside itself, and hands it connections over a socket that is its standard input.
"""

import json
import os
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator

from emlin_tournament_runner.hosted.bot_supervisor import supervise_bot
from emlin_tournament_runner.hosted.sandbox import Sandbox

# So that the bots of a runner whose machine has vanished are stopped, and the other way round.
_KEEPALIVE = {"TCP_KEEPIDLE": 5, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 5, "TCP_USER_TIMEOUT": 15_000, "TCP_NODELAY": 1}


def set_keepalive(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name in _KEEPALIVE.keys() & vars(socket).keys():
        connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _KEEPALIVE[name])


def _connections(listener: socket.socket) -> Iterator[socket.socket]:
    """Yield each connection that a runner makes over TCP, or hands over through a Unix socket."""
    while listener.family != socket.AF_UNIX:
        set_keepalive(connection := listener.accept()[0])
        yield connection
    while descriptors := socket.recv_fds(listener, 1, 1)[1]:
        yield socket.socket(fileno=descriptors[0])


def serve(listener: socket.socket, sandbox: Sandbox) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Supervisors are then reaped for us.
    # These remember what they look up, which each supervisor would otherwise do again.
    sandbox.find("sh")
    tempfile.gettempdir()
    for connection in _connections(listener):
        with connection:
            if os.fork() == 0:
                try:
                    listener.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    supervise_bot(connection, sandbox)
                finally:
                    os._exit(0)


if __name__ == "__main__":
    is_on, paths, landlock_version = json.loads(sys.argv[1])
    from_runner = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    serve(from_runner, Sandbox(is_on, tuple(paths), landlock_version))
