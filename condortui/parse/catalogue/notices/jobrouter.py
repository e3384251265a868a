"""Notices in JobRouterLog."""

from condortui.model.logs.kinds import Severity
from condortui.model.logs.notice import Lasts, Notice

NOTICES: tuple[Notice, ...] = (
    Notice(
        slug="old-route-syntax",
        pattern=r"JobRouter WARNING: .{1,200}? are no longer supported",
        example="JobRouter WARNING: JOB_ROUTER_DEFAULTS, JOB_ROUTER_ENTRIES are no longer supported. New configuration",
        what="the job router on {host} ignores routes in the old syntax",
        knobs=("JOB_ROUTER_ROUTE_NAMES",),
        meaning="Jobs that only those routes match stay idle.",
        advice=(
            "Write each route as JOB_ROUTER_ROUTE_<name>, and list the names in JOB_ROUTER_ROUTE_NAMES. Then reconfigure the job router.",
        ),
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
    Notice(
        slug="no-routes",
        pattern=r"JobRouter WARNING: JOB_ROUTER_ROUTE_NAMES is not defined",
        example="JobRouter WARNING: JOB_ROUTER_ROUTE_NAMES is not defined, so job routing will not take place.",
        what="the job router on {host} has no routes",
        knobs=("JOB_ROUTER_ROUTE_NAMES",),
        meaning="No job is routed.",
        advice=("List the routes in JOB_ROUTER_ROUTE_NAMES. Then reconfigure the job router.",),
        severity=Severity.ERROR,
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
    Notice(
        slug="route-invalid",
        pattern=r"(?:Ignoring route entry in JOB_ROUTER_ROUTE_|JOB_ROUTER_ROUTE_|route ')(?P<name>[^\s']+)(?:$| definition is empty|' from JOB_ROUTER_ROUTE_NAMES not found)",
        example="route 'Slurm' from JOB_ROUTER_ROUTE_NAMES not found in the routing table.",
        what="the job router on {host} cannot use the route {name}",
        knobs=("JOB_ROUTER_ROUTE_{name}", "JOB_ROUTER_ROUTE_NAMES"),
        meaning="It is missing, empty or not valid. Jobs that only it would match stay idle.",
        advice=(
            "Correct JOB_ROUTER_ROUTE_{name}, or take the name out of JOB_ROUTER_ROUTE_NAMES. Then reconfigure the job router.",
        ),
        lasts=Lasts.UNTIL_NEW_CONFIG,
    ),
    Notice(
        slug="route-fails",
        # HTCondor 25.14 logs this with no message for each job that it routes well.
        pattern=r"(?:JobRouter failure in pre-route transform |JobRouter failure in post-route transform |ERROR in route )(?P<name>[^\s:]++)(?! : *$)",
        example="ERROR in route Slurm : bad expression",
        what="the job router on {host} cannot apply {name} to a job",
        meaning="The job is not routed.",
        advice=("Correct that route or transform. Then reconfigure the job router.",),
        severity=Severity.ERROR,
    ),
    Notice(
        slug="route-token-failed",
        pattern=r"(?:Ignoring invalid \S+ IDTOKEN config|failed to create token )",
        example="failed to create token glidein : No signing key POOL",
        what="the job router on {host} cannot make a token for routed jobs",
        meaning="Routes that send that token fail.",
        advice=("Check the token's JOB_ROUTER_CREATE_IDTOKEN_ knob, and that the signing key that it names exists.",),
        severity=Severity.ERROR,
    ),
    Notice(
        slug="router-finds-no-schedd",
        pattern=r"(?:ERROR \(pool |ERROR \(schedd )[^)\n]*\) Can't find address of schedd",
        example="ERROR (pool ce.example.org) Can't find address of schedd",
        what="the job router on {host} cannot find its schedd",
        knobs=("JOB_ROUTER_SCHEDD2_NAME", "JOB_ROUTER_SCHEDD2_POOL"),
        meaning="It could not look the schedd up in the collector, so jobs are not routed.",
        advice=(
            "Check JOB_ROUTER_SCHEDD2_NAME and JOB_ROUTER_SCHEDD2_POOL, and their SCHEDD1 forms: the pool's name must resolve, and its collector must list that schedd.",
        ),
    ),
)
