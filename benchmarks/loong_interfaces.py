"""Times a fit through each interface, on real servers: 7 whole games of the example's variant, and 70."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.loong_example import PUBLISHED, VARIANT, lily_pond
from benchmarks.loong_foragers import play
from benchmarks.loong_reference import stripped
from benchmarks.loong_variants import CACHE
from emlin import loong
from emlin.client import connect
from emlin.client.loong import Fitter
from emlin.runtime.servers import free_port

COUNTS = (7, 70)
EMLIN = [sys.executable, "-m", "emlin"]


@contextmanager
def timed(what, count):
    start = time.perf_counter()
    yield
    print(f"{what:<34}{count:>4} games {time.perf_counter() - start:>7.3f} s", flush=True)


def collection(count):
    (folder := CACHE / "interfaces").mkdir(parents=True, exist_ok=True)
    (folder / "published.map").write_text(lily_pond(PUBLISHED))
    for seed in range(count):
        if not (path := folder / f"{seed}.replay").exists():
            path.write_bytes(stripped(play(lily_pond(VARIANT), seed, dragons_wanted=2)))
    (listing := folder / f"{count}.tsv").write_text("".join(f"{seed}\t{seed}.replay\n" for seed in range(count)))
    return folder, listing


async def through_the_service(credential, site, folder, count):
    async with connect(credential) as client, httpx.AsyncClient(base_url=site, trust_env=False) as browser:
        fitter, name = Fitter.for_team(client), f"pond-{count}"
        await fitter.open(name, (folder / "published.map").read_bytes())
        with timed("bus: upload", count):
            for seed in range(count):
                await fitter.add(name, f"{seed}.replay", (folder / f"{seed}.replay").read_bytes())
        with timed("bus: fit, and download", count):
            await fitter.table(await fitter.fit(name))
        await browser.post("/sign-in", data={"credential": credential})
        await browser.get(f"/loong/team/{name}")
        with timed("web: a page with its countdowns", count):
            for address in ("", "/countdowns.json"):
                (await browser.get(f"/loong/team/{name}{address}?game=1.replay")).raise_for_status()


@contextmanager
def installation(data):
    port = free_port()
    environment = os.environ | {"EMLIN_WEB_PORT": str(port), "EMLIN_NATS_PORT": str(free_port())}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*EMLIN, "up", "--data", data], env=environment, **quiet) as up:
        try:
            while up.poll() is None and not _answers(site := f"http://127.0.0.1:{port}"):
                time.sleep(0.2)
            added = subprocess.check_output([*EMLIN, "player", "add", "ada", "--data", data], text=True)
            yield next(word for word in added.split() if word.startswith("nats://")), site
        finally:
            up.terminate()


def _answers(site):
    try:
        return httpx.get(site + "/loong", trust_env=False).is_success
    except httpx.TransportError:
        return False


def measure():
    collections = {count: collection(count) for count in COUNTS}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        for count, (folder, listing) in collections.items():
            with timed("Python: read and fit", count):
                loong.fit(loong.load_map(folder / "published.map"), loong.load_games(listing))
            with timed("command: fit", count):
                flags = ["--map", folder / "published.map", "--games", listing, "--output", f"{scratch}/{count}.map"]
                subprocess.run([*EMLIN, "loong", "fit", *flags], check=True, stdout=subprocess.DEVNULL)
        with installation(f"{scratch}/data") as (credential, site):
            for count, (folder, _) in collections.items():
                asyncio.run(through_the_service(credential, site, folder, count))
