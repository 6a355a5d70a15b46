"""Which errors count as an outage of a server, to be waited out, and which are faults of their own."""

import argparse
import asyncio
import errno
import socket
import ssl

import asyncpg
import jinja2
import nats.errors
import pytest
from structlog.testing import capture_logs

from emlin.cli.as_host import as_host
from emlin.errors import Unreachable
from emlin.eventlog.connection import connect
from emlin.eventlog.store import POSTGRES_ERRORS
from emlin.platform.service import TRANSIENT_ERRORS
from emlin.platform.web.templating import TEMPLATES
from tests.referees import services
from tests.web.visits import visiting


@pytest.mark.parametrize("number", [errno.EACCES, errno.ENOENT, errno.EISDIR, errno.ENOSPC, errno.EIO])
def test_an_error_with_a_file_is_no_outage(number):
    assert not isinstance(OSError(number, "some file"), TRANSIENT_ERRORS)


@pytest.mark.parametrize(
    "kind", [asyncpg.DiskFullError, asyncpg.CannotConnectNowError, asyncpg.CrashShutdownError, TimeoutError]
)
def test_a_full_restarting_or_silent_postgres_is_an_outage(kind):
    assert issubclass(kind, POSTGRES_ERRORS)


@pytest.mark.parametrize(
    "error",
    [
        socket.gaierror(socket.EAI_NONAME, "Name or service not known"),
        OSError(errno.EHOSTUNREACH, "No route to host"),
        FileNotFoundError(errno.ENOENT, "the server's socket is gone"),
        ssl.SSLEOFError("cut off in the handshake"),
    ],
)
async def test_every_failure_to_connect_is_an_outage(monkeypatch, error):
    async def fail(*_, **__):
        raise error

    monkeypatch.setattr(asyncpg, "connect", fail)

    with pytest.raises(POSTGRES_ERRORS, match=error.args[-1]):
        await connect("postgresql://127.0.0.1/emlin")


@pytest.fixture
def run_failing(settings, monkeypatch, tmp_path):
    """Runs a host's command that raises the given error."""
    monkeypatch.setenv("EMLIN_POSTGRES_URL", settings.postgres_url)
    monkeypatch.setenv("EMLIN_NATS_URL", settings.nats_url)

    async def run(error):
        async def command(*_):
            raise error

        await asyncio.to_thread(as_host(command), argparse.Namespace(data=tmp_path))

    return run


async def test_a_command_that_may_not_open_a_file_names_the_file(run_failing):
    with pytest.raises(PermissionError, match=r"book\.txt"):  # `main` prints it, and exits with 2.
        await run_failing(PermissionError(errno.EACCES, "Permission denied", "book.txt"))


async def test_a_command_that_nats_does_not_answer_blames_nats(run_failing):
    with pytest.raises(Unreachable, match="lost the connection to NATS"):
        await run_failing(nats.errors.TimeoutError())


async def test_a_missing_template_gives_500_and_one_log_line(context, settings, monkeypatch, caplog):
    def missing(name):
        raise jinja2.TemplateNotFound(name)

    monkeypatch.setattr(TEMPLATES, "get_template", missing)

    async with services(settings, "web"), visiting(settings) as visitor:
        with capture_logs() as lines:
            response = await visitor.get("/sign-in")

    (line,) = [each for each in lines if each["log_level"] == "error"]
    assert (response.status_code, line["path"]) == (500, "/sign-in")
    assert "TemplateNotFound" in line["trouble"]
    assert "Exception in ASGI application" not in caplog.text
