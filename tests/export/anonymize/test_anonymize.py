import re

import pytest

from condortui.cli.snapshot import _anonymized
from condortui.export import FORMATS
from condortui.export.anonymize.anonymize_text import TextAnonymizer
from condortui.model.answer import Question
from condortui.model.logs.registry import LOG_TYPES
from condortui.parse.catalogue import messages_of, regex
from condortui.parse.catalogue.harmless import HARMLESS
from tests import replies as said
from tests.export.reading import exported
from tests.export.test_bundled_answers import saved
from tests.faults.recordings import BUNDLES
from tests.helpers import POOLS, as_json, engine_of, finding, read, run, snapshot
from tests.replies import IDLE, job_ad, slot_ad
from tests.samples import master


@pytest.mark.parametrize("form", FORMATS)
def test_anonymize_leaves_no_name_or_address(recorded, form):
    text = exported(recorded("incident"), form, "--anonymize")
    assert re.search(r"host-[a-z]", text)
    assert re.findall(r"alice|bob|pool\.test|192\.0\.2\.|\b(?:ap[12]|ep[123]|cm)\b", text) == []


@pytest.mark.parametrize("pool", POOLS)
def test_an_anonymized_bundle_diagnoses_the_same(recorded, told_of, tmp_path, pool):
    def shape(told):
        findings = sorted(
            (f["kind"], f["severity"], f["count"], f["active"], len(f["jobs"]), len(f["hosts"]), f["caused_by"] is None)
            for f in told["findings"]
        )
        return (
            findings,
            sorted(slot["state"] for slot in told["slots"]),
            sorted((job["status"], len(job["runs"])) for job in told["jobs"]),
        )

    run("snapshot", recorded(pool), "--anonymize", "-o", tmp_path / "public.tar.gz")
    assert shape(snapshot(tmp_path / "public.tar.gz")) == shape(told_of(pool))


def test_anonymize_finds_names_in_odd_places(tmp_path):
    (tmp_path / "SchedLog").write_text(
        '12/25/26 10:00:00 ERROR "/home/carol/thesis/run.sh for carol@lab.example.org at <[2001:db8::7]:9618?addrs=[2001-db8--7]-9618'
        '&CCBID=198.51.100.4:9618%3faddrs%3d198.51.100.4-9618%26alias%3dbroker.example.org> /DC=org/CN=Carol Jones" at line 1 in file x\n'
    )
    text = exported(tmp_path, "bundle", "--anonymize")
    assert re.findall(r"(?i)carol|thesis|example\.org|broker|db8.{1,2}7|198\.51", text) == []


def anonymized_log(tmp_path, *messages):
    (tmp_path / "SchedLog").write_text("".join(f"12/25/26 10:00:00 {message}\n" for message in messages))
    lines = exported(tmp_path, "bundle", "--anonymize").split("12/25/26 10:00:00 ")[1:]
    return [line.removesuffix("\n") for line in lines]


@pytest.mark.parametrize(
    ("message", "hidden"),
    [
        ("subject C = US, O = Quux Lab, CN = Carol O'Neil", "subject C = US, O = subject-a, CN = subject-b"),
        ('issuer O = "Quux, Inc.", OU = Plasma', "issuer O = subject-a, OU = subject-b"),
        (
            "to /DC=quux/L=Bree/O=Quux Lab/CN=host/wn7 from host 127.0.0.1",
            "to /DC=subject-a/L=subject-b/O=subject-c/CN=subject-d from host 127.0.0.1",
        ),
        ("Group genomics - BEGIN NEGOTIATION", "Group group_a - BEGIN NEGOTIATION"),
        ("group quotas: group= plasma.fusion  quota= 4", "group quotas: group= group_a.group_b  quota= 4"),
        ("Negotiating with group_cms.prod.carol@quux.org", "Negotiating with group_a.group_b.user-a@site1.example"),
        ('AcctGroup = "genomics"', 'AcctGroup = "group_a"'),
        ('DrainReason = "for Fiona Gallagher"', 'DrainReason = "reason-a"'),
        ("Job 1.0 put on hold: ask me: it is late (by user root)", "Job 1.0 put on hold: reason-a (by user root)"),
        ("Job 1.0 aborted: via condor_rm (by user root)", "Job 1.0 aborted: via condor_rm (by user root)"),
        (
            'CollectorAd  : Inserting ** "< Quux Lab@quux.org >"',
            'CollectorAd  : Inserting ** "< name-a@site1.example >"',
        ),
    ],
)
def test_subjects_groups_reasons_and_folders_are_replaced(tmp_path, message, hidden):
    assert anonymized_log(tmp_path, message) == [hidden]


@pytest.mark.parametrize(
    "message",
    [
        'Iwd = "/«data»/«final» «report»"',
        "Failed to open '/«data»/«the» «plan».txt' as standard input",
        "cannot read /home/user-a/«thesis»/«20260101»/«results».csv or «results».csv",
        "cannot read /var/lib/condor/execute/dir_7/«notes» with /usr/libexec/condor/curl_plugin",
        r"cannot read C:\«Projects»\«budget» as «CORP»\«tom»",
        "cannot get http://localhost:8080/«private»/«list»",
        "concurrency limit «quuxdb» reached: «QUUXDB»_LIMIT, JOB_TRANSFORM_«Quux», STARTD_CRON_«quux»_MODE",
        'TARGET.«QuuxProject» == "«first» «trial»" && Request«Quux» > 5000 && OpSys == "LINUX"',
        'JobBatchName = "«second» «try»"',
        "Job 1.0 going into Hold state (code 3,0): «patient» «4711» «is» over «the» memory limit",
        "got «sk»-«live»-«40516273»-«Zm9vYmFy» and «пароль»",
    ],
)
def test_only_htcondors_own_words_stay(tmp_path, message):
    """Each word between « and » must go, and all else must stay."""
    (line,) = anonymized_log(tmp_path, re.sub("[«»]", "", message).replace("user-a", "carol"))
    made_up = re.escape(re.sub("«.*?»", "«", message)).replace("«", "(?i:x[a-z]{5}[0-9]*)")
    assert re.fullmatch(made_up, line)


