"""Writes the captive server's results file and its detailed transcript."""

import os
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

from emlin.errors import BadInput
from emlin.rulegame.board import Piece
from emlin.rulegame.captive_arguments import GameSetup
from emlin.rulegame.csv_files import parse_whole
from emlin.rulegame.episode import Episode
from emlin.rulegame.transcripts import DETAILED_HEADER, Attempt, csv_lines, detailed_rows, episode_id

_HEADERS = {
    "long": "#nickname,rule_name,trial_id,board_id,number_of_pieces,number_of_moves,move_acc,if_clear",
    "compact": "#.nickname,rule_name,trial_id\n#number_of_moves,number_of_errors,if_clear",
}


class _File:
    """Writes with no buffer, so that a killed run keeps every episode that it finished."""

    def __init__(self, name: str, mode: str, header: str, files: ExitStack) -> None:
        self._name = name
        try:
            self._file = files.enter_context(Path(name).open(mode, buffering=0))  # noqa: SIM115
        except OSError as error:
            raise BadInput(f"cannot write {name}: {error.strerror}") from None
        if not os.fstat(self._file.fileno()).st_size:
            self.write(header + "\n")

    def write(self, text: str) -> None:
        try:
            rest = text.encode(errors="surrogateescape")
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise BadInput(f"cannot write {self._name}: {error.strerror}") from None


class Results:
    def __init__(self, game: GameSetup, options: dict[str, str], files: ExitStack) -> None:
        """Open the files that the options name. Raises BadInput."""
        if not (name := options.get("log") or options.get("logappend")):
            raise BadInput("detailedTranscript and the log. options need log=FILE or logappend=FILE as well")
        if not ("log.nickname" in options and "log.run" in options):
            raise BadInput("a results file needs log.nickname=NAME and log.run=NUMBER as well")
        self._format = options.get("log.format", "Long").lower()
        if self._format not in _HEADERS:
            raise BadInput(f"log.format must be Long or Compact, not {options['log.format'][:40]!r}")
        self._game, self._nickname = game, options["log.nickname"]
        self._run = parse_whole(options["log.run"], "log.run", 0)
        transcript = options.get("detailedTranscript")
        self._transcript = _File(transcript, "ab", DETAILED_HEADER, files) if transcript else None
        self._log = _File(name, "wb" if "log" in options else "ab", _HEADERS[self._format], files)
        self._number = -1
        self._episode: Episode | None = None

    def begin(self, episode: Episode) -> None:
        self.end()
        self._number += 1
        self._episode, self._started = episode, datetime.now(UTC)
        self._attempt_count, self._attempts = 0, list[Attempt]()
        if episode.finish:
            self.end()

    def record(self, episode: Episode, piece: Piece, bucket: int, code: int) -> None:
        """Count an attempt, given the episode after it."""
        self._episode = episode
        self._attempt_count += 1
        if self._transcript:
            self._attempts.append(Attempt(datetime.now(UTC), piece, bucket, code, len(episode.pieces)))
        if episode.finish:
            self.end()

    def end(self) -> None:
        """Write the current episode, unless it has been written."""
        if not (episode := self._episode):
            return
        self._episode = None
        game, attempts = self._game, self._attempt_count
        accepted, is_clear = len(episode.state.drops), int(not episode.pieces)
        rows: list[list[object]]
        if self._format == "long":
            outcome = [len(episode.board), attempts, accepted / (attempts or 1), is_clear]
            rows = [[self._nickname, game.rule_name, self._run, self._number, *outcome]]
        else:
            rows = [] if self._number else [[f".{self._nickname}", game.rule_name, self._run]]
            rows.append([attempts, attempts - accepted, is_clear])
        self._log.write(csv_lines(rows))
        if self._transcript:
            name = episode_id(self._started, os.urandom(6).hex())
            place = [self._nickname, game.trial_list, game.series, game.rule_name, self._number, name]
            self._transcript.write(csv_lines(detailed_rows(place, self._started, self._attempts)))
