"""Server addresses, which may hold a password."""

from urllib.parse import urlsplit


def without_password(url: str) -> str:
    """Fit for a message or a log, however badly the address is written."""
    scheme, separator, rest = url.partition("://")
    return scheme + separator + rest.rpartition("@")[2].partition("?")[0] if separator else "an address with no ://"


def host_and_port(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def with_user(url: str, user: str, password: str) -> str:
    return f"{urlsplit(url).scheme}://{user}:{password}@{host_and_port(url)}"
