"""A rule written against the first release, with `Sign.facts` and tuple topics, still runs."""

from condortui.diagnose import diagnosis
from condortui.diagnose.phrases import hosts_of, times
from condortui.diagnose.rules import RULES
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.kinds import Kind, Severity
from tests.helpers import diagnose, error_roots, finding
from tests.samples import MATCH

SILENT = '10:00:00 **** Removing stale ad: "< slot1@ep1 >"'


class WentSilent(Rule):
    kind = "went-silent"
    symptom = "silence", "silences"

    def of_pool(self, scene):
        for burst in scene.faults.of(Kind.AD_EXPIRED):
            yield Sign(
                "ep1",
                burst.evidence,
                Severity.ERROR,
                "ep1",
                facts={"ad": burst.last.fields["name"]},
                explains=[("down", "ep1")],
                asks=[("startd", "ep1")],
            )

    def story(self, signs, scene):
        return Story(f"{hosts_of(signs)} went silent{times(signs)}", signs[0].facts["ad"], "Run `condor_status`.")


def test_its_tuples_explain_our_signs(monkeypatch):
    monkeypatch.setattr(diagnosis, "RULES", (WentSilent(), *RULES))
    schedd = f"10:00:05 Timed out requesting claim {MATCH}\n10:00:05 Match record ({MATCH}, 1.0) deleted"
    told = diagnose({"cm/CollectorLog": SILENT, "ap1/SchedLog": schedd, "ep1/StartLog": "09:00:00 Got SIGHUP."})
    silent = finding(told, "went-silent")
    assert (silent["summary"], silent["cause"], silent["advice"]) == (
        "ep1 went silent",
        "slot1@ep1",
        "Run `condor_status`.",
    )
    assert finding(told, "claim-failed")["caused_by"] == silent["id"]


def test_our_signs_explain_its_tuples(monkeypatch):
    monkeypatch.setattr(diagnosis, "RULES", (*RULES, WentSilent()))
    told = diagnose({"cm/CollectorLog": SILENT, "ep1/MasterLog": "09:50:00 The STARTD (pid 3) died due to signal 11"})
    assert (error_roots(told), finding(told, "went-silent")["severity"]) == (["daemon-crash"], "error")


def test_two_of_our_signs_do_not_meet_through_a_tuple(monkeypatch):
    monkeypatch.setattr(diagnosis, "RULES", (WentSilent(), *RULES))
    told = diagnose(
        {
            "ap1/MasterLog": "10:00:00 The SCHEDD (pid 3) died due to signal 11",
            "ap1/kern.log": "Dec 25 10:00:00 ap1 kernel: Killed process 9 (condor_schedd) total-vm:9kB",
        }
    )
    assert error_roots(told) == ["daemon-crash", "out-of-memory"]