def test_every_message_that_we_know_is_still_known():
    messages = {message for log_type in LOG_TYPES for message in messages_of(log_type.daemon)} | set(HARMLESS)
    anonymizer = TextAnonymizer([], [])
    assert [one.example for one in messages if not regex(one).match(anonymizer.text(one.example))] == []


@pytest.mark.parametrize(
    "name",
    [
        "attribute-not-listed",
        "job-wrapper-not-deployed",
        "output-over-site-cap",
        "site-removes-in-its-own-words",
        "slot-user-missing",
        "transform-adds-a-clause",
        "vacate-loop",
    ],
)
def test_a_diagnosis_that_goes_by_a_sites_own_words_stays_the_same(name):
    def told(*options):
        findings = snapshot(BUNDLES / f"{name}.tar.gz", *options)["findings"]
        return sorted((f["kind"], f["scope"], f["count"], len(f["config"]), len(f["advice"].split())) for f in findings)

    assert told("--anonymize") == told()


def test_a_misspelling_stays_one():
    engine = engine_of(said.refused_while_others_are_full("TARGET.RequestMemroy < 4000"), raw_cap=1e9)
    advice = finding(as_json(_anonymized(engine, None, keep_text=True)[0]), "start-refuses")["advice"]
    assert "RequestMemoryx may be a misspelling of RequestMemory" in advice


def test_slots_and_second_daemons_keep_their_places(tmp_path):
    messages = ["data1_7@ep1.quux.org", "slot1@quuxd@ep1.quux.org", "slot1[3.0]: data1_7"]
    assert anonymized_log(tmp_path, *messages) == [
        "data1_7@host-b.site1.example",
        "slot1@xbabab@host-b.site1.example",
        "slot1[3.0]: data1_7",
    ]


@pytest.mark.parametrize(
    "message",
    [
        "from <127.0.0.1:9618?alias=quux7&PrivNet=quuxnet>",
        'GlobalJobId = "quux7#1.0#1798202790"',
        "identifiers used for this host: 127.0.0.1,quux7, hostname size = 1",
        "cannot reach quux7.cyfronet.pl, quux8.tifr.res.in, quux9.cluster or QUUX.EXAMPLE.ORG",
        "slot1@quux-node-7 wrote quux-node-7.log",
        "quux7 is down, as is lab.org, and its full name is /x/quux7.lab.org",
    ],
)
def test_hosts_are_found_without_a_usual_domain(tmp_path, message):
    (line,) = anonymized_log(tmp_path, message)
    assert "quux" not in line.lower()


def test_a_word_of_thousands_of_domains_is_replaced(tmp_path):
    assert "quux" not in "".join(anonymized_log(tmp_path, "from carol@quux.org", "quux.org" * 5000))


def test_groups_drains_and_folders_in_answers_are_replaced_and_can_still_be_read(tmp_path):
    knobs = {"GROUP_NAMES": "genomics, plasma.fusion", "GROUP_QUOTA_plasma__fusion": "4", "LIMIT_OF_carol": "2"}
    dag = job_ad("1.0", IDLE, "09:00:00", Owner="carol", Iwd="/data/thesis", Args="-dag /data/thesis/a.dag")
    dag |= {"Cmd": "/usr/bin/condor_dagman", "JobUniverse": 7}
    slot = slot_ad("ep1", "10:00:00", DrainReason="for Fiona", RemoteOwner="plasma.fusion.carol@quux.org")
    answers = [
        said.config("ap1", "10:00:00", COLLECTOR_NAME="Quux Lab", **knobs),
        said.queue("ap1", "10:00:00", dag),
        said.collector("ap1", "10:00:00", slot),
    ]
    path = saved(engine_of({"ap1/MasterLog": master("schedd"), "answers": answers}, raw_cap=1e9), tmp_path / "b.tgz")
    assert (
        re.findall("(?i)genomics|plasma|fusion|carol|thesis|fiona|quux", exported(path, "bundle", "--anonymize")) == []
    )
    run("snapshot", path, "--anonymize", "-o", tmp_path / "public.tgz")
    answers = read(tmp_path / "public.tgz").pool.hosts["host-a"].answers
    assert not answers.failures
    assert answers.config.value("GROUP_QUOTA_" + answers.config.value("GROUP_NAMES").split()[1]) == "4"
    (dag,) = answers.to(Question.QUEUE).value
    assert dag.arguments == f"-dag {dag.folder}/a.dag"


def test_words_that_stand_where_a_user_could_are_not_replaced(tmp_path):
    messages = [
        "sent request to <127.0.0.1:9618> for shared port id collector",
        "will use <127.0.0.1:9618> for updates.",
        "relayed on <127.0.0.1:9618> for target ccbid 1",
        "IsOwner = false; HasOsUser = true; projection RemoteOwner SlotType",
        "QmgmtSetEffectiveOwner real=condor",
    ]
    assert anonymized_log(tmp_path, *messages) == messages


def test_a_name_keeps_its_kind_where_it_looks_like_another(tmp_path):
    messages = ["slot1@cm.lab.org", "My Pool - cm.lab.org@cm.lab.org", "group= bio", '"< bio.carol@lab.org >"']
    *_, collector, _, submitter = anonymized_log(tmp_path, *messages)
    assert collector == "My Pool - host-b.site1.example@host-b.site1.example"
    assert submitter == '"< group_a.user-a@site1.example >"'
