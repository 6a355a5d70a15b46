"""Serves captive games over TCP, with a thread for each client."""

import shlex
import socketserver
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, cast

from emlin.errors import BadInput
from emlin.rulegame import codes
from emlin.rulegame.captive_arguments import LOG_OPTIONS, load_game, parse_seed, split_options
from emlin.rulegame.data_root import DataRoot
from emlin_trial_runner.captive.session import LINE_BYTES_MAX, Session, parse_mode

CLIENTS_MAX = 200
GREETING_SECONDS = 30


def _session(line: bytes, root: Path) -> Session:
    try:
        command, *arguments = shlex.split(line.decode()) or [""]
    except ValueError as error:
        raise BadInput(f"cannot read the first line: {error}") from None
    if command.upper() != "GAME":
        raise BadInput("the first line must be GAME, followed by the arguments of `emlin rulegame captive`")
    plain, options = split_options(arguments)
    if refused := options.keys() & {"inputDir", *LOG_OPTIONS}:
        raise BadInput(f"{min(refused)} cannot be set over a socket")
    game = load_game(plain, options, DataRoot(root, is_confined=True))
    return Session(game, parse_seed(options), parse_mode(options.get("output", "STANDARD")))


def listen(host: str, port: int, root: Path) -> int:
    slots = threading.Semaphore(CLIENTS_MAX)

    class Client(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True
        timeout = GREETING_SECONDS

        def handle(self) -> None:
            with suppress(OSError), ExitStack() as held:
                try:
                    if not slots.acquire(blocking=False):
                        raise BadInput(f"the server is at its limit of {CLIENTS_MAX} clients")
                    held.callback(slots.release)
                    session = _session(self.rfile.readline(LINE_BYTES_MAX), root)
                except BadInput as fault:
                    comments = "".join(f"# {line}\n" for line in str(fault).splitlines())
                    self.wfile.write(f"{codes.NOT_LOADED} 0 0\n{comments}".encode())
                else:
                    self.connection.settimeout(None)  # A learner may think for hours.
                    session.serve(cast(BinaryIO, self.rfile), cast(BinaryIO, self.wfile))

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = daemon_threads = True
        request_queue_size = CLIENTS_MAX

    if not root.is_dir():
        raise BadInput(f"{root} is not a folder; name the one that holds rules/")
    try:
        server = Server((host, port), Client)
    except (OSError, OverflowError) as error:
        raise BadInput(f"cannot listen on {host}:{port}: {error}") from None
    with server:
        print(f"Listening on {host}:{server.server_address[1]}", file=sys.stderr, flush=True)
        server.serve_forever()
    return 0
