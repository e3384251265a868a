"""Harmless lines of the startd and the starter."""

from condortui.model.logs.event import Message
from condortui.parse.catalogue.harmless import claims, job_end, probes

LINES: tuple[Message, ...] = (*probes.LINES, *claims.LINES, *job_end.LINES)
