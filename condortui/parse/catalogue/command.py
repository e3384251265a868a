"""The errors that HTCondor's tools print. Each is one line here, with bars between its parts. The first that fits wins.

A story may also use the blank {whom}, which is the daemon that the tool was calling.
"""

from functools import partial

from condortui.model.advice import Command
from condortui.model.finding import Scope
from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.model.logs.notice import Notice
from condortui.parse.catalogue.shapes import ERROR, WARNING

_failed = partial(Notice, kind=Kind.COMMAND_FAILED, severity=ERROR)
_the_users_to_mend = partial(Notice, kind=Kind.COMMAND_FAILED, scope=Scope.JOB)
_SEE_IF_IT_RUNS = (
    "On its host, ",
    Command("condor_who", "-quick"),
    " shows whether it runs. If it does not, paste the end of MasterLog there, or the output of ",
    Command("systemctl", "status", "condor"),
    ".",
)

# fmt: off
MESSAGES = (
    Message(Kind.DENIED_BY_PEER, r'Received "DENIED" from server for user (?P<user>[^\s|]+?)(?: using method (?P<method>\w+))?\.?(?:[| ]|$)', "the command was DENIED to {user}",
        'Received "DENIED" from server for user alice@pool.test using method FS.|Can\'t send Reconfig command to local master', WARNING),
    Message(Kind.AUTHENTICATION_FAILED, r"(?P<reason>AUTHENTICATE:\d+:.*)", "the command could not authenticate",
        "AUTHENTICATE:1003:Failed to authenticate with any method|AUTHENTICATE:1004:Failed to authenticate using FS", ERROR),
    _failed(
        slug="command-config-broken",
        pattern=r"(?:Configuration Error |Config source Error ).*?(?:config source |\")(?P<file>[^\s\"|]+)",
        example="Configuration Error Line 1 while reading config source /etc/condor/config.d/60-site.conf",
        what="HTCondor's config does not parse",
        why="{file}",
        meaning="No command works on that host, and no daemon can start or be reconfigured there.",
        advice=("Correct that line of {file}. Then check it with ", Command("condor_config_val", "-summary"), "."),
    ),
    _failed(
        slug="command-finds-no-config",
        pattern=r"Neither the environment variable CONDOR_CONFIG",
        example="Neither the environment variable CONDOR_CONFIG, /etc/condor/, nor ~condor/ contain a condor_config source.",
        what="a command finds no HTCondor config",
        meaning="It looked in CONDOR_CONFIG and in the usual folders.",
        advice=("Set CONDOR_CONFIG to the path of condor_config, and check that the user may read that file.",),
    ),
    _failed(
        slug="command-unknown-host",
        pattern=r"unknown host (?P<name>[^\s|]+)",
        example="unknown host cm.pool.test",
        what="a command cannot resolve the name {name}",
        meaning="The name comes from its -pool or -name option, or else from COLLECTOR_HOST.",
        advice=("Correct the name if it is misspelt. Otherwise check DNS and /etc/hosts where the command ran.",),
    ),
    _failed(
        slug="command-cannot-connect",
        pattern=r"(?:CEDAR:6001:|SECMAN:2003:|Couldn't contact the |can't connect to |Can't connect to |Could not fetch )",
        example="CEDAR:6001:Failed to connect to <192.0.2.10:9618>",
        what="a command cannot reach {whom}",
        meaning="The text does not say whether that daemon was down, or the network in between.",
        advice=(*_SEE_IF_IT_RUNS, " If it runs, check that its port is open from where the command ran, and read its log."),
    ),
    _failed(
        slug="command-finds-no-daemon",
        pattern=r"(?:Can't find address |Collector has no record |Error: \(null\))",
        example="Can't find address of local schedd",
        what="a command cannot find {whom}",
        meaning="Either it does not run, or the command looked for it under another name or in another pool.",
        advice=(*_SEE_IF_IT_RUNS, " If it runs, check the name, and that ", Command("condor_status", "-any"), " lists it."),
    ),
    _failed(
        slug="command-gets-no-answer",
        pattern=r"(?:SECMAN:20|CEDAR:60|-- Failed to fetch ads|Failed to connect to |Can't send |communication error)",
        example="SECMAN:2007:Failed to end classad message.",
        what="a command got no answer from {whom}",
        meaning="The daemon may be too busy, or may have hung up on a client whose security settings it does not accept.",
        advice=("That daemon's log says which, at the time of the command. Paste those lines.",),
    ),
    _the_users_to_mend(
        slug="submit-over-a-limit",
        pattern=r"would exceed (?P<knob>MAX_\w+)",
        example="would exceed MAX_JOBS_PER_OWNER",
        what="the schedd refused a submit",
        why="it would exceed {knob}",
        meaning="That is a limit in the access point's config.",
        advice=("Submit fewer jobs at once, or add max_idle to the submit file. Only if the limit is too low, raise {knob}.",),
    ),
    _the_users_to_mend(
        slug="submit-not-committed",
        pattern=r"Failed to commit job submission into the queue\.?(?:[| ](?:ERROR: )?(?P<reason>.+))?",
        example="Failed to commit job submission into the queue.|ERROR: One core for each job, please",
        what="the schedd refused a submit",
        why="{reason}",
        meaning="A submit requirement or a job transform on the access point usually does that.",
        advice=("Change the job to fit it. If the rule is wrong, it is one of SUBMIT_REQUIREMENT_NAMES or JOB_TRANSFORM_NAMES there.",),
    ),
    _the_users_to_mend(
        slug="submit-file-wrong",
        pattern=r"ERROR: (?P<reason>(?:on Line |Parse error|Executable file |Can't (?:access|open) |No such directory|Failed to parse)[^|]*)",
        example="ERROR: Executable file missing.sh does not exist",
        what="condor_submit refused a job",
        why="{reason}",
        meaning="The fault is in the submit file, or in a file that it names. Nothing was queued.",
        advice=("Correct that, and submit again.",),
    ),
    _failed(
        slug="command-failed",
        pattern=r"(?:ERROR|Error|AUTHENTICATE|SECMAN|CEDAR|SCHEDD|STARTD|DAEMON|DCS|DCStartd|GSI|SSL|TOKEN|FS):? *(?P<reason>.*)",
        example="ERROR: the widget is stuck",
        what="a command failed",
        why="{reason}",
        meaning="We do not know this error.",
        advice=("Run it again with -debug and with _CONDOR_TOOL_DEBUG=D_FULLDEBUG in its environment, and paste all that it prints.",),
        severity=WARNING,
    ),
)
# fmt: on
