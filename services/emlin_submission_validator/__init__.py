"""The submission-validator service: what a Patterns Game post says, and whether its puzzle is sound."""

from emlin.platform.plugins import Plugin

PLUGIN = Plugin(service="emlin_submission_validator.service:serve")
