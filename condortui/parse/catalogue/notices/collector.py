"""Notices in CollectorLog, which is also the log of the CCB server."""

from condortui.model.advice import Command
from condortui.model.logs.kinds import Severity
from condortui.model.logs.notice import Notice

NOTICES: tuple[Notice, ...] = (
    Notice(
        slug="queries-dropped",
        pattern=r"QueryWorker: dropping \w+ priority query request due to max pending",
        example="QueryWorker: dropping low priority query request due to max pending workers of 50 ( max 4 reserved 1 active 4 pending 50 )",
        what="the collector on {host} drops queries",
        why="too many are waiting",
        knobs=("COLLECTOR_QUERY_WORKERS", "COLLECTOR_QUERY_WORKERS_PENDING"),
        meaning="Tools such as condor_status fail. If the negotiator's queries are dropped, matchmaking waits too.",
        advice=(
            "Look in the Query info lines of CollectorLog for a client that asks too often. Raise COLLECTOR_QUERY_WORKERS if {host} has the cores and memory for it, or COLLECTOR_QUERY_WORKERS_PENDING for short bursts. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
    ),
    Notice(
        slug="queries-slow",
        pattern=r"QueryWorker: (?:dropping stale query request|max_worktime expired)",
        example="QueryWorker: dropping stale query request because client gone ( max 4 active 4 pending 12 )",
        what="the collector on {host} answers queries too slowly",
        knobs=("COLLECTOR_QUERY_WORKERS", "COLLECTOR_QUERY_MAX_WORKTIME"),
        meaning="A query was given up before its answer was complete.",
        advice=(
            "Look in the Query info lines of CollectorLog for slow or large queries. Raise COLLECTOR_QUERY_WORKERS if {host} has the cores and memory for it. COLLECTOR_QUERY_MAX_WORKTIME limits each answer.",
        ),
    ),
    Notice(
        slug="ccb-target-gone",
        pattern=r"CCB: rejecting request from .{1,1500}? because no daemon is currently registered",
        example="CCB: rejecting request from SCHEDD <192.0.2.11:9618> on <192.0.2.11:40112> for ccbid 12 because no daemon is currently registered with that id (perhaps it recently disconnected).",
        what="the CCB server on {host} was asked for a daemon that has gone",
        knobs=("CCB_HEARTBEAT_INTERVAL",),
        is_common=True,
        meaning="The daemon has exited or lost its connection, so nothing can reach it. A few of these are usual where glideins come and go.",
        advice=(
            "If the execute hosts are still running, look for a firewall or NAT that drops idle connections, and set CCB_HEARTBEAT_INTERVAL on those hosts below its timeout.",
        ),
    ),
    Notice(
        slug="ccb-limit-reached",
        pattern=r"CCB: refusing .{1,1500}? limit \((?P<knob>CCB_\w+)=",
        example="CCB: refusing streaming request from <192.0.2.11:40112>: at the streaming session limit (CCB_SERVER_MAX_STREAMING_SESSIONS=1000).",
        what="the CCB server on {host} has reached {knob}",
        knobs=("{knob}",),
        meaning="It refuses new connections to daemons behind it.",
        advice=(
            "Raise {knob}, or spread the hosts over more CCB servers. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        severity=Severity.ERROR,
    ),
    Notice(
        slug="ccb-address-changed",
        pattern=r"CCB: reconnect request from target daemon .{1,1500}? has wrong IP",
        example="CCB: reconnect request from target daemon <198.51.100.7:40112> with ccbid 12 has wrong IP! (expected IP=198.51.100.6)  - request denied",
        what="a daemon came back to the CCB server on {host} from another address",
        is_common=True,
        meaning="It gets a new CCB id, so its running jobs may not be able to reconnect.",
        advice=("If the host is yours, give it a steady outgoing address in its NAT.",),
    ),
    Notice(
        slug="ad-rejected",
        pattern=r"COLLECTOR_REQUIREMENTS VIOLATION: ",
        example="COLLECTOR_REQUIREMENTS VIOLATION: ClassAd from <192.0.2.21:40112> advertises inconsistent IP addresses: MyAddress=<192.0.2.21:9618>, StartdIpAddr=<192.0.2.99:9618>",
        what="the collector on {host} rejects an ad under COLLECTOR_REQUIREMENTS",
        knobs=("COLLECTOR_REQUIREMENTS",),
        meaning="The daemon that sent the ad is not in the pool.",
        advice=(
            "If the sender is one of your hosts, correct the attributes that it advertises. Otherwise the rule is doing its job.",
        ),
    ),
)
