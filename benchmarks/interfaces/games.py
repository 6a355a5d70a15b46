"""Quadrature, Loong and the Rule Game."""

import asyncio
from pathlib import Path

import gymnasium

from benchmarks.interfaces.rig import Feature, Rig, Times, timed
from benchmarks.loong.example import PUBLISHED, VARIANT, lily_pond
from benchmarks.loong.foragers import play as forage
from benchmarks.loong.reference import stripped
from benchmarks.reporting import ROOT
from benchmarks.rulegame.service import browser, join, play
from emlin import loong, quadrature
from emlin.client.loong import Fitter
from emlin.contracts.rulegame import View
from emlin.eventlog.hosts import add_host
from emlin_trial_runner.plans import plans
from tests.rulegame.plans import plan_files, write_files

RULE = "(bucket:[!p*Nearby, p+1])"
ROW = {"max_boards": 999, "min_objects": 9, "max_objects": 9}

_GAMES: list[bytes] = []  # Each takes a second to play, so the trials of one run share them.


async def tournament(rig: Rig, games: int) -> Times:
    bot, name, site = ROOT / "examples/quadrature/Hasty.c", rig.name(), await rig.browser()
    duel = ("duel", bot, bot, "--all", "--pairs", games // 2, "--name", name, "--seed", rig.random.getrandbits(30))
    return {
        "command": await rig.command("quadrature", *duel),
        "web": await timed(lambda: site.get(f"/quadrature/{name}")),
    }


async def perft(rig: Rig, depth: int) -> Times:
    return {
        "command": await rig.command("quadrature", "perft", depth),
        "Python": await timed(lambda: quadrature.Game().perft(depth)),
    }


def new_replays(rig: Rig, count: int) -> tuple[Path, Path, list[Path]]:
    """The published map, the list of games, and the games, which are played on a variant of it."""
    replays = [rig.file("", ".replay") for _ in range(count)]
    while len(_GAMES) < count:
        _GAMES.append(stripped(forage(lily_pond(VARIANT), rig.random.getrandbits(64), dragons_wanted=2)))
    for path, game in zip(replays, rig.random.sample(_GAMES, count), strict=True):
        path.write_bytes(game)
    return rig.file(lily_pond(PUBLISHED)), rig.file("".join(f"\t{path.name}\n" for path in replays)), replays


async def fit(rig: Rig, count: int) -> Times:
    published, listing, replays = new_replays(rig, count)
    fitter, site = Fitter.for_team(await rig.client(url := await rig.credential())), await rig.browser(url)

    async def on_the_bus() -> None:
        await fitter.open("pond", published.read_bytes())
        for path in replays:
            await fitter.add("pond", path.name, path.read_bytes())
        await fitter.table(await fitter.fit("pond"))

    output = rig.folder / f"{rig.name()}.map"
    return {
        "command": await rig.command("loong", "fit", "--map", published, "--games", listing, "--output", output),
        "Python": await timed(lambda: loong.fit(loong.load_map(published), loong.load_games(listing))),
        "bus": await timed(on_the_bus),
        "web": await timed(lambda: site.get(f"/loong/team/pond?game={replays[0].name}")),
    }


async def survey(rig: Rig, count: int) -> Times:
    _, listing, _ = new_replays(rig, count)
    (maps := rig.folder / rig.name()).mkdir()
    (maps / "variant.map").write_text(lily_pond(VARIANT))
    return {
        "command": await rig.command("loong", "survey", "--games", listing, "--maps", maps),
        "Python": await timed(lambda: loong.survey(loong.Library([maps]), loong.load_games(listing))),
    }


async def regenerate(rig: Rig, count: int) -> Times:
    table, (*_, replays) = rig.file(lily_pond(VARIANT)), new_replays(rig, count)
    commands = [("regenerate", "--replay", path, "--map", table, "--output", f"{path}.full") for path in replays]
    return {
        "command": sum([await rig.command("loong", *each) for each in commands]),
        "Python": await timed(lambda: [loong.regenerate(path.read_bytes(), loong.load_map(table)) for path in replays]),
    }


async def open_plan(rig: Rig) -> tuple[Path, str, str]:
    """Its folder, name and key."""
    folder = write_files(rig.folder / (name := rig.name()), plan_files(ROW, rule=RULE))
    await rig.command("rulegame", "open", folder, "--name", name)
    return folder, name, (await plans(rig.context.log))[name]


async def moves(rig: Rig, count: int) -> Times:
    *_, key = await open_plan(rig)
    rule, client = rig.file(RULE, ".txt"), await rig.client()
    lines = (f"MOVE {rig.random.randrange(9)} {rig.random.randrange(4)}\n" if n % 40 else "NEW\n" for n in range(count))
    environment = gymnasium.make("emlin.rulegame.gym:RuleGame-v0", game=[rule, 9])

    def in_python() -> None:
        environment.reset()
        for _ in range(count):
            if environment.step(environment.action_space.sample(mask=environment.unwrapped.action_masks()))[2]:
                environment.reset()

    async def program(verb: str, fields: dict[str, object]) -> dict[str, object]:
        return (await client.ask(f"rulegame.{verb}", View, plan=key, **fields)).model_dump()

    person = await browser(rig.context.settings.web_port, key, "ada")
    await asyncio.gather(join(program), join(person))
    return {
        "command": await rig.command("rulegame", "captive", rule, 9, "output=STANDARD", stdin="".join(lines).encode()),
        "Python": await timed(in_python),
        "web": await timed(lambda: play(person, count)),
        "bus": await timed(lambda: play(program, count)),
    }


async def check_plan(rig: Rig, rows: int) -> Times:
    sizes = (sorted(rig.random.sample(range(4, 20), 2)) for _ in range(rows))
    files = plan_files(*({"min_objects": low, "max_objects": high} for low, high in sizes), rule=RULE)
    return {"command": await rig.command("rulegame", "check", write_files(rig.folder / rig.name(), files))}


async def export(rig: Rig, people: int) -> Times:
    _, name, key = await open_plan(rig)
    crowd = [await browser(rig.context.settings.web_port, key, f"p{number}") for number in range(people)]
    await asyncio.gather(*map(join, crowd))
    await asyncio.gather(*(play(each, 50) for each in crowd))
    site = await rig.browser(await add_host(rig.context.log, rig.name()))
    return {
        "command": await rig.command("rulegame", "export", name, "--output", rig.folder / rig.name()),
        "web": await timed(lambda: site.get(f"/rulegame/plans/{key}/export.zip")),
    }


FEATURES = [
    Feature("Quadrature: play, or on the web show, a duel", "games", 20, tournament),
    Feature("Quadrature: perft, with 30 times the leaves", "plies", 4, perft, large=5),
    Feature("Loong: fit, or on the web show, a table", "games", 7, fit),
    Feature("Loong: survey", "games", 7, survey),
    Feature("Loong: regenerate", "games", 1, regenerate),
    Feature("Rule Game: play", "moves", 100, moves),
    Feature("Rule Game: check a plan", "rows", 4, check_plan),
    Feature("Rule Game: export", "people", 10, export),
]
