from dataclasses import fields

import pytest

from condortui.cli.options import Options

NOTHING = {field.name: () if "tuple" in str(field.type) else None for field in fields(Options)}


@pytest.mark.parametrize(
    ("given", "label"),
    [
        ({"discover": "cm"}, "lab"),
        ({"discover": "another"}, ""),
        ({"discover": "cm", "ssh_config": "none"}, ""),
        ({"discover": "cm", "ssh_config": __file__}, "lab"),
        ({"discover": "cm", "sources": ("ep9",)}, ""),
    ],
)
def test_discovering_a_named_pools_manager_means_that_pool(tmp_path, given, label):
    (file := tmp_path / "config.toml").write_text(f'ssh.config = "{__file__}"\n[pools.lab]\ndiscover = "cm"\n')
    plan, _ = Options(**NOTHING | given | {"config_file": file}).resolve()
    assert plan.label == label
