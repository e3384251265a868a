"""The analysis runs for real here, with a `condor_status` that gives some ads and then shows what it was given back."""

import subprocess

from condortui.answers.analysis import analysis

# From HTCondor 25.14: a partitionable slot whose devices are all busy or offline.
BUSY = """\
AssignedFpgas = "fa,fb"
AssignedGPUs = "GPU-a0223334,GPU-b1223334,GPU-c2223334"
AvailableFpgas = {  }
AvailableGPUs = {  }
ChildGPUs = { 0,1,1,0,0,0 }
Cpus = 2
Fpgas = 0
GPUs = 0
NumDynamicSlots = 7
OfflineGPUs = "GPU-c2223334"
Tokens = 0
TotalSlotCpus = 8
TotalSlotFpgas = 2
TotalSlotGPUs = 3
TotalSlots = 8
TotalSlotTokens = 2
"""
PLAIN = 'AssignedTo = "physics"\nCpus = 1\nTotalSlotCpus = 1\n'
STAND_IN = 'condor_status() { if [ "$1" = -long ]; then printf %s "$ADS"; else cat; fi; }\n'


def judged_ads(*ads):
    script = STAND_IN + analysis("ap1#1.0", {"Requirements": "true"}).script
    environment = {"PATH": "/usr/bin:/bin", "ADS": "\n".join(ads)}
    output = subprocess.run(["sh", "-c", script], env=environment, capture_output=True, text=True, check=True).stdout
    return [dict(line.split(" = ", 1) for line in ad.split("\n")) for ad in output.strip().split("\n\n")]


def test_a_slot_is_judged_with_all_of_its_devices_that_are_online():
    busy, plain = judged_ads(BUSY, PLAIN)
    assert busy["AvailableGPUs"] == "{ GPUs_GPU_a0223334, GPUs_GPU_b1223334 }"
    assert busy["AvailableFpgas"] == "{ Fpgas_fa, Fpgas_fb }"
    assert [busy[name] for name in ("Cpus", "GPUs", "Fpgas", "Tokens")] == ["8", "2", "2", "2"]
    assert (busy["NumDynamicSlots"], busy["ChildGPUs"]) == ("0", "{}")
    assert [name for name in plain if name.startswith("Available")] == []
