"""`emlin up` and a tournament's command take turns with one data folder."""

import json
import subprocess

from emlin.contracts.quadrature import events
from emlin_tournament_runner.organising import give_order
from tests.platform.test_up import EMLIN, data, up, wait_until  # noqa: F401
from tests.referees import logged, services
from tests.tournament_runner.helpers import enter, write_bot, write_ini


def test_up_starts_stops_and_starts_again_during_a_run_that_loses_nothing(data, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    held = write_bot(
        tmp_path, "Held", f"open('playing', 'w')\nwhile not os.path.exists('{tmp_path}/go'): time.sleep(0.02)"
    )
    ini = write_ini(tmp_path, [held, "SearchPlayer"], Timeout=600, GamesPerMatch=1, Seed=1)
    seen = set()

    def wait_for_a_new_game():
        seen.update(tmp_path.glob("emlin-bot-*/playing"))
        wait_until(lambda: set(tmp_path.glob("emlin-bot-*/playing")) - seen)

    with subprocess.Popen([*EMLIN, "quadrature", "run", ini, "--json"], stdout=subprocess.PIPE) as run:
        try:
            wait_for_a_new_game()
            with up():
                wait_for_a_new_game()
            wait_for_a_new_game()  # The run has the servers again.
            with up():
                (tmp_path / "go").touch()
                report = json.loads(run.communicate(timeout=120)[0])
        finally:
            run.kill()

    assert (run.returncode, report["tournament"], report["state"]) == (0, "quadrature-1", "final")
    assert [(game["winner"], game["outcome"]["faults"]) for game in report["games"]] == [("SearchPlayer", [])] * 2
    assert (tmp_path / "results/quadrature-1/results.json").exists()


async def test_an_order_that_a_handover_cut_off_counts_once(context, settings, tmp_path):
    await enter(context.log, tmp_path, ["RandomPlayer", "SearchPlayer"], games_per_match=1)
    order = events.Order(action="rerun", bot="SearchPlayer", rival="RandomPlayer", reason="a test")
    since = await context.log.last_position()

    async with services(settings, "relay", "tournament-runner"):
        for _ in range(2):
            await give_order(context.log, "cup", order, since)

    assert len(await logged(context.log, events.tournament_scope("cup"), events.QuadratureOrderRuled)) == 1
