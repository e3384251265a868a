import random

import pytest

from condortui.model.answer import Question
from condortui.sources.secrets.secrets import clean, clean_output

KEY = "5ec2e7" * 10


@pytest.mark.parametrize(
    ("line", "masked"),
    [
        ("Received match <192.0.2.1:9618>#1234567890", "Received match <192.0.2.1:9618>#..."),
        ("match <192.0.2.1:9618>#1174316000#12) gone", "match <192.0.2.1:9618>#...) gone"),
        (f"id <192.0.2.1:9618>#1798202786#1#{KEY},x", "id <192.0.2.1:9618>#1798202786#1#...,x"),
        (
            f'(<192.0.2.1:1?CCBID=a#44&b>#1798202786#1#[Encryption="YES";]{KEY}) and',
            "(<192.0.2.1:1?CCBID=a#44&b>#1798202786#1#...) and",
        ),
        (f"<s>&lt;192.0.2.1:1&gt;#1798202786#1#{KEY}</s>", "<s>&lt;192.0.2.1:1&gt;#1798202786#1#...</s>"),
        ("token eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.c2lnbmF0dXJl end", "token *** end"),
        ("get https://ann:p@ss@data.example.org/f", "get https://***@data.example.org/f"),
        (
            "get https://s3.example.org/f?X-Amz-Signature=abc123&x=1",
            "get https://s3.example.org/f?...",
        ),
        (
            "Env = AWS_SECRET_ACCESS_KEY=abc DB_PASSWORD='hunter2' N=1",
            "Env = AWS_SECRET_ACCESS_KEY=*** DB_PASSWORD='***' N=1",
        ),
        ("About to exec /bin/tool --token abc -v", "About to exec /bin/tool --token *** -v"),
        ("Authorization: Bearer abc.def", "Authorization: Bearer ***"),
    ],
)
def test_secrets_are_masked_and_masking_again_changes_nothing(line, masked):
    assert clean(line.encode()) == masked
    assert clean(masked.encode()) == masked


@pytest.mark.parametrize(
    "line",
    [
        "<192.0.2.1:9618>#1798202904#1#...",
        "GlobalJobId ( ap1.pool.test#1.0#1798202790 )",
        "pid=40, signal=9",
        "https://example.org/a@b",
    ],
)
def test_what_is_public_stays(line):
    assert clean(line.encode()) == line


def test_a_key_that_a_mail_wrapped_is_masked_on_both_lines():
    text = f'(<192.0.2.1:1>#1798202786#1#[CryptoMethods="AES";]{KEY[:20]}\n> {KEY[20:]}) and\n'
    assert "5ec2e7" not in clean(text.encode())


def test_control_characters_and_bad_bytes_become_text():
    assert clean(b"\xef\xbb\xbfa\x1b[2J\x00\xff\xc2\x9b\xe2\x80\xae\tb\r\n") == "a␛[2J␀\ufffd\\u009b\\u202e\tb\n"


def test_colours_and_hard_spaces_hide_neither_a_line_nor_a_secret():
    coloured = "\x1b[32m10:00:00\xa0\x1b[01;31m\x1b[Ktoken\x1b[m\x1b[K=hunter2 used\x1b[0m\n"
    assert clean(coloured.encode()) == "10:00:00 token=*** used\n"


