from collections.abc import Iterator
from math import inf

from condortui.diagnose.notices import Noticed, noticed, story_of
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Story
from condortui.diagnose.topics import DaemonDown, HostDown, NoMatchmaking, ShutOut, Starved, TooFewSlots
from condortui.model.finding import Scope
from condortui.model.job import Job
from condortui.model.kinds import Kind
from condortui.model.notice import Effect


class DaemonError(Rule[Noticed]):
    """A daemon logged a known fault that one line tells in full. `parse/catalogue/notices` lists them."""

    kind = "daemon-error"
    symptom = "daemon error", "daemon errors"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Noticed]:
        """The same lines are counted as bursts. These signs only tie them to the runs that they cost."""
        for run in job.runs_with(Kind.NOTICE):
            for event in run.events(Kind.NOTICE):
                sign = noticed([event])
                if sign.notice.effect is Effect.RUN_FAILS and not scene.went_well(run):
                    sign.job, sign.run, sign.count = job, run, 0
                    yield sign

    def of_pool(self, scene: Scene) -> Iterator[Noticed]:
        for burst in scene.faults.of(Kind.NOTICE):
            sign = noticed(burst.evidence)
            if sign.notice.is_common:
                continue
            sign.count = burst.count
            if sign.notice.until_reconfig:
                last = scene.time(burst.last)
                sign.after = scene.next_reading_of_config(burst.last) - last
                sign.is_current = sign.after == inf
            yield sign

    def explains(
        self, sign: Noticed, scene: Scene
    ) -> Iterator[Starved | DaemonDown | HostDown | ShutOut | TooFewSlots | NoMatchmaking]:
        host, daemon = sign.host or "", sign.daemon
        match sign.notice.effect:
            case Effect.DAEMON_CANNOT_WORK:
                yield from (Starved(host, daemon), DaemonDown(host, daemon), ShutOut(host))
                if daemon in ("master", "shared_port", "schedd", "startd"):
                    yield HostDown(host)
            case Effect.FEWER_SLOTS:
                yield TooFewSlots(host)
            case Effect.NOTHING_IS_MATCHED:
                yield NoMatchmaking()

    def asks(self, sign: Noticed, scene: Scene) -> Iterator[HostDown]:
        if sign.notice.effect is Effect.NONE and not sign.notice.until_reconfig:
            yield HostDown(sign.host)

    def scope(self, signs: list[Noticed]) -> Scope:
        return signs[0].notice.scope

    def story(self, signs: list[Noticed], scene: Scene) -> Story:
        return story_of(signs, scene)

    def mended(self, sign: Noticed, scene: Scene) -> bool:
        notice = sign.notice
        if notice.until_reconfig:
            return not sign.is_current and not sign.run
        if notice.effect is Effect.RUN_FAILS:
            return scene.ran_well(sign.host, sign.last)
        if notice.effect is Effect.DAEMON_CANNOT_WORK:
            return scene.stayed_up(sign.host, sign.daemon, sign.last)
        return scene.next_reading_of_config(sign.evidence[-1]) < scene.now
