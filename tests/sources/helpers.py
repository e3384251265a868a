"""What the tests of saved logs share."""

HOSTS = {"cm": "NegotiatorLog", "ap1": "SchedLog", "ep2": "StartLog"}


def essence(told):
    findings = [(f["kind"], f["severity"], f["count"], f["summary"], f["jobs"]) for f in told["findings"]]
    assert findings or told["slots"] or told["jobs"], "two empty reports would always be equal"
    return findings, told["slots"], told["jobs"]
