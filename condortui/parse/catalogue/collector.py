"""CollectorLog."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import WARNING

# fmt: off
MESSAGES = (
    Message(Kind.AD_RECEIVED, r'(?P<ad>MasterAd|ScheddAd|StartdAd|StartDaemonAd)\s*: (?:(?P<new>Inserting)|Updating) \S+ "< (?P<name>[^\s>]+)', "received an ad from {name}",
        'StartDaemonAd: Inserting ** "< ep1.pool.test >"'),
    Message(Kind.AD_RECEIVED, r'(?P<ad>MachineSlotAd): (?P<new>Inserting) \S+ "< (?P<name>slot1@[^\s>]+)', "received an ad from {name}",
        'MachineSlotAd: Inserting ** "< slot1@ep1.pool.test >"'),
    Message(Kind.AD_EXPIRED, r'\*\*\*\* Removing stale ad: "< (?P<name>[^\s>]+)', "the ad of {name} expired",
        '**** Removing stale ad: "< slot1@ep3.pool.test >"', WARNING),
)
