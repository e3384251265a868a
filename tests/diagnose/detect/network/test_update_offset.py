"""A startd that is told to wait before its first ad is not missing until that wait is over."""

import pytest

from condortui.answers.config import config_query
from tests import replies
from tests.helpers import diagnose, kinds

NOW = "10:00:00"


def is_missing(age, settings):
    knobs = {"DAEMON_LIST": ("MASTER STARTD",) * 2, "COLLECTOR_HOST": ("cm",) * 2, **settings}
    dump = "".join(
        f"{knob} = {value}\n # at: {replies.SITE_FILE}, line 1\n # raw: {raw}\n" for knob, (value, raw) in knobs.items()
    )
    answers = [
        *replies.central_manager(NOW, replies.daemon_ad("DaemonMaster", "ep3", NOW)),
        replies.processes("ep3", NOW, "master", "startd", age=age),
        replies.answered("ep3", config_query(), NOW, dump),
    ]
    return "host-missing" in kinds(diagnose({"answers": answers}))


@pytest.mark.parametrize(
    ("settings", "still_waiting", "overdue"),
    [
        ({}, "00:25", "00:35"),
        ({"UPDATE_OFFSET": ("120", "120")}, "02:25", "02:35"),
        ({"startd.UPDATE_OFFSET": ("7", "$RANDOM_INTEGER(0,600)")}, "10:25", "10:35"),
        ({"UPDATE_OFFSET": ("7", "$(SPREAD)"), "SPREAD": ("31", "$RANDOM_CHOICE(7,31,900)")}, "15:25", "15:35"),
        ({"UPDATE_OFFSET": ("4 * 60", "4 * 60")}, "04:25", "05:35"),
    ],
)
def test_the_first_ad_is_due_after_the_longest_offset(settings, still_waiting, overdue):
    assert (is_missing(still_waiting, settings), is_missing(overdue, settings)) == (False, True)
