import re
import shlex
from collections.abc import Iterator

from condortui.diagnose.phrases import hosts_of
from condortui.diagnose.reasons import fullest, relayed_from, tells_of, trouble, words
from condortui.diagnose.scene import Scene
from condortui.diagnose.sign import Rule, Sign, Story
from condortui.model.job import Job
from condortui.model.kinds import Kind, Severity
from condortui.model.words import brief, listed

_WRITER = re.compile(r"(STARTER|SHADOW|SCHEDD) (?:at \S+ )?(?:- \|Error: writing|failed to write)|at (access point) ")
_PATH = re.compile(r"(?<![\w:/])/[\w./+-]+")


class DiskFull(Rule):
    """No space or quota is left.

    A full log partition cannot log that it is full. Its signs are exit status 44 and `dprintf_failure.*` files.
    """

    kind = "disk-full"
    symptom = "full disk", "full disks"

    def of_job(self, job: Job, scene: Scene) -> Iterator[Sign]:
        for run, events in trouble(job, Kind.DISK_FULL):
            best = fullest(events)
            writer = _WRITER.search(best.text)
            submit_side = writer[1] != "STARTER" if writer else best.log.daemon in ("shadow", "schedd")
            host = (job.schedd or best.log.host) if submit_side or run is None else run.host or relayed_from(events)
            yield Sign((host, "data"), events[:3], host=host, job=job, run=run, detail=words(best))
        for run in job.runs:
            for event in run.events(Kind.STARTER_FAILED, Kind.SHADOW_EXITED) if run.troubled else ():
                if "44" in (event.fields.get("status"), event.fields.get("shadow_status")):
                    host = event.log.host
                    yield Sign(
                        (host, "log"), [event], host=host, job=job, run=run, inferred=True, explains=[("down", host)]
                    )

    def of_pool(self, scene: Scene) -> Iterator[Sign]:
        for burst in scene.faults.of(Kind.DISK_FULL, Kind.FATAL_ERROR, Kind.DAEMON_CRASH, Kind.CANNOT_LOG):
            event, host = burst.last, burst.last.log.host
            daemon = event.fields.get("daemon", event.log.daemon).lower()
            explains = [("crash", host, daemon), ("down", host)]
            sign = Sign((host, "log"), burst.evidence, host=host, count=burst.count, explains=explains, before=120)
            sign.facts = {"daemon": daemon}
            if event.kind is Kind.CANNOT_LOG:
                if not re.search(r"errno: (?!28|122)", event.text):
                    sign.severity, sign.inferred, sign.count, sign.explains = Severity.WARNING, True, 0, ()
                    yield sign
            elif event.fields.get("status") == "44":
                sign.inferred = True
                yield sign
            elif tells_of(event, Kind.DISK_FULL):
                sign.key, sign.detail = (host, "data"), words(event)
                yield sign

    def story(self, signs: list[Sign], scene: Scene) -> Story:
        host = hosts_of(signs)
        if not (detail := signs[0].detail):
            daemons = listed(sorted({sign.facts.get("daemon", "starter") for sign in signs}))
            return Story(
                f"{host} cannot write its HTCondor logs: the log partition is probably full",
                f"The {daemons} could not log and exited (status 44). A full partition cannot record "
                '"No space left on device", so this is inferred; a log folder that condor may not write '
                "looks the same.",
                f'On {host}, run `df -h "$(condor_config_val LOG)"` and `df -i` on the same folder, and free space. '
                "The master retries by itself; `condor_restart` skips its back-off.",
            )
        path = _PATH.search(detail)
        folder = re.sub(r"/dir_\d+.*|/[^/]*$", "", path[0]) if path else ""
        where = shlex.quote(folder) if folder else '"$(condor_config_val EXECUTE)" "$(condor_config_val SPOOL)"'
        quota = "quota" in detail.lower()
        return Story(
            f"{host} is out of {'quota' if quota else 'disk space'}" + (f" in {folder}" if folder else ""),
            f"A write failed: {brief(detail)}",
            f"On {host}, run `df -h {where}`{' and `quota` as the user' * quota}, and free space. If jobs fill it, "
            "raise their request_disk so that they match only slots with room. Then `condor_release` any held jobs.",
        )

    def mended(self, sign: Sign, scene: Scene) -> bool:
        return scene.ran_well(sign.host, sign.last) or scene.stayed_up(sign.host, sign.facts.get("daemon"), sign.last)
