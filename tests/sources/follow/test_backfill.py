from condortui.sources.follow.backfill import allowances


def test_backfill_favours_daemon_logs_and_wastes_nothing():
    shares = allowances(
        {"StartLog": 10**7, "MasterLog": 100} | {f"StarterLog.slot{n}": 10**7 for n in range(30)}, 10**6
    )
    assert shares["MasterLog"] == 100 and shares["StartLog"] > 490_000 and sum(shares.values()) > 999_000
