"""What is wrong with this process just now, part by part. It is ready when nothing is."""

_troubles: dict[str, str] = {}


def report(part: str, cause: str) -> None:
    """The cause is shown to operators, so it must hold no secret."""
    _troubles[part] = cause


def clear(part: str) -> None:
    _troubles.pop(part, None)


def troubles() -> dict[str, str]:
    return dict(_troubles)
