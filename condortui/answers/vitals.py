"""Asks a collector for the vital signs of daemons, and for the negotiator's accounts of users and groups."""

import shlex

from condortui.answers.query import Query, ads_query
from condortui.answers.rows import Row, Table
from condortui.model.answer import Question
from condortui.model.condor.ads import DAEMON_OF_AD, AdType
from condortui.model.condor.vitals import FairShare, PoolVitals, Vital, VitalSigns

_ACCOUNTING = "Accounting"
_NO_GROUP = "<none>"
_COLUMNS = {
    Vital.DUTY_CYCLE: "RecentDaemonCoreDutyCycle",
    Vital.LOST_UPDATES: "RecentUpdatesLostRatio",
    Vital.CYCLE_SECONDS: "LastNegotiationCycleDuration0",
    Vital.SUBMITTERS_OUT_OF_TIME: "SubmittersOutOfTime",
    Vital.SHADOWS: "ShadowsRunning",
    Vital.MAX_JOBS_RUNNING: "MaxJobsRunning",
    Vital.TRANSFERS: "Transfers",
    Vital.TRANSFERS_WAITING: "TransfersWaiting",
    Vital.TRANSFER_WAIT_SECONDS: "TransferWaitTime",
}
_OTHER_COLUMNS = (
    "MyType", "Name", "Machine", "LastHeardFrom", "DaemonStartTime", "IsAccountingGroup", "AccountingGroup",
    "Priority", "PriorityFactor", "WeightedResourcesUsed", "EffectiveQuota", "SurplusPolicy", "SubmitterShare",
    "Requested",
)  # fmt: skip
_EXPRESSIONS = {
    "SubmittersOutOfTime": "size(split(LastNegotiationCycleSubmittersOutOfTime0))",
    "Transfers": "TransferQueueNumUploading + TransferQueueNumDownloading",
    "TransfersWaiting": "TransferQueueNumWaitingToUpload + TransferQueueNumWaitingToDownload",
    "TransferWaitTime": "TransferQueueUploadWaitTime > TransferQueueDownloadWaitTime"
    " ? TransferQueueUploadWaitTime : TransferQueueDownloadWaitTime",
}


def vitals_query() -> Query:
    types = (AdType.COLLECTOR, AdType.NEGOTIATOR, AdType.SCHEDD, _ACCOUNTING)
    constraint = shlex.quote(" || ".join(f'MyType == "{one}"' for one in types))
    columns = (*_OTHER_COLUMNS, *_COLUMNS.values())
    return ads_query(Question.VITALS, "condor_status -any", f"-constraint {constraint}", columns, _EXPRESSIONS)


def pool_vitals(table: Table) -> PoolVitals:
    ads = list(table.read(_ad))
    daemons = tuple(ad for ad in ads if isinstance(ad, VitalSigns))
    return PoolVitals(daemons, tuple(ad for ad in ads if isinstance(ad, FairShare)))


def _ad(row: Row) -> VitalSigns | FairShare | None:
    ad_type, name = row.text("MyType"), row.text("Name")
    if ad_type is None or name is None:
        raise row.unexpected()
    if ad_type == _ACCOUNTING:
        return fair_share(row)
    if ad_type not in DAEMON_OF_AD:
        return None
    return VitalSigns(
        daemon=DAEMON_OF_AD[ad_type],
        name=name,
        machine=row.text("Machine") or name,
        last_heard=row.instant("LastHeardFrom"),
        started=row.instant("DaemonStartTime"),
        figures={vital: figure for vital, column in _COLUMNS.items() if (figure := row.real(column)) is not None},
    )


def fair_share(row: Row) -> FairShare:
    group = row.text("AccountingGroup")
    return FairShare(
        name=row.text("Name") or "",
        is_group=row.is_true("IsAccountingGroup"),
        group=None if group == _NO_GROUP else group,
        priority=row.real("Priority"),
        factor=row.real("PriorityFactor"),
        cores_used=row.real("WeightedResourcesUsed"),
        quota=row.real("EffectiveQuota"),
        takes_surplus=row.text("SurplusPolicy") != "no",
        share=row.real("SubmitterShare"),
        cores_wanted=row.real("Requested"),
    )
