"""A tiny bot, to try regeneration with a build. It wanders at random, and gives up in round 25."""

import random
import sys

TURNS = {"N": "NNNEW", "E": "EEENS", "S": "SSSEW", "W": "WWWNS"}

for line in sys.stdin:
    if line.startswith("ROUND"):
        now = int(line.split()[1])
    elif line.startswith("DIR"):
        facing = line.split()[1]
    elif line.startswith("DRAGON_BODIES"):
        for _ in range(int(line.split()[1]) + 15):  # The bodies, and then the edges.
            sys.stdin.readline()
        action = f"MOVE {random.choice(TURNS[facing])}\n" if now < 25 else ""
        print(f"PROTOCOL 3\n{action}ENDTURN", flush=True)
