"""The trial-runner service: Rule Game studies, for people and for programs."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(
    service="emlin_trial_runner.service:serve",
    contracts=("emlin.contracts.rulegame",),
    calls="emlin.contracts.rulegame.requests:CALLS",
    requests="emlin_trial_runner.requests:RuleGameHandler",
    commands=(
        (
            "rulegame",
            "other games",
            "run Rule Game experiments, for people and for programs",
            "emlin_trial_runner.commands:command",
        ),
    ),
    pages="emlin_trial_runner.pages:PAGES",
    audits=(("rulegame", "emlin.rulegame.audit:Audit"),),
)
