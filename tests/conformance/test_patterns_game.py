import json
import re
from datetime import datetime

import pytest

from emlin.cli import main
from emlin.contracts.patterns.game import RatingRecorded
from emlin.contracts.patterns.puzzles import Claim
from emlin.contracts.patterns.rules import Rules
from emlin.patterns.tally import tally_of
from tests.games import HOUR, MINUTE, Match, batch
from tests.referees import ScriptedForum, logged, services

GAMES = [460, 901, 902]


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def assert_is_the_tally(tally, thread):
    expected = json.loads(thread.with_suffix(".tally.json").read_text())
    entries = [{field: entry[field] for field in expected["entries"][0]} for entry in tally["entries"]]
    assert {"number": tally["number"], "scores": tally["scores"], "entries": entries} == expected


def test_every_example_post_parses_as_labelled(reference_data, capsys):
    posts = reference_data / "patterns/posts.jsonl"

    assert main(["game", "parse", str(posts)]) == 0
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == [post["expect"] for post in lines_of(posts)]


@pytest.mark.parametrize("number", GAMES)
def test_the_command_gives_the_tally(reference_data, capsys, number):
    thread = reference_data / f"patterns/threads/game-{number:04}.jsonl"

    assert main(["game", "tally", str(thread), "--number", str(number), "--json"]) == 0
    assert_is_the_tally(json.loads(capsys.readouterr().out), thread)


@pytest.mark.parametrize("number", GAMES)
async def test_the_running_services_give_the_tally(reference_data, context, settings, number):
    thread = reference_data / f"patterns/threads/game-{number:04}.jsonl"
    forum = ScriptedForum(context.log, "series")
    async with services(settings):
        game = await forum.play(lines_of(thread), number)

    tally = tally_of(game)
    assert_is_the_tally(tally.model_dump(), thread)
    rated = {each.grid for each in await logged(context.log, forum.scope, RatingRecorded) if each.rater_version}
    assert rated >= {entry.grid for entry in tally.entries[1:] if entry.outcome in ("standing", "trumped", "misrated")}


def test_the_referee_writes_the_posts_of_the_worked_example(reference_data):
    text = (reference_data.parent / "spec/patterns-game.md").read_text()
    examples = [
        re.sub(r"(?m)^    ", "", post).strip() for post in re.findall(r"\n\n(    :::.*\n(?:(?:    .*)?\n)*)", text)
    ]
    listing = re.findall(r"(?m)^    (\S{81}) # +\d+ +([\d./]+) [-txe+] (\w+)$", text)
    deal, *entries, extra = [(player, Claim(grid=grid, rating=rating)) for grid, rating, player in listing]
    tie = ("chen", Claim(grid=entries[0][1].grid, rating="4.5/4.5/3.4"))
    times = re.findall(r"(?m)^\| (\d\d:\d\d) \|", text)[1:]
    match = Match(901, *deal, list_p=Rules.standard().list_p - {111}, list_k="11.1:1")

    for time, (player, claim) in zip(times, [entries[0], tie, *entries[1:]], strict=True):
        post = match.post(player, claim, datetime.fromisoformat(f"2031-03-04T{time}Z") - match.now)
        if time == "15:00":
            match.edit(post)
    match.post(extra[0], batch(extra[1]), after=25 * HOUR)
    match.post("ada", "::: patterns :::", after=MINUTE)
    match.wait()

    said = [
        match.said(kind)[0]
        for kind in ("open", "adjustment", "notice", "status", "idle", "closed", "final", "patterns")
    ]
    assert [post[: len(example)] for post, example in zip(said, examples[1:], strict=True)] == examples[1:]
