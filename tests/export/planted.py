"""Made-up secrets and names, of many shapes, that `scripts/record_planted.py` plants all over a real pool."""

import random
import string
from pathlib import Path

RECORDING = Path(__file__).parents[1] / "fixtures/planted.tar.gz"

_chance = random.Random(21)


def _drawn(letters, length):
    return "".join(_chance.choices(letters, k=length))


def _word():
    return _drawn(string.ascii_lowercase, 9)


_NAME_SHAPES = (
    _word,
    lambda: _word().upper(),
    lambda: _word().title() + _word().title(),
    lambda: _word() + _drawn(string.digits, 4),
    lambda: "k" + _drawn(string.ascii_letters + string.digits, 23),
)
_SECRET_SHAPES = (
    *_NAME_SHAPES,
    lambda: _drawn("0123456789abcdef", 32),
    lambda: f"{_word()}-{_drawn(string.digits, 8)}-{_word()}",
    lambda: f"{_word()}/{_drawn(string.ascii_letters, 12)}+{_drawn(string.ascii_letters, 8)}",
    lambda: f"{_word()}.{_word()}_{_word()}",
    lambda: f"пароль{_word()}",
)


def _planted(shapes, places):
    return {place: shapes[index % len(shapes)]() for index, place in enumerate(places.split())}


ARGUMENTS = _planted(
    (*_SECRET_SHAPES, lambda: _drawn(string.digits, 11)),
    """bare option joined quoted old_syntax after_a_line_break after_a_tab not_started not_started_too wrapped verbose
    local scheduler java idle factory environment environment_too environment_of_two_lines old_environment dag_variable
    pre_script post_script dag_environment dag_appended bad_node old_way_variable pre_command""",
)
"""In no export, unless it is asked for."""

KNOB_VALUES = _planted(
    _SECRET_SHAPES,
    """plain hook several_lines like_security like_a_limit like_a_log like_cron prefixed behind_another cron_argument
    cron_macro cron_environment job_environment daemon_environment transform_environment on_one_host for_one_daemon
    after_a_colon""",
)
"""In no export."""

NAMES = _planted(
    _NAME_SHAPES,
    """folder subfolder program input spaced_file url_path corporation windows_user limit batch dag node failed_node
    attribute string wanted_attribute wanted_string hold release remove job_policy site_policy policy drain cron
    transform resource group group_user site_knob referred config_file collector mail wrapper""",
)
"""In no export that is anonymized."""

PLAIN_WORDS = {"hold": "wait for the next test", "folder": "final/report", "string": "first matter"}
"""Nor are these, though HTCondor uses each of the words."""
