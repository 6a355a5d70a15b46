"""A game as a job. Its moves and result are public events, so the job's own answer holds nothing."""

from typing import Literal

from emlin.contracts.jobs import JobPayload
from emlin.contracts.quadrature.events import Fixture

SERVICE = "tournament-runner"


class PlayQuadrature(JobPayload):
    kind: Literal["play-quadrature"] = "play-quadrature"
    fixture: Fixture


class QuadraturePlayed(JobPayload):
    kind: Literal["quadrature-played"] = "quadrature-played"
