"""Archives made in memory, from {path: bytes}."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from functools import partial

from tests.helpers import NOW

COMPRESSORS = {"gz": partial(gzip.compress, mtime=0), "bz2": bz2.compress, "xz": partial(lzma.compress, preset=1)}
FORMS = ("tar", "tar.gz", "tar.bz2", "tar.xz", "zip")


def packed(files, form="tar.gz", mtime=NOW):
    out = io.BytesIO()
    if form == "zip":
        with zipfile.ZipFile(out, "w") as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name, (2026, 12, 25, 13, 0, 0)), data, zipfile.ZIP_DEFLATED)
        return out.getvalue()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size, info.mtime = len(data), mtime
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue() if form == "tar" else COMPRESSORS[form.removeprefix("tar.")](out.getvalue())


def unpacked(path):
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file()}


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)
