"""Runs the researcher's commands that read or change a study in the log."""

import argparse
import json
import secrets
import sys
from functools import partial
from pathlib import Path

from emlin.cli.as_host import as_host, on_stored
from emlin.contracts import rulegame as contract
from emlin.contracts.values import blob_name
from emlin.errors import BadInput
from emlin.eventlog.clock import log_time
from emlin.eventlog.store import EventLog
from emlin.platform.files import read_bytes, read_text
from emlin.platform.settings import Settings
from emlin.platform.text import columns, counted
from emlin.rulegame.csv_files import read_rows
from emlin.rulegame.exports import PLAYERS_HEADER, export_files, registration_cells
from emlin.rulegame.findings import Findings
from emlin.rulegame.plan import pack
from emlin.rulegame.progress import ListProgress, learning_curves, list_progress
from emlin.rulegame.roster import PROGRAM_PREFIX, decide_limits, proof_of_secret
from emlin_trial_runner.commands.checking import describe
from emlin_trial_runner.forwarding import find_link_prefix
from emlin_trial_runner.plan_files import CheckedPlan, check_plan, locate_plan, read_defects
from emlin_trial_runner.plans import StoredPlan, StudyProjection, find_plan_opened, open_plan, plans

MEDIA_MAX = 2000
MEDIA_FILE_BYTES_MAX = 10_000_000
NAME_LENGTH_MAX = 200


def run_open(options: argparse.Namespace) -> int:
    checked = check_plan(*locate_plan(options.plan, options.input_dir), options.games)
    for line in describe(checked.findings, checked.stalemates):
        print(line, file=sys.stderr)
    kinds = {finding.kind for finding in checked.findings}
    if "error" in kinds:
        raise BadInput("the plan has errors, so it was not opened")
    if "stalemate" in kinds and not options.allow_stalemates:
        raise BadInput("the plan can stalemate, so it was not opened; if that is meant, give --allow-stalemates")
    name, packed, media = options.name or checked.name, pack(checked.root, checked.plan), _read_media(checked)
    if not (name.isprintable() and len(name) <= NAME_LENGTH_MAX):
        raise BadInput(f"a plan's name has at most {NAME_LENGTH_MAX} printable characters; give another with --name")

    async def store(_: argparse.Namespace, log: EventLog, settings: Settings) -> int:
        limits = contract.RuleGameLimitsSet(places=options.places, attempts=options.attempts)
        folder = str(checked.folder.resolve())
        is_new = name not in await plans(log) and await open_plan(log, name, packed, media, folder, limits)
        plan = await _find(log, name)
        opened, link = plan.study.opened, await find_link_prefix(settings) + plan.key
        if (opened.files, opened.media) != (blob_name(packed), {path: blob_name(each) for path, each in media.items()}):
            raise BadInput(f"{name} is open already, with other files, and a plan never changes; give a new --name")
        await plan.set_defects(checked.defects)
        summary = (
            f"{'Opened' if is_new else 'Already open:'} {name}, with {plan.roster.places} places. Hand out this link:"
        )
        return _print(options, {"name": name, "key": plan.key, "link": link}, summary, link)

    return as_host(store)(options)


def _read_media(checked: CheckedPlan) -> dict[str, bytes]:
    if len(checked.media) > MEDIA_MAX:
        raise BadInput(f"the plan shows {len(checked.media)} drawings and pages; the limit is {MEDIA_MAX}")
    return {path: read_bytes(file, MEDIA_FILE_BYTES_MAX) for path, file in checked.media.items()}


