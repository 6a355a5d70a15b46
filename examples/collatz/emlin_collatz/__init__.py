"""The Collatz race: enter a number that takes many steps to reach 1, by halving if even and else 3n + 1."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(
    service="emlin_collatz.service:serve",
    contracts=("emlin_collatz.contracts",),
    calls="emlin_collatz.contracts:CALLS",
    requests="emlin_collatz.requests:CollatzHandler",
    commands=(("collatz", "other games", "enter a number in the Collatz race", "emlin_collatz.commands:command"),),
    pages="emlin_collatz.pages:PAGES",
    audits=(("collatz", "emlin_collatz.audit:Audit"),),
)
