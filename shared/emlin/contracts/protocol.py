"""Every request that the gateway takes. Those of a game other than the Patterns Game begin with its name and a dot."""

from emlin.contracts import bots, loong, quadrature, rulegame

CALLS: dict[str, bots.Call] = bots.CALLS | loong.CALLS | quadrature.CALLS | rulegame.CALLS
