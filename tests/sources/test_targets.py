from condortui.sources.targets import parse_targets


def test_targets():
    assert [target.host for target in parse_targets("ep[08-10,20].x")] == ["ep08.x", "ep09.x", "ep10.x", "ep20.x"]
    (target,) = parse_targets("admin@[2001:db8::1]:C:/condor/log")
    assert (target.user, target.host, target.log_dir) == ("admin", "2001:db8::1", "C:/condor/log")
