from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from emlin.contracts.base import describe
from emlin.contracts.patterns.rules import PRACTICE, Rules
from emlin.contracts.values import parse_duration, show_duration

STANDARD = Rules.standard()


def test_the_standard_lists_divide_the_ers_as_published():
    unseen = set(range(10, 121)) - STANDARD.list_p - STANDARD.list_k.keys()

    assert (len(STANDARD.list_p), STANDARD.list_k, len(unseen)) == (85, {53: 1, 117: 2, 119: 0}, 23)


@given(st.timedeltas(timedelta(0), timedelta(days=30)))
def test_a_duration_is_read_back(duration):
    assert parse_duration(show_duration(duration)) == duration


@given(st.frozensets(st.integers(10, 130)))
def test_rules_are_read_back(ers):
    rules = STANDARD.changed(PRACTICE).model_copy(update={"list_p": ers, "list_k": {5: 2}})

    assert Rules.model_validate_json(rules.model_dump_json()) == rules


def test_settings_may_be_spelt_as_people_do():
    changes = {
        "WAIT_OPEN": "1 Hour 30 min",
        "wait-round": 0,
        "version": 2.0,
        "score_pd_base": 2.5,
        "list_p": [1.2, "2.0"],
    }

    rules = STANDARD.changed(changes)

    assert (rules.wait_open, rules.wait_round) == (timedelta(minutes=90), timedelta())
    assert (rules.version, rules.score_pd_base, rules.list_p) == ("2.0", 25, {12, 20})


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"wait_open": 16}, "give a unit"),
        ({"wait_open": "5ms"}, "give a unit"),
        ({"wait_open": "99999d"}, "longer than"),
        ({"wait_idle": 0}, "more than 0"),
        ({"wait_opne": "1h"}, "wait_opne: "),
        ({"clues_min": 30}, "clues_min may not be greater than clues_max"),
        ({"symmetry_min": 5, "symmetry_max": 7}, "1, 2, 4 or 8"),
        ({"list_p": "5.3"}, "both list_p and list_k"),
        ({"list_p": "3.0-2.0"}, "backwards"),
        ({"list_k": "5.3:x"}, "11.7:2"),
        ({"control_prefix": "[b]"}, "control_prefix: "),
    ],
)
def test_a_bad_setting_is_named(changes, complaint):
    with pytest.raises(ValidationError) as raised:
        STANDARD.changed(changes)

    assert complaint in describe(raised.value)
