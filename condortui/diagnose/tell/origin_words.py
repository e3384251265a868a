"""What to say of where a clause that no slot meets came from: a host's config, or condor_submit."""

from typing import NamedTuple, assert_never

from condortui.diagnose.detect.scene import Scene
from condortui.diagnose.tell.knobs import where_set
from condortui.diagnose.tell.remedies import RECONFIG
from condortui.model.advice import Advice
from condortui.state.idle.misfits import Conflict, Misfit, Refusal
from condortui.state.idle.origins import ConfigOrigin, Source, attributes_in


class Explanation(NamedTuple):
    cause: str
    advice: Advice


def _needs(command: str, software: str) -> Explanation:
    return Explanation(
        f"condor_submit adds this requirement for {command}, and it is met only where {software} works.",
        Advice(f"Install {software} on the execute hosts, or submit the job again without {command}."),
    )


_MISSED = Explanation(
    "condor_submit adds this requirement for deferral_time or a cron schedule. The job has missed its time to start.",
    Advice("Remove the job, and submit it again with a later deferral_time or a longer deferral_window."),
)
_APPTAINER = _needs("container_image", "Apptainer")
_ADDED_BY_SUBMIT = {
    "filesystemdomain": Explanation(
        "condor_submit adds this requirement for a job that transfers no files, and so needs a shared file system.",
        Advice(
            "Set should_transfer_files = yes, remove the job and submit it again. If the hosts do share their files, "
            "give them the access point's FILESYSTEM_DOMAIN instead."
        ),
    ),
    "hasfiletransferpluginmethods": Explanation(
        "condor_submit adds this requirement for each kind of URL that the job transfers, which needs a plugin.",
        Advice(
            "Correct the URL's scheme and submit the job again, or add a plugin for it to FILETRANSFER_PLUGINS on the "
            "execute hosts."
        ),
    ),
    "deferraltime": Explanation(
        "condor_submit adds this requirement for deferral_time, which is in seconds since 1970. That time is far off.",
        Advice("Correct deferral_time, which may be in milliseconds. Then remove the job and submit it again."),
    ),
    "hasdocker": _needs("docker_image", "Docker"),
    "hascontainer": _needs("container_image", "Apptainer or Docker"),
    "hasdockerurl": _needs("container_image", "Apptainer or Docker"),
    "hassingularity": _APPTAINER,
    "hassif": _APPTAINER,
    "hassandboximage": _APPTAINER,
    "hasjava": _needs("universe = java", "Java"),
    "hasvm": _needs("universe = vm", "a hypervisor"),
}


def added_by_submit(misfit: Misfit) -> Explanation | None:
    """The job's owner did not write these clauses, and would not know them."""
    if isinstance(misfit, Refusal):
        return None
    names = attributes_in(misfit.lack if isinstance(misfit, Conflict) else misfit)
    if "deferralwindow" in map(str.lower, names):
        return _MISSED
    return next((_ADDED_BY_SUBMIT[name.lower()] for name in names if name.lower() in _ADDED_BY_SUBMIT), None)


def explained(origin: ConfigOrigin, scene: Scene) -> Explanation:
    host, knob = scene.name(origin.host, "the host"), origin.knob
    then = Advice(", then run ", RECONFIG, " there. ")
    setting = where_set(knob, origin.host, scene)
    match origin.source:
        case Source.ADDED_BY_THE_SITE:
            return Explanation(
                f"That probably comes from {knob} on {host}, and not from the submit file.",
                Advice(
                    f"If it is not meant, correct {knob} on {host}",
                    then,
                    "Jobs that are already in the queue keep it, so submit them again. ",
                    setting,
                ),
            )
        case Source.NOT_LISTED:
            return Explanation(
                f"The config of {host} sets {knob}, but its STARTD_ATTRS does not name it, so the slots lack it.",
                Advice(f"On {host}, add the line STARTD_ATTRS = $(STARTD_ATTRS) {knob}", then, setting),
            )
        case Source.NOT_SET:
            return Explanation(
                f"STARTD_ATTRS on {host} names {knob}, but no line there gives it a value.",
                Advice(f"On {host}, set {knob}", then, where_set("STARTD_ATTRS", origin.host, scene)),
            )
        case Source.NOT_TAKEN_IN:
            return Explanation(
                f"The config of {host} sets {knob} and names it in STARTD_ATTRS. Either the startd has not been "
                "reconfigured since, or the value is not a valid expression.",
                Advice(f"On {host}, check the value of {knob}", then, setting),
            )
        case Source.RELATED_KNOB:
            return Explanation(
                f"The cause may be {knob} on {host}, which is new or unusual there.",
                Advice(setting, " If that is not meant, correct it. Otherwise the job has to ask for something else."),
            )
        case _:
            assert_never(origin.source)