@on_stored
async def run_status(options: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    start = await find_link_prefix(settings)
    if not options.plan:
        known = [{"name": name, "key": key, "link": start + key} for name, key in (await plans(log)).items()]
        lines = columns("<<", [(each["name"], each["link"]) for each in known]) if known else ["No plan is open."]
        return _print(options, known, *lines)
    plan = await _find(log, options.plan)
    study = await StudyProjection(log, plan).current()
    lists, curves = list_progress(study, await log_time(log)), learning_curves(study)
    name, link, roster = study.opened.name, start + plan.key, study.roster
    facts = {"name": name, "key": plan.key, "link": link, "places": roster.places, "attempts": roster.attempts_max}
    points = {rule: [point._asdict() for point in curve] for rule, curve in curves.items()}
    means = [(rule, " ".join(f"{point.errors:.1f}" for point in curve)) for rule, curve in curves.items()]
    return _print(
        options,
        facts | {"lists": [each._asdict() for each in lists], "curves": points},
        f"{name}: {len(roster.registrations)} of {roster.places} places are taken\n{link}\n",
        *columns("<>>>>>", [("list", *ListProgress._fields[1:]), *lists]),
        *(["", *columns("<<", [("rule", "mean errors, by episode"), *means])] if means else []),
    )


@on_stored
async def run_export(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    plan, files = await _find(log, options.plan), 0
    _require_no_other_export(options.output, plan)
    async for path, text in export_files(plan.histories()):
        try:
            options.output.mkdir(0o700, parents=True, exist_ok=True)  # It holds participants' data.
            (options.output / path).parent.mkdir(exist_ok=True)
            (options.output / path).write_bytes(text.encode())
        except OSError as error:
            raise BadInput(f"cannot write {options.output / path}: {error.strerror}") from None
        files += 1
    players = len(plan.roster.registrations)
    summary = f"Wrote {files} files for {counted(players, 'player')} in {options.output}."
    return _print(options, {"folder": str(options.output), "players": players, "files": files}, summary)


def _require_no_other_export(folder: Path, plan: StoredPlan) -> None:
    """Raise BadInput if the folder holds anything that would be lost, which an earlier export of this plan is not."""
    if not (table := folder / "players.csv").is_file():
        if (folder / "episodes.csv").exists():  # An export writes it last.
            raise BadInput(
                f"{folder / 'episodes.csv'} is not part of an export, and would be replaced; name another --output"
            )
        return
    rows = [cells for _, cells in read_rows(read_text(table, 10**9), str(table))]
    # Another installation, or this one before a restore, may have had a plan of the same name with other players.
    ours = {tuple(registration_cells(each, plan.study.opened.name)) for each in plan.roster.registrations}
    if rows[:1] != [PLAYERS_HEADER.split(",")] or any(tuple(row[:4]) not in ours for row in rows[1:]):
        raise BadInput(f"{table} is not an export of this plan, and would be replaced; name another --output")


@on_stored
async def run_limit(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    plan = await _find(log, options.plan)
    await plan.roster_handler.handle(partial(decide_limits, places=options.places, attempts=options.attempts))
    places, attempts, taken = plan.roster.places, plan.roster.attempts_max, len(plan.roster.registrations)
    summary = f"There are {places} places, and {taken} have joined. Each person has {attempts} attempts."
    return _print(options, {"places": places, "attempts": attempts, "registered": taken}, summary)


@on_stored
async def run_defects(options: argparse.Namespace, log: EventLog, _: Settings) -> int:
    plan = await _find(log, options.plan)
    if not (folder := options.folder or Path(plan.study.opened.folder)).is_dir():
        raise BadInput(f"there is no folder {folder}; name the one that holds defect.csv with --folder")
    read = read_defects(folder, plan.study.plan.lists, findings := Findings())
    findings.require_none()
    for warning in findings:
        print(warning, file=sys.stderr)
    await plan.set_defects(read)
    return _print(options, read, *(columns("<>", list(read.items())) if read else ["No list has a defect."]))


@on_stored
async def run_readmit(options: argparse.Namespace, log: EventLog, settings: Settings) -> int:
    plan, player, secret = await _find(log, options.plan), options.participant, secrets.token_hex(16)
    if not (member := plan.roster.member(player)):
        raise BadInput(f"nobody has joined {plan.study.opened.name} as {player!r}; ids keep their letter case")
    if member.proof.startswith(PROGRAM_PREFIX):
        raise BadInput(f"{player} is a program, which comes back with its credential; see `emlin player rotate`")
    readmitted = contract.RuleGameReadmitted(player=player, proof=proof_of_secret(secret))
    await plan.roster_handler.handle(lambda _: [readmitted])
    link = f"{await find_link_prefix(settings)}{plan.key}?player={player}#{secret}"
    return _print(options, {"participant": player, "link": link}, link)


async def _find(log: EventLog, given: str) -> StoredPlan:
    known = await plans(log)
    keys = [known[given]] if given in known else [key for key in known.values() if key == given.rpartition("/")[2]]
    if not keys:
        folder = str(Path(given).resolve())
        keys = [
            key for key in known.values() if (found := await find_plan_opened(log, key)) and found[1].folder == folder
        ]
    if len(keys) != 1 or not (plan := await StoredPlan.load(log, keys[0])):
        raise BadInput(f"{given!r} does not name one open plan; these are open: {', '.join(known) or 'none'}")
    return plan


def _print(options: argparse.Namespace, facts: object, *lines: str) -> int:
    print(json.dumps(facts) if options.json else "\n".join(lines))
    return 0
