"""File transfer, which the schedd, the shadow and the starter all do."""

from condortui.model.logs.event import Message
from condortui.model.logs.kinds import Kind
from condortui.parse.catalogue.shapes import ERROR

# fmt: off
MESSAGES = (
    Message(Kind.TRANSFER_FAILED, r"(?:DoUpload: |DoDownload: )(?:\(Condor error code \d+, subcode \d+\) |consuming rest of transfer[^:\n]*: )?(?P<reason>[A-Z_]+ (?:at \S+ )?(?:failed|- ).*)", "transfer failed: {reason}",
        "DoDownload: STARTER at 192.0.2.21 failed to send file(s) to <192.0.2.11:9618>: |Error: reading from file /var/lib/condor/execute/dir_55/result.dat: (errno 2) No such file or directory", ERROR),
    Message(Kind.TRANSFER_FAILED, r"(?:File transfer failed|Failed to transfer files)(?:: (?P<reason>.*))?", "transfer failed: {reason}",
        "File transfer failed (status=0).", ERROR),
    # Most FILETRANSFER lines are routine. A failure has an error number, a missing plugin or a bad exit status.
    Message(Kind.TRANSFER_FAILED, r"FILETRANSFER: ?(?P<reason>(?:\d+:|plugin for type \S+ not found|.{0,200}?(?:non-zero exit|returned [1-9])).*)", "transfer plugin failed: {reason}",
        "FILETRANSFER: plugin for type s3 not found!", ERROR),
    Message(Kind.TRANSFER_FAILED, r"ReliSock::put_file\w*(?:\(\))?: (?P<reason>Failed to (?:stat|open) file .*)", "transfer failed: {reason}",
        "ReliSock::put_file_with_permissions(): Failed to stat file '/home/alice/in.dat': No such file or directory (errno: 2, si_error: 1)", ERROR),
    Message(Kind.TRANSFER_FAILED, r"ReliSock::(?:get|put)_x509_delegation\(\): (?P<reason>delegation failed.*)", "transfer failed: {reason}",
        "ReliSock::put_x509_delegation(): delegation failed: x509_send_delegation failed", ERROR),
)
