from dataclasses import replace

import pytest

from condortui.answers.config import as_printed, config_query
from condortui.answers.reading import answer_to
from condortui.export.withheld import Withholder
from condortui.model.condor.local_daemons import local_daemons
from tests import replies as said
from tests.helpers import diagnose, finding


def knob(name, value, raw=None, line=1):
    return f"{name} = {value}\n # at: {said.SITE_FILE}, line {line}\n # raw: {raw or value}\n"


def answer(*knobs, host="ep1"):
    return said.answered(host, config_query(), "10:00:00", knob("DAEMON_LIST", "MASTER STARTD MINE") + "".join(knobs))


@pytest.mark.parametrize(
    ("name", "value", "is_quoted"),
    [
        ("START", "x", True),
        ("STARTD.deny_daemon", "x", True),
        ("SLOT_TYPE_2_START", "x", True),
        ("SEC_WRITE_AUTHENTICATION_METHODS", "x", True),
        ("GROUP_QUOTA_a.b", "4", True),
        ("STARTD_CRON_health_EXECUTABLE", "x", True),
        ("matlab.small_LIMIT", "4", True),
        ("MINE", "x", True),
        ("MINE_LOG", "x", True),
        ("OTHER_LOG", "x", False),
        ("VAULT_LIMIT", "x", False),
        ("SEC_VAULT", "x", False),
        ("STARTD.VAULT", "x", False),
        ("STARTD_CRON_health_ARGS", "x", False),
        ("STARTER_JOB_ENVIRONMENT", "x", False),
    ],
)
def test_only_the_values_of_htcondors_knobs_are_quoted(name, value, is_quoted):
    setting = answer(knob(name, value)).value.get(name)
    assert setting.assignment(80) == (f"{name} = {value}" if is_quoted else name)


def test_so_are_those_that_they_refer_to_and_those_that_the_host_has_a_default_for():
    config = answer(
        knob("START", "1", "$(A)"),
        knob("A", "1", "$INT(B)"),
        knob("STARTD.B", "1"),
        knob("STARTD_ATTRS", "HasC"),
        knob("HasC", "true"),
        knob("OF_A_LATER_RELEASE", "1") + " # has a default\n",
        knob("SCHEDD_ARGS", "-p 1", "-p $(D)"),
        knob("D", "1", "$(E)"),
        knob("E", "1"),
    ).value
    assert [one.knob for one in config.set_in_files() if one.is_withheld] == ["SCHEDD_ARGS", "D", "E"]


def test_a_bundle_shows_who_agrees_and_where_a_second_schedd_is():
    withheld = Withholder()
    second = [
        knob("MINE", "/usr/sbin/condor_schedd"),
        knob("MINE_ARGS", "-local-name two -name second -p hunter2"),
        knob("MINE_ENVIRONMENT", '"A=hunter2 _condor_SCHEDD_LOG=/logs/Two"'),
    ]
    answers = [answer(knob("WORD", word), *second) for word in ("hunter3", "hunter3", "hunter4")]
    replies = [withheld(one.reply) for one in answers]
    first, same, other = (answer_to(reply).value for reply in replies)
    assert first == same != other and "hunter" not in repr(replies)
    assert local_daemons(first, "SCHEDD") == local_daemons(answers[0].value, "SCHEDD") != []


def test_a_knob_is_given_as_the_daemon_reads_it():
    of_a_tool = "START = True\n # at: <Default>\n # raw: True\n"
    config = answer(of_a_tool, "# as read by STARTD\n", knob("START", "false", line=7), host="ep3")
    assert (config.value.value("START", "startd"), config.value.value("START", "master")) == ("false", "True")
    assert answer_to(replace(config.reply, output=as_printed(config.value))).value == config.value

    logs = said.refused_while_others_are_full("false")
    logs["answers"] = [*logs["answers"], config]
    assert f"ep3 sets START = false in {said.SITE_FILE}, line 7" in finding(diagnose(logs), "start-refuses")["advice"]


def test_a_random_value_is_quoted_as_written_and_is_no_change():
    def drawn(number):
        offset = knob("UPDATE_OFFSET", number, "$RANDOM_INTEGER(0, 300)")
        return answer(offset, knob("UPDATE_INTERVAL", number, "$(UPDATE_OFFSET)")).value

    config = drawn(17)
    assert config == drawn(204)
    assert config.get("UPDATE_OFFSET").assignment(80) == "UPDATE_OFFSET = $RANDOM_INTEGER(0, 300)"
    assert (config.get("UPDATE_INTERVAL").shown, config.number("UPDATE_INTERVAL")) == ("$(UPDATE_OFFSET)", 300)
