import copy
import random
import subprocess

import pytest

from condortui.model.advice import Advice, Command, parts_of


def test_as_a_string_commands_stand_between_backticks():
    advice = Advice("Run ", Command("df", "-h", Command("condor_config_val", "LOG")), ".")
    assert advice == 'Run `df -h "$(condor_config_val LOG)"`.'


def test_text_never_becomes_a_command():
    advice = Advice("Check `reboot`.dat, then run ", Command("ls", "/in/`reboot`.dat"))
    assert advice.split("`")[1::2] == [r"ls $'/in/\x60reboot\x60.dat'"]
    assert [part for part in parts_of(advice) if isinstance(part, Command)] == [Command("ls", "/in/`reboot`.dat")]
    assert parts_of("Run `reboot`") == ("Run `reboot`",)


def test_advice_within_advice_and_copies_keep_their_commands():
    advice = Advice("First ", Advice("run ", Command("date")), ".")
    assert copy.deepcopy(advice).parts == advice.parts == ("First ", "run ", Command("date"), ".")


@pytest.mark.parametrize("seed", range(3))
def test_a_real_shell_reads_each_argument_back_as_it_was(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("ab1 `'\"$();|&\\\n*~!#é", k=rng.randrange(1, 12))) for _ in range(200)]
    printed = subprocess.check_output(["bash", "-c", Command("printf", r"%s\0", *words).line], text=True)
    assert printed.split("\0")[:-1] == words
