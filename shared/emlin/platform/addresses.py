"""Server addresses, which may hold a password and name several servers."""

import re
from urllib.parse import quote, unquote, urlsplit

from emlin.errors import Unreachable

_NEXT_ADDRESS = re.compile(r",\s*(?=(?:nats|tls)://)", re.IGNORECASE)


def without_password(url: str) -> str:
    """Make an address fit for a message or a log, however badly it is written."""
    if (addresses := _NEXT_ADDRESS.split(url))[1:]:
        return ",".join(map(without_password, addresses))
    scheme, separator, rest = url.partition("://")
    return scheme + separator + rest.rpartition("@")[2].partition("?")[0] if separator else "an address with no ://"


def host_and_port(url: str) -> str:
    """Return the address's HOST:PORT, or several with commas between."""
    return ",".join(urlsplit(address).netloc.rpartition("@")[2] for address in _NEXT_ADDRESS.split(url))


def with_user(url: str, user: str, password: str) -> str:
    return f"{urlsplit(url).scheme}://{quote(user, safe='')}:{quote(password, safe='')}@{host_and_port(url)}"


def login_in(url: str) -> tuple[str | None, str | None]:
    """Decode the user and the password. Raises Unreachable if part of a password might be taken for a host."""
    try:
        addresses = [urlsplit(address) for address in _NEXT_ADDRESS.split(url)]
    except ValueError:
        addresses = []
    if not addresses or any("@" in each.path + each.query + each.fragment for each in addresses):
        raise Unreachable(
            "a server's address is not SCHEME://USER:PASSWORD@HOST:PORT; in a user or a password,"
            " write / ? # [ ] @ % as %2F %3F %23 %5B %5D %40 %25"
        )
    user, password = addresses[0].username, addresses[0].password
    return user and unquote(user), password and unquote(password)
