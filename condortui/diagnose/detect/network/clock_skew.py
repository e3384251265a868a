from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from statistics import median_low

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.detect.sign import Rule, Sign, Story
from condortui.diagnose.tell.phrases import sentences
from condortui.diagnose.tell.who import Who
from condortui.model.advice import Advice, Command
from condortui.model.answer import Question
from condortui.model.logs.kinds import Kind, Severity
from condortui.model.words import length_of_time

_ENOUGH_FOR_A_MAJORITY = 3


class ClockFault(StrEnum):
    OFF = "off"
    JUMPED = "jumped"
    FAR_FROM_KERBEROS = "far-from-kerberos"


@dataclass(kw_only=True, slots=True, eq=False)
class Skew(Sign[ClockFault]):
    seconds_ahead: float = 0


class ClockSkew(Rule[Skew]):
    """A host's clock is more than 30 s off, zone aside.

    A live host is asked for its time. In saved logs the skew comes from moments that two hosts both logged.
    """

    kind = "clock-skew"
    symptom = "clock off", "clocks off"

    def of_pool(self, scene: Scene) -> Iterator[Skew]:
        yield from _measured(scene)
        for burst in scene.faults.of(Kind.CLOCK_SKEW):
            host = burst.last.log.host
            yield Skew(
                key=ClockFault.JUMPED if "seconds" in burst.last.fields else ClockFault.FAR_FROM_KERBEROS,
                incident=host,
                evidence=burst.evidence,
                severity=Severity.WARNING,
                host=host,
                detail=burst.last.body,
            )

    def story(self, signs: list[Skew], scene: Scene) -> Story:
        who, sign = Who(signs, scene), signs[-1]
        host, seconds = who.hosts("this host"), abs(sign.seconds_ahead)
        state = f"is {length_of_time(seconds)} {'ahead' if sign.seconds_ahead > 0 else 'behind'}"
        match sign.key:
            case ClockFault.OFF if not sign.inferred:
                cause = f"Asked for the time, {host} was {seconds:,.0f} s off."
            case ClockFault.OFF:
                cause = f"{host} and another host logged the same moments {seconds:,.0f} s apart, time zones aside."
            case ClockFault.JUMPED:
                state, cause = "jumped", who.quote("A daemon says")
            case ClockFault.FAR_FROM_KERBEROS:
                state, cause = "is too far from its Kerberos server's", who.quote("A daemon says")
        return Story(
            f"The clock on {host} {state}",
            sentences(cause, "A wrong clock makes tokens, sessions and leases expire early."),
            Advice(f"On {host}, check that ", Command("timedatectl"), " says that the clock is synchronized."),
        )

    def mended(self, sign: Skew, scene: Scene) -> bool:
        """A measured skew is no longer a sign once the clock is right."""
        return sign.key is not ClockFault.OFF and scene.ran_well(sign.host, sign.last)


def _measured(scene: Scene) -> Iterator[Skew]:
    hosts = list(scene.pool.hosts.values())
    asked = [host.clock.skew for host in hosts if host.report.skew is not None]
    # If most of the pool agrees against this machine, it is this machine that is wrong.
    our_error = median_low(asked) if len(asked) >= _ENOUGH_FOR_A_MAJORITY else 0
    for host in hosts:
        was_asked = host.report.skew is not None
        skew = host.clock.skew - our_error if was_asked else host.clock.skew
        answer = host.answers.to(Question.CLOCK)
        answers = [answer.excerpt(answer.reply.output)] if answer else []
        evidence = (host.clock_reading,) if host.clock_reading else host.clock.skew_evidence
        if abs(skew) > scene.thresholds.clock_skew_seconds and (answers or evidence):
            yield Skew(
                key=ClockFault.OFF,
                incident=host.name,
                evidence=() if answers else evidence,
                answers=answers,
                is_current=True,
                severity=Severity.WARNING,
                host=host.name,
                inferred=not was_asked,
                seconds_ahead=skew,
            )
