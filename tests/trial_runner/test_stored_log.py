"""A log in which scripted players have played both example plans. Every later release must import and verify it."""

import io
from collections import Counter

import pytest

from emlin.contracts import rulegame as contract
from emlin.contracts.base import Scope
from emlin.errors import Disagreement
from emlin.eventlog.archive import ArchiveReader
from emlin.eventlog.transfer import import_log
from emlin.eventlog.verify import verify_log
from emlin_trial_runner.forwarding import ForwardedRequest
from emlin_trial_runner.runner import TrialRunner
from tests.archives import forged, stored_log, with_data
from tests.referees import logged
from tests.trial_runner.test_service import verified

LOG = stored_log("rulegame-1")


def reader(content=LOG):
    return ArchiveReader(io.BytesIO(content), "log")


def test_it_verifies():
    assert verify_log(reader()).others == {"Rule Game players": 9, "Rule Game episodes": 38, "Rule Game attempts": 371}


async def test_it_imports_and_gives_the_same_rewards(context, emlin, tmp_path):
    await import_log(context.log, reader())

    await emlin("export", "streaks", "--output", tmp_path)

    assert [row.split(",")[6] for row in (tmp_path / "players.csv").read_text().split()[1:]] == ["64", "52", "84"]


@pytest.mark.parametrize(
    ("kind", "change", "complaint"),
    [
        ("RuleGameRegistered", lambda data: data.update(trial_list="shapes"), "has trial_list"),
        ("RuleGameRegistered", lambda data: data.update(at="2020-01-01T00:00:00Z"), "was decided at"),
        ("RuleGameLimitsSet", lambda data: data.update(places=1), "should have been refused"),
        ("RuleGamePlanOpened", lambda data: data.update(seed="another"), "has pieces"),
        ("RuleGameDealt", lambda data: data["pieces"].pop(), "has pieces"),
        ("RuleGameAttempted", lambda data: data.update(code=4 - data["code"]), "has code"),
        ("RuleGameAttempted", lambda data: data.update(piece=99), "code -10"),
        ("RuleGameAttempted", lambda data: data.update(piece=-1), "cannot have happened"),
        ("RuleGameFinished", lambda data: data.update(total=999), "has total"),
        ("RuleGameCompleted", lambda data: data.update(player="nobody"), "has not registered"),
        ("RuleGameAttempted", None, "has step"),
        ("RuleGameFinished", None, "has not just finished"),
    ],
)
def test_a_forged_or_missing_event_is_found(kind, change, complaint):
    records = list(archive := reader())
    index = next(index for index, record in enumerate(records) if record.type == kind)
    records[index : index + 1] = [with_data(records[index], change)] if change else []

    with pytest.raises(Disagreement, match=complaint):
        verify_log(reader(forged(records, public=False, blobs=archive.blobs)))


async def test_a_player_who_was_left_in_mid_episode_plays_on(context):
    records = list(archive := reader())
    end = [index for index, record in enumerate(records) if record.type == "RuleGameAttempted"][1]
    await import_log(context.log, reader(forged(records[: end + 1], public=False, blobs=archive.blobs)))
    plan, last = Scope.parse(records[end].scope).arena, records[end].event()
    registrations = await logged(context.log, contract.plan_scope(plan), contract.RuleGameRegistered)
    (proof,) = (each.proof for each in registrations if each.player == last.player)
    runner, before = TrialRunner(context.log), await verified(context.log)

    view = await runner.answer(ForwardedRequest(last.player, proof, contract.Look(plan=plan)))
    move = contract.Move(plan=plan, episode=view.episode, attempts=view.attempts, piece=view.pieces[0].id, bucket=0)
    first, repeat = [await runner.answer(ForwardedRequest(last.player, proof, move)) for _ in range(2)]
    await runner.answer(ForwardedRequest("newcomer", "proof", contract.Join(plan=plan)))

    assert (view.attempts, first.attempts, repeat.attempts, repeat.code) == (2, 3, 3, -7)
    assert Counter(await verified(context.log)) - Counter(before) == {"Rule Game players": 1, "Rule Game attempts": 1}
