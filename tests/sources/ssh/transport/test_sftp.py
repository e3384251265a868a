"""Over a real server, an SFTP folder must give what a local one gives."""

from contextlib import closing

from condortui.model.settings import Ssh
from condortui.sources.follow.folder import LocalFolder, Span, Stat
from condortui.sources.ssh.session import Sessions
from condortui.sources.ssh.transport.prompts import Prompter
from condortui.sources.targets import Target
from tests.helpers import numbered


def test_a_long_listing_with_links_and_a_large_batch_of_reads(sshd, logs):
    for n in range(700):
        (logs / f"StarterLog.slot{n}").write_text(numbered(n, n + 1))
    (logs / "MasterLog").write_text(numbered(0, 3000))
    (logs / "subfolder").mkdir()
    (logs / "subfolder" / "elsewhere").write_text(numbered(0, 3000))
    (logs / "SchedLog").symlink_to(logs / "subfolder" / "elsewhere")
    (logs / "link to a folder").symlink_to(logs / "subfolder")
    spans = [Span(f"StarterLog.slot{n}", 3, 100) for n in range(100)]
    spans += [Span("MasterLog", 0, 0), Span("MasterLog", 5, 70_000), Span("SchedLog", 100_000, 70_000)]
    local = LocalFolder(logs)

    sessions = Sessions(Ssh(config=str(sshd.start().config)), Prompter(None))
    session = sessions.open(Target("ep1", "ep1", log_dir=str(logs)), "paramiko", sudo=False)
    with closing(session.connection):
        expected = {name: Stat(stat.size, int(stat.mtime)) for name, stat in local.listing().items()}
        assert session.folder.listing() == expected
        missing, *replies = session.folder.read([Span("missing", 0, 1), *spans])
    assert isinstance(missing, FileNotFoundError)
    assert replies == local.read(spans)
