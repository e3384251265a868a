from condortui.model.intake import Chunk
from condortui.model.settings import Caps, Settings
from tests.helpers import NOW, as_json, dated, engine_of, kinds
from tests.samples import DENIAL, shadowed


def test_caps_keep_running_jobs_and_the_evidence_of_active_findings():
    engine = engine_of(
        {"ep1/StartLog": f"09:00:00 {DENIAL}x", "ap2/SchedLog": shadowed("1.0", "09:00:00", pid=1)},
        Settings(caps=Caps(events=100, finished_jobs=20, slot_history=10)),
    )
    for n in range(2, 400):
        at = f"{10 + n // 60}:{n % 60:02}:00"
        engine.accept(Chunk("ap2", "SchedLog", dated(shadowed(f"{n}.0", at, at, pid=n)), NOW))
        engine.accept(Chunk("ep1", "StartLog", dated(f"{at} slot1: Changing state: Owner -> Unclaimed"), NOW))
        if n % 10 == 9:
            engine.settle()
            list(engine.pool.trim())
    told, pool = as_json(engine), engine.pool
    assert 100 <= pool.store.size <= 113
    assert len(pool.hosts["ep1"].slots["slot1"].history) == 10
    assert 21 <= len(pool.ledger.accounts) == len(pool.jobs.by_id) <= 23
    assert told["jobs"][0]["status"] == "running" and told["jobs"][-1]["id"] == "ap2#399.0"
    assert kinds(told) == {"permission-denied"} and "PERMISSION DENIED" in told["findings"][0]["evidence"][0]["text"]
    assert "left out" in told["notes"][0]
