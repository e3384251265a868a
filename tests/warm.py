"""What the fork server of `forked.py` does once, so that none of its children has to."""

import gc
from importlib import import_module

gc.disable()
for name in ("tests.forked", "tests.fallback_sshd", "condortui.sources.ssh.fleet", "condortui.ui.app"):
    import_module(name)
helpers = import_module("tests.helpers")
helpers.as_json(helpers.read(helpers.RECORDINGS / "incident.tar.xz"))  # Most patterns are compiled at their first use.
gc.freeze()
gc.enable()
