"""The Rule Game through each of its interfaces, as Markdown tables. Run as: python -m benchmarks.rulegame"""

import asyncio
import random
import time
from collections.abc import Iterator

from benchmarks.rulegame import captive, service
from emlin.rulegame.gym import RuleGameEnv

STEPS = 200_000


def environment() -> Iterator[str]:
    yield "| Gymnasium: rule, pieces | Steps per CPU-second |\n| --- | ---: |"
    for rule, pieces, _ in captive.WORKLOADS:
        env, rng, start = (
            RuleGameEnv([captive.RULES / f"{rule}.txt", pieces]),
            random.Random(1),
            time.process_time(),
        )
        env.reset(seed=1)
        for _ in range(STEPS):
            if env.step(4 * (rng.choice(list(env.episode.pieces)) - 1) + rng.randrange(4))[2]:
                env.reset()
        yield f"| {rule}, {pieces} | {STEPS / (time.process_time() - start):,.0f} |"


if __name__ == "__main__":
    for table in (captive.report(), environment()):
        print(*table, "", sep="\n", flush=True)
    asyncio.run(service.report())