# Each secret stands between « and ».
SPELLINGS = [
    "tool --api-key=«hunter2» -v",
    "tool --access-token «hunter2» -v",
    "tool --client-secret «hunter2» -v",
    "tool -password «hunter2» -v",
    "tool --db.passwd  «hunter2» -v",
    "tool --password=«hunter2&more;and,more» -v",
    "tool --password '«two words»' -v",
    "tool --password «two' 'words» -v",
    r"tool --password=«two\ words» -v",
    "tool '--password=«two words»' -v",
    'docker -e "DB_PASS=«two words»" image',
    '["tool", "--token", "«hunter2»", "-v"]',
    "curl -u ann:«hunter2» -v",
    "PGPASS=«hunter2» N=1",
    "MYSQL_PWD=«hunter2» N=1",
    "GITHUB_TOKEN_CI=«hunter2» SECRET_KEY_BASE=«hunter3» password2=«hunter4» N=1",
    "password_prod=«hunter2» db.secret.old=«hunter3» apiKeyProd=«hunter4» token_file=a.txt",
    'password_prod = "«two words»"',
    "tool --password-prod=«hunter2» -v",
    "PASSWORD='«two words»' N=1",
    "PASSWORD='«it''s \"mine\" now»' N=1",
    "PASSWORD='«never closed»",
    "PASSWORD=«/usr/hunter2»",
    "AWS_SECRET_ACCESS_KEY=«/Hun/ter2+x»",
    'DB_PASSWORD = "«two words»"',
    r'[ DbPassword = "«a \" b»"; Cpus = 1 ]',
    'Requirements = (MY.ApiToken == "«hunter2»") && (MY.ApiToken =!= "«hunter3»") && (ApiToken != "«hunter4»")',
    "DB_PASSWORD = «two words»",
    "the line 'db_password = «hunter2»' was unused",
    r'Environment = "PASSWORD=\"«two words»\" N=1"',
    'Environment = "PGPASS=«hunter2» N=1"',
    '{"access_token": "«hunter2»", "n": 1}',
    '{"clientSecret":"«hunter2»","password":«12345678»}',
    "{'password' : '«hunter2»'}",
    r'Conf = "{\"access_token\": \"«a \\\" b»\", \"n\": 1}"',
    "  password: «hunter2»",
    "got refresh_token: «hunter2» from it",
    "curl -H 'Authorization: Basic «aHVudGVyMg==»' -H 'X-Api-Key: «hunter2»'",
    'TransferKey = "«1#6b2f8e7a3b4f4aa728204ced»"',
    "FileTransfer::HandleCommands read transkey=«1#6b2f8e7a3b4f4aa728204ced»",
    "sock=<192.0.2.1:9618> key=«1#6b2f8e7a3b4f»",
    "CCB: ccbid 7 has wrong cookie!  (cookie=«8234120398123»)",
    "CCB: received wrong connect id («5ec2e75ec2e7») from target daemon",
    "CCBClient: failed to find requested connection id «5ec2e75ec2e7».",
    "CONDOR_PRIVATE_SHARED_PORT_COOKIE=«5ec2e75ec2e7» N=1",
    "KEYPRINTF: [24] «5ec2e75ec2e7»",
    "PEM = -----BEGIN PRIVATE KEY----- «MIIEvQ+/ AAAA==» -----END PRIVATE KEY-----",
    "get https://«ann:hun/ter?2»@data.example.org/f",
    "get https://«ann:12/34»@data.example.org/f,https://«bob:x»@example.org/g",
    '[ TransferHostName = "«ann:hunter2»"; TransferTries = 1 ]',
    "failed with token=«hunter2»|FILETRANSFER:1:non-zero exit",
]


def masked_form(spelling):
    return "***".join(part.rpartition("»")[2] for part in spelling.split("«"))


def open_form(spelling):
    return spelling.replace("«", "").replace("»", "")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_loses_its_secret_and_nothing_else(spelling):
    assert clean(open_form(spelling).encode()) == masked_form(spelling)
    assert clean(masked_form(spelling).encode()) == masked_form(spelling)


@pytest.mark.parametrize(
    ("line", "masked"),
    [
        ("( URL file = https://example.org/f?a=hunter2&b )|", "( URL file = https://example.org/f?... )|"),
        ('In = "osdf:///f?hunter2,https://example.org/g?x=y"', 'In = "osdf:///f?...,https://example.org/g?..."'),
        ("the key 1f#6b2f8e7a3b4f4aa728204ced is unknown", "the key 1f#... is unknown"),
        ("--password=***&tail PASSWORD='*** words'", "--password=*** PASSWORD='***'"),  # As older bundles have them.
    ],
)
def test_queries_transfer_keys_and_what_an_older_release_left(line, masked):
    assert clean(line.encode()) == masked
    assert clean(masked.encode()) == masked


PUBLIC_KNOBS = [
    "SEC_PASSWORD_FILE = /etc/condor/pool_password",
    "SEC_TOKEN_DIRECTORY = /etc/condor/tokens.d",
    "SEC_DEFAULT_AUTHENTICATION_METHODS = PASSWORD, TOKEN",
    "SEC_TOKEN_ISSUER_KEY = POOL",
    "SEC_TOKEN_REQUEST_LIMITS = READ, WRITE",
    "LOCAL_CREDMON_PRIVATE_KEY = /etc/condor/scitokens-private.pem",
    "DELEGATE_JOB_GSI_CREDENTIALS = False",
    "PASSWD_CACHE_REFRESH = 72000",
]


