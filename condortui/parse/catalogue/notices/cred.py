"""Notices in CredLog."""

from condortui.model.advice import Command
from condortui.model.logs.kinds import Severity
from condortui.model.logs.notice import Notice

NOTICES: tuple[Notice, ...] = (
    Notice(
        slug="no-credential-directory",
        pattern=r"ERROR: got (?:STORE|GET)_CRED\w* but (?P<knob>SEC_CREDENTIAL_DIRECTORY\w*) (?:is )?not defined",
        example="ERROR: got STORE_CRED_USER_OAUTH but SEC_CREDENTIAL_DIRECTORY_OAUTH not defined!",
        what="the credd on {host} has nowhere to keep credentials",
        knobs=("{knob}",),
        meaning="{knob} is not set, so jobs that need such a credential cannot be submitted.",
        advice=(
            "If this host should keep them, set {knob} to a folder that only root can read, and run the matching credmon. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
        severity=Severity.ERROR,
    ),
    Notice(
        slug="oauth-service-not-set-up",
        pattern=r"check_creds: ERROR: (?P<knob>\S+) not configured for service (?P<service>\S+)",
        example="check_creds: ERROR: BOX_CLIENT_ID not configured for service box",
        what="the credd on {host} is not set up for the OAuth service {service}",
        knobs=("{knob}",),
        meaning="A submission that asked for it was refused.",
        advice=(
            "If the name in use_oauth_services is right and you offer that service, set {knob}. Then run ",
            Command("condor_reconfig"),
            " on {host}.",
        ),
    ),
    Notice(
        slug="oauth-secret-unreadable",
        pattern=r"check_creds: ERROR: could not securely read file '(?P<path>[^'\n]*)' for service (?P<service>\S+)",
        example="check_creds: ERROR: could not securely read file '/etc/condor/.secrets/box' for service box",
        what="the credd on {host} cannot read the secret of the service {service}",
        meaning="Jobs that need its tokens cannot be submitted.",
        advice=("Check that {path} exists, belongs to root, and can be read by nobody else.",),
        severity=Severity.ERROR,
    ),
    Notice(
        slug="credmon-not-signalled",
        pattern=r"failed to signal (?P<type>\w+) credmon",
        example="failed to signal OAuth credmon: pid=412 err=3",
        what="the {type} credmon on {host} does not answer",
        knobs=("DAEMON_LIST",),
        meaning="New credentials are not processed, and old ones are not renewed.",
        advice=(
            "Check that the credmon is in DAEMON_LIST and is running, and read its log in the folder that ",
            Command("condor_config_val", "LOG"),
            " names.",
        ),
        severity=Severity.ERROR,
    ),
    Notice(
        slug="vault-not-trusted",
        pattern=r"Rejecting vault token from untrusted host '(?P<vault>[^'\n]*)'",
        example="Rejecting vault token from untrusted host 'vault.example.org'",
        what="the credd on {host} refused a token from {vault}",
        knobs=("TRUSTED_VAULT_HOSTS",),
        meaning="That Vault server is not in TRUSTED_VAULT_HOSTS.",
        advice=(
            "Add it to that list only if you know the server and trust it. Otherwise the user should get a token from one that is listed.",
        ),
    ),
)
