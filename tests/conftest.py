import sys

import structlog
from hypothesis import settings

pytest_plugins = ["tests.servers"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

# Services that run in a test's own process must not write into the output of the commands that it runs.
structlog.configure(logger_factory=lambda *_: structlog.PrintLogger(sys.stderr))


def pytest_configure(config):
    config.addinivalue_line("markers", "browser: needs Chromium")


def pytest_itemcollected(item):
    if "page" in getattr(item, "fixturenames", ()):
        item.add_marker("browser")
