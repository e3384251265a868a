"""Notices in NegotiatorLog."""

from condortui.model.advice import Command
from condortui.model.logs.notice import Lasts, Notice

NOTICES: tuple[Notice, ...] = (
    Notice(
        pattern=r"Error: Ignoring (?:submitter|schedd) for this cycle",
        example="Error: Ignoring submitter for this cycle",
        summary="the negotiator on {host} skipped a submitter",
        is_common=True,
        meaning="Its talk with that submitter's schedd failed, so those jobs got no more matches in that cycle.",
        advice=(
            "The lines before this one in NegotiatorLog name the schedd. Read its SchedLog for the same moment: it may have been down, busy, or refusing the negotiator.",
        ),
    ),
    Notice(
        pattern=r"Negotiation with (?P<submitter>\S+) skipped because MAX_TIME_PER_CYCLE",
        example="Negotiation with alice@pool.test skipped because MAX_TIME_PER_CYCLE of 1200 secs exceeded",
        summary="negotiation cycles on {host} run out of time",
        meaning="The cycle ended before the turn of {submitter}, whose jobs stay idle.",
        advice=(
            "Look in NegotiatorLog for the submitter or schedd that takes the time. Lower NEGOTIATOR_MAX_TIME_PER_SCHEDD to contain it, or raise NEGOTIATOR_MAX_TIME_PER_CYCLE. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
    ),
    Notice(
        pattern=r"(?:Negotiation with \S+ skipped because of time limits|Reached deadline for .{1,1500}? after \d+ sec)",
        example="Negotiation with alice@pool.test skipped because of time limits:",
        summary="the negotiator on {host} ran out of time for a submitter",
        is_common=True,
        meaning="Some of that submitter's jobs were not considered. A slow schedd, or many jobs that all differ, can cause this.",
        advice=(
            "Check the load on that submitter's schedd. If it is well, raise NEGOTIATOR_MAX_TIME_PER_SUBMITTER or NEGOTIATOR_MAX_TIME_PER_SCHEDD, whichever the log's next line shows was reached. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
    ),
    Notice(
        pattern=r"Failed to evaluate (?P<knob>(?:NEGOTIATOR|PREEMPTION)_\w+) expression",
        example="Failed to evaluate NEGOTIATOR_PRE_JOB_RANK expression to a float.",
        summary="{knob} on {host} does not give a number",
        meaning="Slots for which it fails are ranked last.",
        advice=(
            "Make {knob} give a number even where an attribute is undefined. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
    ),
    Notice(
        pattern=r"(?:Error parsing |Can't compile )(?P<knob>[A-Z]+_[A-Z_]+) ",
        example="Error parsing NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT expression: State ==",
        summary="the negotiator on {host} ignores {knob}: it does not parse",
        meaning="Matchmaking goes on without it.",
        advice=("Correct {knob}. Then run ", Command("condor_reconfig"), " on {host}."),
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
    Notice(
        pattern=r"WARNING: 0 out of [1-9]\d* slots match (?P<knob>\w+)",
        example="WARNING: 0 out of 64 slots match NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT",
        summary="no slot matches {knob} on {host}",
        meaning="The negotiator counts the pool as empty when it works out shares and quotas.",
        advice=("Correct {knob}, or remove it. Then run ", Command("condor_reconfig"), " on {host}."),
    ),
    Notice(
        pattern=r"group quotas: (?:WARNING: ignoring (?:duplicate )?group name|ERROR: group name )",
        example="group quotas: WARNING: ignoring group name group_physics.cms with missing parent group_physics",
        summary="the negotiator on {host} ignores an entry of GROUP_NAMES",
        meaning="That entry gives no group a quota.",
        advice=(
            "In GROUP_NAMES, list each group once, and list the parent of every subgroup. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
    Notice(
        pattern=r'group quotas: WARNING: no quota specified for group "(?P<group>[^"\n]*)"',
        example='group quotas: WARNING: no quota specified for group "group_physics", defaulting to zero',
        summary="group {group} has no quota on {host}",
        meaning="Its jobs run only on surplus, and only if the group accepts surplus.",
        advice=(
            "Set GROUP_QUOTA_{group} or GROUP_QUOTA_DYNAMIC_{group}. Set it to 0 if that is meant. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
    Notice(
        pattern=r"Warning: NEGOTIATOR_MATCH_EXPRS references a macro '(?P<name>[^'\n]*)'",
        example="Warning: NEGOTIATOR_MATCH_EXPRS references a macro 'Site' which is not defined in the configuration file.",
        summary="NEGOTIATOR_MATCH_EXPRS on {host} names {name}, which is not set",
        meaning="Matched jobs do not get that attribute.",
        advice=(
            "Define {name}, or take it out of NEGOTIATOR_MATCH_EXPRS. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
)
