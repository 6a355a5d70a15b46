import sys

import pytest
import structlog
from hypothesis import settings

from emlin.platform import health

pytest_plugins = ["tests.servers", "tests.arenas"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# Services that run in a test's own process must not write into the output of the commands that it runs.
structlog.configure(logger_factory=lambda *_: structlog.PrintLogger(sys.stderr))


@pytest.fixture(autouse=True)
def _healthy_process():
    """Health is kept for the whole process, in which earlier tests have run services."""
    for part in health.problems():
        health.clear(part)


@pytest.fixture(autouse=True)
def _same_logging():
    """A command that runs in a test's process points logging at that test's captured output, which is then closed."""
    configuration = structlog.get_config()
    yield
    structlog.configure(**configuration)


def pytest_configure(config):
    config.addinivalue_line("markers", "browser: needs Chromium")
    config.addinivalue_line("markers", "java: needs a JDK and log4j")


def pytest_itemcollected(item):
    if "page" in getattr(item, "fixturenames", ()):
        item.add_marker("browser")
