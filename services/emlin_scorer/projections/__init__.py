"""Derives tables, which can be dropped and rebuilt, and reports on single games from the log's public events."""

from emlin_scorer.projections.projector import READER, catch_up, rebuild

__all__ = ["READER", "catch_up", "rebuild"]
