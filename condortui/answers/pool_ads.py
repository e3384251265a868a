"""Asks a collector or a startd for the ads of daemons and slots, and reads them."""

import shlex

from condortui.answers.query import Query, ads_query
from condortui.answers.rows import Row, Table
from condortui.model.answer import Question
from condortui.model.condor.ads import AdType, DaemonAd, KnownHost, PoolAds, SlotAd
from condortui.model.condor.slot_name import ONLY_SLOT
from condortui.model.condor.start import Closure
from condortui.model.logs.address import machine_name, slot_name

KNOWN_HOST_COLUMNS = ("Machine", "LastListed", "Withdrew")

# A drain does the same to Requirements. Any full slot's would evaluate to false, so the text is compared.
IS_STOPPING = 'unparse(Requirements) =?= "false" && Draining =!= true'

START_IS_FALSE = 'START =?= false && State =!= "Claimed" && SlotType =!= "Dynamic"'

_POOL_ATTRIBUTES = (
    "MyType", "Name", "Machine", "LastHeardFrom", "DaemonStartTime", "IsTransient", "State", "Activity",
    "EnteredCurrentActivity", "SlotType", "GlobalJobId", "RemoteOwner", "Cpus", "Memory", "GPUs", "TotalSlotCpus",
    "TotalSlotMemory", "TotalSlotGPUs", "TotalLoadAvg", "DrainReason", "SlotBrokenReason", "BackfillSlot",
    "IsDataSlot", "IsStopping", "OfflineGPUs", "AssignedGPUs", "UpdateSequenceNumber", "MasterAddress", "Disk",
    "TotalCpus", "TotalMemory", "DrainBegan", "DrainEnds", "CPUsUsage", "ResidentSetSize", "GPUsUsage", "FalseStart",
)  # fmt: skip
_CHANGING_HANDS = ("Matched", "Preempting")  # In these states a slot's Requirements are false, as on a stopping startd.
_EXPRESSIONS = {
    "IsTransient": "Offline =?= true || Absent =?= true || IS_GLIDEIN =?= true || GLIDEIN_Site =!= undefined",
    "IsStopping": IS_STOPPING,
    "AssignedGPUs": "size(OfflineGPUs) > 0 ? AssignedGPUs : undefined",  # It is long, and rarely needed.
    "MasterAddress": 'MyType == "DaemonMaster" ? MyAddress : undefined',
    "DrainBegan": "Draining =?= true ? LastDrainStartTime : undefined",
    "DrainEnds": "Draining =?= true ? ExpectedMachineGracefulDrainingCompletion : undefined",
    "FalseStart": f"{START_IS_FALSE} ? unparse(START) : undefined",
}


def collector_query() -> Query:
    types = " || ".join(f'MyType == "{ad_type}"' for ad_type in AdType)
    return ads_query(
        Question.COLLECTOR, "condor_status -any", f"-constraint {shlex.quote(types)}", _POOL_ATTRIBUTES, _EXPRESSIONS
    )


def startd_query(log_dir: str) -> Query:
    address = f'"$(head -1 {shlex.quote(f"{log_dir}/.startd_address")})"'
    return ads_query(Question.STARTD, "condor_status -direct", address, _POOL_ATTRIBUTES, _EXPRESSIONS)


def pool_ads(table: Table) -> PoolAds:
    ads = list(table.read(_ad))
    daemons = tuple(ad for ad in ads if isinstance(ad, DaemonAd))
    return PoolAds(daemons, slots=tuple(ad for ad in ads if isinstance(ad, SlotAd)))


def known_hosts(table: Table) -> tuple[KnownHost, ...]:
    return tuple(table.read(_known_host))


def _ad(row: Row) -> DaemonAd | SlotAd | None:
    ad_type, name = row.text("MyType"), row.text("Name")
    if ad_type is None or name is None:
        raise row.unexpected()
    machine = row.text("Machine") or machine_name(name)
    if ad_type in (AdType.SLOT, "Slot"):
        return _slot(row, name, machine)
    if ad_type not in list(AdType):
        return None
    heard, started = row.instant("LastHeardFrom"), row.instant("DaemonStartTime")
    address, updates = row.text("MasterAddress"), row.integer("UpdateSequenceNumber")
    return DaemonAd(AdType(ad_type), name, machine, heard, started, row.is_true("IsTransient"), address, updates)


def _slot(row: Row, name: str, machine: str) -> SlotAd:
    is_data_slot, is_drained = row.is_true("IsDataSlot"), row.text("State") == "Drained" or row.instant("DrainBegan")
    false_start = None if is_drained else row.text("FalseStart")  # A drain sets START to false for its own time.
    return SlotAd(
        name=slot_name(name) or ONLY_SLOT,
        machine=machine,
        state=row.text("State") or "Unknown",
        activity=row.text("Activity") or "Idle",
        since=row.instant("EnteredCurrentActivity"),
        slot_type=row.text("SlotType") or "Static",
        last_heard=row.instant("LastHeardFrom"),
        started=row.instant("DaemonStartTime"),
        is_transient=row.is_true("IsTransient"),
        global_job_id=None if is_data_slot else row.text("GlobalJobId"),  # It keeps the id of the job that made it.
        owner=row.text("RemoteOwner"),
        cpus=row.integer("Cpus"),
        memory_mb=row.integer("Memory"),
        gpus=row.integer("GPUs"),
        total_cpus=row.integer("TotalSlotCpus"),
        total_memory_mb=row.integer("TotalSlotMemory"),
        total_gpus=_online_gpus(row),
        load=row.real("TotalLoadAvg"),
        drain_reason=row.text("DrainReason"),
        broken_reason=row.text("SlotBrokenReason"),
        is_backfill=row.is_true("BackfillSlot"),
        is_data_slot=is_data_slot,
        is_stopping=row.is_true("IsStopping") and row.text("State") not in _CHANGING_HANDS,
        updates=row.integer("UpdateSequenceNumber"),
        disk_kb=row.integer("Disk"),
        host_cpus=row.integer("TotalCpus"),
        host_memory_mb=row.integer("TotalMemory"),
        drain_began=row.instant("DrainBegan"),
        drain_ends=row.instant("DrainEnds"),
        cpus_used=row.real("CPUsUsage"),
        resident_set_kb=row.integer("ResidentSetSize"),
        gpus_used=row.real("GPUsUsage"),
        false_start=false_start,
        closure=Closure("false") if false_start == "false" else None,
    )


def _online_gpus(row: Row) -> int | None:
    """TotalSlotGPUs still counts a GPU that a reconfig took offline."""
    total, assigned = row.integer("TotalSlotGPUs"), row.text("AssignedGPUs")
    if not total or not assigned:
        return total
    offline = (row.text("OfflineGPUs") or "").split(",")
    return max(0, total - sum(gpu in offline for gpu in assigned.split(",")))


def _known_host(row: Row) -> KnownHost:
    name, last_listed = row.text("Machine"), row.instant("LastListed")
    if not name or not last_listed:
        raise row.unexpected()
    return KnownHost(name, last_listed, row.is_true("Withdrew"))
