"""What the log's public events come to: tables that can be dropped and rebuilt, and reports on single games."""

from emlin_scorer.projections.projector import READER, catch_up, rebuild

__all__ = ["READER", "catch_up", "rebuild"]
