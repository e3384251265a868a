"""A slot's size and remarks, in words."""

from condortui.views.job_facts import resources_in_words
from condortui.views.slots.slot_row import SlotRow


def size_words(slot: SlotRow) -> str:
    """`2 CPUs, 4 GB`, or for a partitionable slot `2 CPUs, 4 GB free`."""
    words = resources_in_words(slot.cpus, slot.memory_mb, slot.gpus, is_brief=True)
    return f"{words} free" if words and slot.partitionable else words


def drain_words(reason: str | None) -> str:
    return f"drain: {reason}" if reason else ""


def slot_details(slot: SlotRow) -> str:
    return drain_words(slot.drain_reason) or ", ".join(filter(None, (size_words(slot), slot.remark)))
