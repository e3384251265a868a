import re

import pytest

from condortui.export import FORMATS
from condortui.model.answer import Question
from tests import replies as said
from tests.export.reading import exported
from tests.export.test_bundled_answers import saved
from tests.helpers import POOLS, engine_of, read, run, snapshot
from tests.replies import IDLE, job_ad, slot_ad
from tests.samples import master


@pytest.mark.parametrize("form", FORMATS)
def test_anonymize_leaves_no_name_or_address(recorded, form):
    text = exported(recorded("incident"), form, "--anonymize")
    assert re.search(r"host-[a-z]", text)
    assert re.findall(r"alice|bob|pool\.test|192\.0\.2\.|\b(?:ap[12]|ep[123]|cm)\b", text) == []


@pytest.mark.parametrize("pool", POOLS)
def test_an_anonymized_bundle_diagnoses_the_same(recorded, tmp_path, pool):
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
    assert shape(snapshot(tmp_path / "public.tar.gz")) == shape(snapshot(recorded(pool)))


def test_anonymize_finds_names_in_odd_places(tmp_path):
    (tmp_path / "SchedLog").write_text(
        '12/25/26 10:00:00 ERROR "/home/carol/thesis/run.sh for carol@lab.example.org at <[2001:db8::7]:9618?addrs=[2001-db8--7]-9618'
        '&CCBID=198.51.100.4:9618%3faddrs%3d198.51.100.4-9618%26alias%3dbroker.example.org> /DC=org/CN=Carol Jones" at line 1 in file x\n'
    )
    text = exported(tmp_path, "bundle", "--anonymize")
    assert re.findall(r"(?i)carol|thesis|example\.org|broker|db8.{1,2}7|198\.51", text) == [] and "run.sh" in text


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
        ('Iwd = "/data/My Thesis" /data/My Thesis/in/a.dag', 'Iwd = "/dir-a/dir-b" /dir-a/dir-b/dir-c/a.dag'),
        ('Iwd = "/home/carol/thesis"', 'Iwd = "/home/user-a/dir-a"'),
        ('Iwd = "/tmp" /tmp/a/b', 'Iwd = "/tmp" /tmp/a/b'),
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
    dag = job_ad("1.0", IDLE, "09:00:00", Owner="carol", DagFolder="/data/thesis", Args="-dag /data/thesis/a.dag")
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
