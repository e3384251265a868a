"""Answers for tests, in the shapes that real hosts give. Each takes its time as a time of day on the tests' one day."""

from dataclasses import replace
from datetime import UTC, datetime

from condortui.answers.analysis import analysis
from condortui.answers.config import config_query
from condortui.answers.job_ads import factories_query, history_query, queue_query
from condortui.answers.pool_ads import KNOWN_HOST_COLUMNS, collector_query
from condortui.answers.processes import processes_query
from condortui.answers.progress import progress_query
from condortui.answers.reading import answer_to
from condortui.answers.start import start_query
from condortui.answers.vitals import vitals_query
from condortui.model.answer import Question, Reply
from condortui.model.condor.analysis import MOST_SLOTS

SITE_FILE = "/etc/condor/config.d/50-site.conf"
IDLE, RUNNING, REMOVED, COMPLETED, HELD = 1, 2, 3, 4, 5


def epoch(time):
    return int(datetime.fromisoformat(f"2026-12-25T{time}").replace(tzinfo=UTC).timestamp())


def answered(host, query, time, output="", error="", status=0):
    reply = Reply(
        host, query.question, query.shown, epoch(time), output, error, status, 0.01, query.columns, query.subject
    )
    return answer_to(reply)


def _value(value):
    if isinstance(value, str):
        return '"' + value.replace('"', '\\"') + '"'
    return "undefined" if value is None else str(value).lower()


def table(columns, ads):
    assert {name for ad in ads for name in ad} <= set(columns)
    return "".join("\t".join(_value(ad.get(column)) for column in columns) + "\n" for ad in ads)


def _ads(host, query, time, ads):
    return answered(host, query, time, table(query.columns, ads))


def processes(host, time, *daemons, age="02:00:00", uptime="9-00:00:00", frozen=()):
    lines = [f"1 0 {uptime} Ss systemd"]
    lines += [
        f"{10 + n} 0 {age} {'T' if one in frozen else 'Ss'} {f'condor_{one}'[:15]}" for n, one in enumerate(daemons)
    ]
    return answered(host, processes_query("/var/log/condor"), time, "\n".join(lines))


def config(host, time, daemons="MASTER STARTD", changed="07:00:00", **knobs):
    """The knobs stand on lines 2, 3 and so on of SITE_FILE. `STARTD__X` means STARTD.X."""
    text = "COLLECTOR_HOST = {}\n # at: <Default>\n # raw: $(CONDOR_HOST)\n".format(knobs.get("CONDOR_HOST", "cm"))
    for line, (knob, value) in enumerate({"DAEMON_LIST": daemons, **knobs}.items(), 1):
        text += f"{knob.replace('__', '.')} = {value}\n # at: {SITE_FILE}, line {line}\n # raw: {value}\n"
    return answered(host, config_query(), time, f"{text}# changed {epoch(changed)} {SITE_FILE}\n")


def broken_config(host, time):
    error = f"Configuration Error Line 2 while reading config source {SITE_FILE}\nendif(s) not found before end-of-file"
    return answered(host, config_query(), time, error=error, status=1)


def daemon_ad(my_type, host, heard, **more):
    return {"MyType": my_type, "Name": host, "Machine": host, "LastHeardFrom": epoch(heard), **more}


def slot_ad(host, heard, name="slot1", **more):
    return daemon_ad("Machine", host, heard, State="Unclaimed", Activity="Idle") | {"Name": f"{name}@{host}", **more}


def collector(host, time, *ads):
    return _ads(host, collector_query(), time, ads)


def job_ad(number, status, since, **more):
    cluster, proc = map(int, number.split("."))
    ad = {
        "ClusterId": cluster,
        "ProcId": proc,
        "JobStatus": status,
        "Owner": "alice",
        "JobUniverse": 5,
        "Cmd": "/bin/sleep",
    }
    return ad | {"EnteredCurrentStatus": epoch(since), "QDate": epoch("09:00:00"), **more}


def queue(host, time, *ads):
    return _ads(host, queue_query(), time, ads)


def history(host, time, *ads):
    return _ads(host, history_query(0), time, ads)


def factories(host, time, *ads):
    return _ads(host, factories_query(), time, ads)


def progress(host, time, number, **more):
    cluster, proc = map(int, number.split("."))
    return _ads(host, progress_query(), time, [{"ClusterId": cluster, "ProcId": proc, **more}])


def vitals(host, time, *ads):
    return _ads(host, vitals_query(), time, ads)


def false_start(host, time, start, *rows):
    return _ads(host, start_query(start), time, [{"Start": start, **row} for row in rows])


