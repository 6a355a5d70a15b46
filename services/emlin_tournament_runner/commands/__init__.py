"""Bot tournaments of Quadrature, the board game by Mark Steere."""

from emlin.cli import main
from emlin.cli.command import Command
from emlin_tournament_runner.commands import checking, organising, rules


class _Quadrature(Command):
    def run(self, arguments: list[str]) -> int:
        """Run a subcommand, or print the version if -version is anywhere, as the original program does."""
        return main(["--version"]) if {"-version", "--version"} & set(arguments) else super().run(arguments)


def command() -> Command:
    group = _Quadrature("quadrature", f"{__doc__} -version prints the version.", "emlin quadrature run quadrature.ini")
    for module in (organising, checking, rules):
        module.add_to(group)
    return group
