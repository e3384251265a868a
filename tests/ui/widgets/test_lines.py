import random

from condortui.model.advice import Advice, Command
from condortui.ui.widgets.lines import COMMAND, Line, TextSpan, lay_out, prose, styled, width_of


def rows(line, width):
    return ["".join(span.text for span in row).rstrip() for row in lay_out(line, width, wrap=False)]


def test_the_body_wraps_under_itself_and_is_cut_in_its_last_row():
    line = Line(styled("one two three four five six seven"), lead=styled("> "), tail=styled(" 5s"), height=2)
    assert rows(line, 16) == ["> one two     5s", "  three four…"]


def test_a_command_moves_to_the_next_row_whole():
    line = Line(prose(Advice("Then run ", Command("condor_q", "-hold", "35.2"), ".")), height=3)
    assert rows(line, 22) == ["Then run", "condor_q -hold 35.2."]


def test_a_command_wider_than_the_screen_is_still_all_shown():
    line = Line(prose(Advice(Command("condor_q", "-hold", "35.2"))), height=3)
    assert rows(line, 12) == ["condor_q", "-hold 35.2"]


def test_no_row_is_wider_than_the_screen():
    rng = random.Random(0)
    for _ in range(300):
        body = tuple(TextSpan("".join(rng.choices("ab 漢\t", k=rng.randrange(40))), role) for role in ("", COMMAND, ""))
        width = rng.randrange(8, 50)
        laid_out = lay_out(Line(body, styled("> "), styled(" 5s"), height=rng.randrange(1, 5)), width, wrap=False)
        assert max(map(width_of, laid_out)) <= width


def test_no_row_starts_with_the_punctuation_that_follows_a_span():
    body = (
        TextSpan("Run "),
        TextSpan("condor_reconfig -all", COMMAND),
        TextSpan(" on "),
        TextSpan("ap2", "strong"),
        TextSpan(". If not, "),
    )
    body += (TextSpan("condor_restart", COMMAND), TextSpan(", then wait."))
    for width in range(5, 70):
        wrapped = rows(Line(body, height=40), width)
        assert not any(row.startswith((".", ",")) for row in wrapped)
        assert "".join(wrapped).replace(" ", "") == Line(body).text.replace(" ", "")