def with_running_config(answer, subsystem, **knobs):
    """The config, where a daemon still runs with these values."""
    lines = "".join(f"{knob} = {value}\n # at: {SITE_FILE}\n" for knob, value in knobs.items())
    return answer_to(replace(answer.reply, output=f"{answer.reply.output}# as run by {subsystem}\n{lines}"))


def waiting_beside(*slots, since="09:00:00", **job):
    """A job waits. It suits every one of these slots' hosts, and bob runs jobs on the 4 cores of ep2."""
    time = "10:00:00"
    busy = {"State": "Claimed", "Activity": "Busy", "RemoteOwner": "bob@pool", "Cpus": 4, "Memory": 4096}
    slots = [slot_ad("ep2", time) | busy, *slots]
    fits = [
        {"Machine": ad["Machine"], "State": ad["State"], "Start": "true", "clause true": True}
        | {"Accepts": ad["State"] in ("Claimed", "Unclaimed") and not ad.get("FalseStart")}
        for ad in slots
    ]
    return [
        queue("ap1", time, job_ad("1.0", IDLE, since, Requirements="true", **job)),
        *central_manager(time, *slots),
        _ads("cm", analysis("ap1#1.0", {"Requirements": "true"}), time, fits),
    ]


def known_hosts(host, time, name, last_listed, withdrew=False):
    rows = table(KNOWN_HOST_COLUMNS, [{"Machine": name, "LastListed": epoch(last_listed), "Withdrew": withdrew}])
    return answer_to(Reply(host, Question.KNOWN_HOSTS, "remembered", epoch(time), rows, columns=KNOWN_HOST_COLUMNS))


def central_manager(time, *ads):
    """A healthy cm, whose collector has these ads."""
    return [
        processes("cm", time, "master", "collector", "negotiator"),
        config("cm", time, "MASTER COLLECTOR NEGOTIATOR"),
        collector("cm", time, *ads),
    ]


def refused_while_others_are_full(start):
    """A job has waited an hour. ep2 is busy, and ep3 is idle with this START, which is not true for the job."""
    time, job = "10:00:00", {"Requirements": "true", "RequestCpus": "1", "RequestMemory": "64"}
    busy = {"State": "Claimed", "Activity": "Busy", "RemoteOwner": "bob@pool", "Cpus": 1}
    slots = [
        {"Machine": "ep2", "State": "Claimed", "Start": "true", "Accepts": True},
        {"Machine": "ep3", "State": "Unclaimed", "Start": start, "Accepts": False},
    ]
    rows = [slot | {"clause true": True, "JobNames": " ".join(job)} for slot in slots]
    answers = [
        queue("ap1", time, job_ad("1.0", IDLE, "09:00:00", Requirements="true")),
        *central_manager(time, slot_ad("ep2", time) | busy, slot_ad("ep3", time, Cpus=1)),
        _ads("cm", analysis("ap1#1.0", job), time, rows),
    ]
    return {"answers": answers}


def too_big_to_analyse(last_state):
    """A job has waited an hour. Every slot that was analysed would take it and is busy, and there is one more."""
    time, hosts = "10:00:00", [f"ep{number}" for number in range(MOST_SLOTS)]
    busy = {"State": "Claimed", "Activity": "Busy", "RemoteOwner": "bob@pool", "Cpus": 1}
    fit = {"State": "Claimed", "Start": "true", "Accepts": True, "clause true": True}
    slots = [*(slot_ad(host, time) | busy for host in hosts), slot_ad("last", time, Cpus=1) | {"State": last_state}]
    return [
        queue("ap1", time, job_ad("1.0", IDLE, "09:00:00", Requirements="true")),
        *central_manager(time, *slots),
        _ads("cm", analysis("ap1#1.0", {"Requirements": "true"}), time, [fit | {"Machine": host} for host in hosts]),
    ]


def beside_an_unused_slot(*other_jobs, manager=None, access_point=None, since="09:00:00", schedd="ap1", **job):
    """A job waits, and ep3 has been idle for an hour and would take it. `manager` and `access_point` are knobs."""
    time = "10:00:00"
    slot = slot_ad("ep3", time, Cpus=1, EnteredCurrentActivity=epoch("09:00:00"))
    fit = {"Machine": "ep3", "State": "Unclaimed", "Start": "true", "Accepts": True, "clause true": True}
    answers = [
        config("ap1", time, "MASTER SCHEDD", **access_point or {}),
        queue(schedd, time, job_ad("1.0", IDLE, since, Requirements="true", **job), *other_jobs),
        processes("cm", time, "master", "collector", "negotiator"),
        config("cm", time, "MASTER COLLECTOR NEGOTIATOR", **manager or {}),
        collector("cm", time, slot),
        _ads("cm", analysis(f"{schedd}#1.0", {"Requirements": "true"}), time, [fit]),
    ]
    return {"answers": answers}
