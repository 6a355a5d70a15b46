"""The TLS options of a Postgres address, where asyncpg does less with them than libpq."""

import os
import ssl
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

_FILE_OPTIONS = ("sslrootcert", "sslcrl", "sslcert", "sslkey")


def system_context(url: str) -> ssl.SSLContext | None:
    """Make the context for `sslrootcert=system`, which asyncpg would take for a file. None for any other address.

    It checks the server's name whatever sslmode says, since a public authority gives a certificate to anyone.
    """
    options = _options(url)
    if options.get("sslrootcert") != "system" or options.get("sslmode") == "disable":
        return None
    context = ssl.create_default_context()
    if revoked := options.get("sslcrl"):
        context.load_verify_locations(revoked)
        context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    if certificate := options.get("sslcert"):
        context.load_cert_chain(certificate, options.get("sslkey"), lambda: options.get("sslpassword", ""))
    return context


def unreadable_file(url: str) -> str | None:
    """Say which of the address's files cannot be read, if any. The ssl module's own errors name no file."""
    options = _options(url)
    for name in _FILE_OPTIONS:
        if (path := options.get(name)) and path != "system":
            try:
                if b"-----BEGIN" not in Path(path).read_bytes():
                    return f"{name}, {path}, is not a PEM file"
            except OSError as error:
                return f"cannot read {name}, {path}: {error.strerror}"
    return None


def _options(url: str) -> dict[str, str]:
    """Collect the address's own options, and for the files that it does not name, the PGSSL variables."""
    from_environment = {name: path for name in _FILE_OPTIONS if (path := os.environ.get(f"PG{name.upper()}"))}
    return from_environment | dict(parse_qsl(urlsplit(url).query))
