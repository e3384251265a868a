import pytest

from condortui.sources.secrets import clean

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
            "get https://s3.example.org/f?X-Amz-Signature=***&x=1",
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
