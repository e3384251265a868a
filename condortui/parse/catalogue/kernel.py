"""Kernel lines about HTCondor's processes. A starter can die before it logs anything."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import ERROR, PID

# The kernel cuts names to 15 characters: `condor_starter.`, `condor_negotiat`.
_NAME = r"condor_(?P<process>[a-z_]+)[\w.]*"

# fmt: off
MESSAGES = (
    Message(Kind.KERNEL_FAULT, rf"{_NAME}\[{PID}\]:? (?P<reason>(?:segfault|general protection|trap ).*)", "condor_{process}: {reason}",
        "condor_starter[4107]: segfault at 8 ip 00007f00a0001000 sp 00007ffc00001000 error 4 in libcondor_utils_23_9_6.so", ERROR),
    Message(Kind.KERNEL_KILL, rf"Kill(?:ed)? process {PID}(?:, UID \d+,)? \({_NAME}\)", "the kernel killed condor_{process}: out of memory",
        "Killed process 4107 (condor_schedd) total-vm:9100000kB, anon-rss:8000000kB", ERROR),
    # A job is known by its cgroup, which is named after its slot.
    Message(Kind.KERNEL_KILL, r"(?:Task in |task_memcg=)\S{0,200}?condor_\S{0,200}?_(?P<process>slot)[\d_]+", "the kernel killed a job: out of memory",
        "Task in /htcondor/condor_var_lib_condor_execute_slot1_1@ep1 killed as a result of limit of /htcondor", ERROR),
)
