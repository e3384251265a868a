from collections.abc import Iterator

from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief, duration
from condortui.pool.handshakes import middle


class ClockSkew(Rule):
    """A host's clock is more than 30 s off, zone aside.

    A live host is asked for its time. In saved logs the skew comes from moments that two hosts both logged.
    """

    kind = "clock-skew"
    symptom = "clock off", "clocks off"

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        hosts = list(scene.pool.hosts.values())
        measured = [host.clock.skew for host in hosts if host.report.skew is not None]
        # If most of the pool agrees against this machine, it is this machine that is wrong.
        ours = middle(measured) if len(measured) > 2 else 0
        for host in hosts:
            asked = host.report.skew is not None
            skew = host.clock.skew - ours * asked
            evidence = (host.clock_reading,) if host.clock_reading else host.clock.skew_evidence
            if abs(skew) > scene.thresholds.clock_skew_seconds and evidence:
                detail = f"is {duration(abs(skew))} {'ahead' if skew > 0 else 'behind'}"
                facts = {"seconds": f"{abs(skew):,.0f}"}
                yield Sign(
                    host.name, evidence, Severity.WARNING, host.name, inferred=not asked, detail=detail, facts=facts
                )
        for burst in scene.faults.of(Kind.CLOCK_SKEW):
            host_name, seconds = burst.last.log.host, burst.last.fields.get("seconds", "")
            facts = {"logged": ""}
            yield Sign(
                host_name,
                burst.evidence,
                Severity.WARNING,
                host_name,
                detail=f"jumped {seconds} s" if seconds else "is too far from its Kerberos server's",
                facts=facts,
            )

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        sign = signs[-1]
        if "logged" in sign.facts:
            cause = f"A daemon on {sign.host} says: {brief(sign.evidence[-1].body).rstrip('.')}."
        elif sign.inferred:
            cause = (
                f"Moments that {sign.host} and another host both logged are {sign.facts['seconds']} s "
                "apart, zone aside."
            )
        else:
            cause = f"Asked for the time, {sign.host} was {sign.facts['seconds']} s off."
        return Story(
            f"{sign.host}'s clock {sign.detail}",
            f"{cause} Skew expires tokens, sessions and leases early.",
            f"On {sign.host}, check time synchronisation with `timedatectl` or `chronyc tracking`.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return "logged" in sign.facts and scene.ran_well(sign.host, sign.last)