@pytest.mark.parametrize(
    "line",
    [
        *PUBLIC_KNOBS,
        "ERROR: job has SendCredential=true but SEC_CREDENTIAL_DIRECTORY_KRB not defined!",
        "<192.0.2.1:9618?addrs=192.0.2.1-9618&alias=ep1.pool.test&noUDP&sock=startd_1_a>",
        "https://example.org:8443/home/ann@example.org/f",
        "Failed to request a new token: DAEMON:1:failed",
        "Failed to read the password: no such file",
        "TOKEN: No token found.",
        "Group <none> - sortkey= 3.4e+38",
        'PWD=/scratch KillSig="SIGTERM" BEARER_TOKEN_FILE=/tmp/bt_u1000',
        "tool --token-file a.txt --no-password input --key /etc/ssl/host.key --token --verbose -u 1000:1000",
        "TARGET.HasToken == true && MY.Token =?= TARGET.Token",
    ],
)
def test_what_a_diagnosis_needs_stays(line):
    assert clean(line.encode()) == line


def config_of(*knobs):
    return "".join(f"{knob}\n # at: /etc/condor/site, line 1\n # raw: {raw}\n" for knob, raw in knobs)


def test_knobs_that_hold_no_secret_stay():
    config = config_of(*((knob, knob.partition(" = ")[2]) for knob in PUBLIC_KNOBS))
    assert clean_output(config.encode(), Question.CONFIG) == config


@pytest.mark.parametrize("others", [0, 200])
def test_a_secret_knob_is_masked_wherever_macros_carry_it(others):
    config = config_of(
        ("WORD = two hunters", "two hunters"),
        ("DB_PASSWORD = two hunters", "$(WORD)"),
        ("CRON_ARGS = -p two hunters", "-p $(DB_PASSWORD)"),
        ('JOB_ENVIRONMENT = "PGPASS=hunter3"', '"PGPASS=hunter3"'),
        *((f"DB{n}_PASSWORD = hunter-{n}", f"hunter-{n}") for n in range(others)),
    )
    assert "hunter" not in clean_output(config.encode(), Question.CONFIG)


def test_a_column_that_is_named_like_a_secret_is_masked():
    columns = ("Machine", "slot PoolSecret", "clause MY.Token", "slot HasToken")
    assert clean_output(b'"ep1"\t"hunter2"\ttrue\ttrue\n', Question.ANALYSIS, columns) == '"ep1"\t"***"\ttrue\ttrue\n'


@pytest.mark.parametrize("row", [b'"a\tb"\t"hunter2"\n', b'"a\nb"\t"hunter2"\n', b'"a"\t"hunter2\nhunter3"\n'])
def test_a_secret_column_is_masked_in_a_row_with_tabs_or_line_breaks(row):
    masked = clean_output(row, Question.ANALYSIS, ("slot Note", "slot PoolSecret"))
    assert masked.endswith('"\t"***"\n') and "hunter" not in masked


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_secret_in_an_ad_leaves_the_row_whole(spelling):
    def row(text):
        return '1\t"{}"\t"next"\n'.format(text.replace('"', '\\"'))

    masked = clean_output(row(open_form(spelling)).encode(), Question.QUEUE)
    assert masked.startswith('1\t"') and masked.endswith('"\t"next"\n')
    assert not any(part in masked for part in ("hunter", "two", "5ec2e7", "6b2f8e"))


def test_any_text_is_masked_as_its_lines_are_and_keeps_its_columns():
    chance = random.Random(15)
    pieces = [*"\"'\\ \t\n=:#?@/,7", "token", "--password", "://", " = ", "Bearer ", "<a>#1#2#[A=", "word", "é"]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=30))
        lines = text.split("\n")
        masked = clean(text.encode()).split("\n")
        assert masked == [clean(line.encode()) for line in lines]
        assert [line.count("\t") for line in masked] == [line.count("\t") for line in lines]


def test_a_big_table_is_masked_whole_wherever_its_blocks_end():
    table = "".join(f'{row}\t"https://alice:hunter{row}@files.example/in"\n' for row in range(20_000)).encode()
    masked = clean_output(table, Question.QUEUE, ("ProcId", "HoldReason"))
    assert masked == clean(table)
    assert "hunter" not in masked
