"""Seeded damage. A failing test names its seed, and CONDORTUI_TEST_EFFORT=10 tries ten times as many."""

import os
import re

NUMBERS = (0, -1, 1, 2, 7, 0.5, 1e-300, 2**31, -(2**31), 9_999_999_999, 1e14, -1e14, 2**63, 1e308, 10**400)
NOT_NUMBERS = (float("nan"), float("inf"), float("-inf"))
TEXTS = (
    "", " ", ".", "..", "/", "@", "#", "a@", "@b", "##", "a#b#c", "1.", "-1.-1", "slot1_@", "slot_@x", "slot1_1_1@ep1",
    "\0", "\n", "\t", "\x1b[2J", "\ud800", "‮", "²", "١٢", "İß", "😀", '"', "\\", "`", "'", "%s%n", "%", "{0}{x}", "[/x]",
    "<b>", "(", ")", "(((", "&&", "||", "* ? [", "$(", "$(X)", "<:>", "<1.2.3.4:99999999?>", "[::", "x" * 5000, "9" * 5000,
    "(" * 1500 + "x" + ")" * 1500, "1e999", "nan", "-0", "undefined", "error", "true", "ep1", "cm", "StartLog", "dmesg",
)  # fmt: skip
VALUES = (*NUMBERS, *NOT_NUMBERS, *TEXTS, None, True, False, [], [[]], [None], [1, "x"], {}, {"": {}}, {"x": 1})


def seeds(count):
    return range(count * int(os.environ.get("CONDORTUI_TEST_EFFORT", 1)))


def damaged_bytes(data, random):
    at = random.randrange(len(data) + 1)
    length = random.choice([1, 4, 64, 512])
    middle = random.choice([b"", bytes(length), b"\xff" * length, random.randbytes(length), data[at : at + length] * 2])
    return data[:at] if random.random() < 0.2 else data[:at] + middle + data[at + length :]


def damage_json(value, random):
    """Replaces, drops or repeats one part of it, in place."""
    holder, key = random.choice(list(_places(value)))
    chance = random.random()
    if chance < 0.1:
        del holder[key]
    elif chance < 0.2 and isinstance(holder, list):
        holder.append(holder[key])
    elif chance < 0.7 and isinstance(holder[key], str):
        holder[key] = random.choice(TEXTS)
    elif chance < 0.7 and isinstance(holder[key], int | float | None):
        holder[key] = random.choice(NUMBERS + NOT_NUMBERS)
    else:
        holder[key] = random.choice(VALUES)


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def damaged_output(text, random):
    """Mostly the lines keep their shape, so that the rubbish gets past the parser and into the diagnosis."""
    lines = text.split("\n")
    chance = random.random()
    if chance < 0.05:
        return text[: random.randrange(len(text) + 1)]
    if chance < 0.15:
        return "\n".join(random.choices(lines, k=len(lines)))
    for _ in range(random.choice([1, 3, 10, 30])):
        index = random.randrange(len(lines))
        damage = _damaged_ad if "\t" in lines[index] else _damaged_line
        lines[index] = damage(lines[index], random)
    return "\n".join(lines)


def _damaged_ad(line, random):
    values = line.split("\t")
    index = random.randrange(len(values))
    is_text = values[index].startswith('"')
    chance = random.random()
    if chance < 0.15:
        values[index] = random.choice(["undefined", "error", "true", "false", "{ 1 }", "[ a = 1 ]", ""])
    elif chance < 0.4 and is_text:
        values[index] = _damaged_line(values[index], random)
    elif is_text == (chance < 0.8):
        values[index] = '"' + re.sub(r"[\t\n]", " ", random.choice(TEXTS)) + '"'
    else:
        values[index] = str(random.choice(NUMBERS + NOT_NUMBERS))
    return "\t".join(values)


def _damaged_line(line, random):
    words = list(re.finditer(random.choice([r"\d+", r"\w+", r"(?<= = ).*"]), line))
    if not words:
        return line
    word = random.choice(words)
    return line[: word.start()] + str(random.choice(random.choice([NUMBERS, TEXTS]))) + line[word.end() :]
