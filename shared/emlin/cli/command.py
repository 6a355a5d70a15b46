"""The one shape of every command: its help, its subcommands, and how its arguments are read."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from typing import Any

Run = Callable[[Namespace], int]


class Command(ArgumentParser):
    """A command's parser, which has either a function to run or subcommands."""

    def __init__(self, name: str, description: str | None, examples: str, run: Run | None = None) -> None:
        """Make a command. `examples` has one on each line."""
        self.examples = examples.splitlines()
        self.subcommands: dict[str, Command] = {}
        self._name, self._function = name, run
        self._listing: Any = None
        super().__init__(
            prog=f"emlin {name}".strip(),
            description=description,
            epilog="\n  ".join(["examples:" if self.examples[1:] else "example:", *self.examples]),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,  # Or a new option could break a script.
        )

    def add(self, name: str, run: Run, examples: str) -> "Command":
        """Add a subcommand. The function's docstring is its help, and the first line its summary."""
        return self.include(name, Command(f"{self._name} {name}", run.__doc__, examples, run))

    def include(self, name: str, subcommand: "Command") -> "Command":
        self._listing = self._listing or self.add_subparsers(
            required=True,
            metavar="COMMAND",
            parser_class=lambda made, **_: made,  # type: ignore[call-overload]
        )
        self._listing.add_parser(name, made=subcommand, help=(subcommand.description or "").partition("\n")[0])
        self.subcommands[name] = subcommand
        return subcommand

    def run(self, arguments: list[str]) -> int:
        if arguments and arguments[0] in self.subcommands:
            return self.subcommands[arguments[0]].run(arguments[1:])
        if not self._function:
            self.parse_args(arguments or ["--help"])
            self.error("the command must come first")
        return self._function(self.parse(arguments))

    def parse(self, arguments: list[str]) -> Namespace:
        """Parse, letting options stand between operands, unless argparse would then lose a "--" or garble its help."""
        is_plain = {"--", "-h", "--help"}.intersection(arguments)
        return self.parse_args(arguments) if is_plain else self.parse_intermixed_args(arguments)

    def format_help(self) -> str:
        """Wrap the help's paragraphs to the terminal. Those with indented lines, and the examples, stay as they are."""
        import inspect
        import shutil
        import textwrap

        width = min(120, shutil.get_terminal_size().columns - 2)
        self.description = "\n\n".join(
            text if "\n " in text else textwrap.fill(text, width, break_on_hyphens=False)
            for text in inspect.cleandoc(self.description or "").split("\n\n")
        )
        return super().format_help()


def positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < len(text.lstrip("0")) < 19):
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)
