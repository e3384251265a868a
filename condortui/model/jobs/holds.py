"""Why a job was held, in everyday words, and what to change before it is released."""

import re

from condortui.model.condor.codes import HoldCode
from condortui.model.jobs.limits import limit_in
from condortui.model.logs.reason import Reason
from condortui.model.words import brief, length_of_time

_TOO_LONG = re.compile(
    r"The job exceeded allowed (?P<what>job|execute) duration of "
    r"(?:(?P<days>\d+)\+)?(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>\d+)"
)
_BY_HAND = re.compile(r"via condor_hold \(by user (?P<user>[^\s)]+)\)$")
_BY_POLICY = re.compile(
    r"The (?:job attribute|system macro) (?P<name>\w+) expression '(?P<expression>.*)' evaluated to TRUE"
)

_IN_A_SITES_WORDS = (HoldCode.STARTD_POLICY, HoldCode.SYSTEM_POLICY, HoldCode.OUT_OF_RESOURCES)
_CHANGES: dict[HoldCode | None, str] = {
    HoldCode.JOB_POLICY: "The job's own periodic_hold or on_exit_hold did this. Its owner must decide what to change.",
    HoldCode.JOB_POLICY_UNDEFINED: "Correct the job's policy expression, which uses an attribute that does not exist.",
    HoldCode.BAD_CREDENTIAL: "Renew the job's credential.",
    HoldCode.CANNOT_OPEN_OUTPUT: "Create the folder for the job's output or error file, or let its user write there.",
    HoldCode.CANNOT_OPEN_INPUT: "Correct the path of the job's input file, or let its user read it.",
    HoldCode.CANNOT_STREAM_OUTPUT: "Let the job's user write its output file on the access point.",
    HoldCode.CANNOT_STREAM_INPUT: "Let the job's user read its input file on the access point.",
    HoldCode.BAD_IWD: "Create the job's initialdir, or let its user enter it.",
    HoldCode.PREPARE_HOOK: "Fix the HOOK_PREPARE_JOB program on the execute host.",
    HoldCode.SHADOW_PREPARE_HOOK: "Fix the shadow's HOOK_PREPARE_JOB program on the access point.",
    HoldCode.MISSED_DEFERRAL: "Give the job a later deferral_time, or a wider deferral_window.",
    HoldCode.STARTD_POLICY: "WANT_HOLD on the execute host did this. Correct it, or change the job to fit it.",
    HoldCode.CANNOT_OPEN_JOB_LOG: "Create the folder for the job's log file, or let its user write there.",
    HoldCode.BAD_USER_ACCOUNT: "Create or unlock the user's account.",
    HoldCode.BAD_CRON: "Correct the job's cron_ settings.",
    HoldCode.SYSTEM_POLICY: "SYSTEM_PERIODIC_HOLD on the access point did this. Change the job to fit that policy.",
    HoldCode.SYSTEM_POLICY_UNDEFINED: "Correct SYSTEM_PERIODIC_HOLD, which uses an attribute that does not exist.",
    HoldCode.OUT_OF_RESOURCES: "Raise the job's request for that resource.",
    HoldCode.PRE_SCRIPT: "Fix the job's PreCmd.",
    HoldCode.POST_SCRIPT: "Fix the job's PostCmd.",
    HoldCode.JOB_DURATION: "Raise allowed_job_duration.",
    HoldCode.EXECUTE_DURATION: "Raise allowed_execute_duration.",
    HoldCode.USER_REQUEST: "Someone held it on purpose. Ask them before you release it.",
    HoldCode.GLOBUS_ERROR: "Look up the subcode, which is the remote Globus service's own error number.",
    HoldCode.FAILED_TO_START: "Check that the job's executable exists, and can be run on the execute host.",
    HoldCode.BAD_TRANSFER_ACK: "Check the network between the access point and the execute host.",
    HoldCode.TRANSFER_OUTPUT: "Check that the job writes all of transfer_output_files, and they can be stored.",
    HoldCode.TRANSFER_INPUT: "Check that the job's user can read every file and URL in transfer_input_files.",
    HoldCode.SUBMITTED_ON_HOLD: "Nothing is wrong: the submit file has hold = true.",
    HoldCode.SPOOLING_INPUT: "Wait until the job's input has arrived.",
    HoldCode.SHADOW_MISMATCH: "Change the job's universe to one that this access point supports.",
    HoldCode.BAD_TRANSFER_GO_AHEAD: "Check the network between the access point and the execute host.",
    HoldCode.NO_SUITABLE_SHADOW: "Check that SHADOW on the access point names one that supports the job's universe.",
    HoldCode.GLEXEC_TO_USER: "Fix glexec on the execute host, or renew the job's proxy.",
    HoldCode.PRIVSEP_TO_USER: "Fix the PrivSep config on the execute host.",
    HoldCode.GLEXEC_TO_CONDOR: "Fix glexec on the execute host, or renew the job's proxy.",
    HoldCode.PRIVSEP_TO_CONDOR: "Fix the PrivSep config on the execute host.",
    HoldCode.INPUT_TOO_LARGE: "Send less input, or raise max_transfer_input_mb.",
    HoldCode.OUTPUT_TOO_LARGE: "Bring back less output, or raise max_transfer_output_mb.",
    HoldCode.BAD_DOCKER_IMAGE: "Correct docker_image, and check that the execute host can pull and run it.",
    HoldCode.CHECKPOINT_FAILED: "Check that the job writes its checkpoint files, and that they can be stored.",
    HoldCode.EC2_USER_ERROR: "Correct the job's ec2_ settings or its key files.",
    HoldCode.EC2_INTERNAL_ERROR: "Read the GridmanagerLog on the access point.",
    HoldCode.EC2_ADMIN_ERROR: "Check EC2_GAHP on the access point, and read the GridmanagerLog there.",
    HoldCode.EC2_CONNECTION: "Check that the access point can reach the address in grid_resource.",
    HoldCode.EC2_SERVER_ERROR: "Wait until the EC2 service works again.",
    HoldCode.EC2_INSTANCE_LOST: "See at the EC2 service whether the instance still runs and costs money.",
    HoldCode.SINGULARITY_TEST: "Correct the job's container image, and check that Apptainer can run it.",
    HoldCode.CANNOT_SWITCH_GROUP: "Add the job's user to that group, or ask for a group that the user is in.",
}


def why_held(reason: Reason) -> str:
    """A clause about one job, such as "it ran longer than its allowed 10 s"."""
    if too_long := _TOO_LONG.match(reason.text):
        hours = int(too_long["days"] or 0) * 24 + int(too_long["hours"] or 0)
        seconds = (hours * 60 + int(too_long["minutes"])) * 60 + int(too_long["seconds"])
        return f"it ran longer than its allowed {length_of_time(seconds)}"
    if by_hand := _BY_HAND.match(reason.text):
        return f"{by_hand['user']} ran condor_hold"
    if by_policy := _BY_POLICY.match(reason.text):
        return f"{by_policy['name']} is true: {brief(by_policy['expression'])}"
    return brief(reason.text).rstrip(".")


def what_to_change(reason: Reason) -> str:
    code = reason.code
    if code is None and (too_long := _TOO_LONG.match(reason.text)):
        code = HoldCode.JOB_DURATION if too_long["what"] == "job" else HoldCode.EXECUTE_DURATION
    if (code is None or code in _IN_A_SITES_WORDS) and (limit := limit_in(reason.text)):
        return limit.advice
    return _CHANGES.get(code, "Fix what the reason names.")
