"""Durations and clock times, in English."""

from collections.abc import Iterable

from commandasr.grammar.lists.numbers import ways_to_say
from commandasr.grammar.lists.phrases import ComposedList, Phrases
from commandasr.grammar.minimising import Minimiser

_UNITS = [("second", 1, 999), ("minute", 60, 999), ("hour", 3600, 99), ("day", 86_400, 99)]  # seconds, highest count


def duration_list(minimise: Minimiser) -> ComposedList:
    """Seconds, from counts of units that get smaller."""
    smaller = Phrases()
    for unit, seconds, highest in _UNITS:
        smaller = _count_of(unit, seconds, highest, smaller).add("", 0, smaller)
    return ComposedList(smaller, sum, minimise)


def _count_of(unit: str, seconds: int, highest: int, smaller: Phrases) -> Phrases:
    names = f"{unit}|{unit}s"
    one = "an hour" if unit == "hour" else f"a {unit}"
    after_unit = Phrases().add("").add("|and", 0, smaller)
    after_count = Phrases().add(names, 0, after_unit)
    phrases = Phrases().add(one, seconds, after_unit)
    for count in range(1, highest + 1):
        phrases.add(ways_to_say(count, "en"), count * seconds, after_count)
    if seconds > 1:
        after_unit.add("and a half", seconds // 2)
        after_count.add("and a half|and one half|point five", seconds // 2, Phrases().add(names))
        phrases.add(f"half {one}|half {unit}|a half {unit}|one half {unit}|zero point five {unit}s", seconds // 2)
    if unit == "hour":
        after_unit.add("and a quarter", seconds // 4)
        after_count.add("and a quarter", seconds // 4, Phrases().add(names))
        phrases.add("a quarter of an hour|quarter of an hour|a quarter hour|quarter hour", seconds // 4)
        phrases.add("three quarters of an hour", seconds * 3 // 4)
    return phrases


def time_list(minimise: Minimiser) -> ComposedList:
    """ "HH:MM". Each part is a dictionary of what its phrase says: the hour, minutes from it, the half of the day."""
    half = Phrases().add("", {})
    half.add("am|a m|in the morning", {"half": "am"}).add("at night|tonight", {"half": "night"})
    half.add("pm|p m|in the afternoon|in the evening", {"half": "pm"})

    hour = _hours(range(1, 13), half).add("noon|midday", {"hour": 12}).add("midnight", {"hour": 0})
    root = Phrases().add("", {}, hour).add("twelve noon", {"hour": 12}).add("twelve midnight", {"hour": 0})
    root.add("", {}, _hours(range(1, 13), _minutes(half)))
    root.add("", {}, _hours([0, *range(13, 24)], _minutes(None).add("hundred", {})))

    root.add("half past", {"minutes": 30}, hour)
    for links, sign in (("past|after", 1), ("to|before", -1)):
        link = Phrases().add(links, {}, hour)
        root.add("quarter|a quarter", {"minutes": sign * 15}, link)
        for count in range(1, 30):
            # Only round counts go without "minutes": "two to three" is no time.
            unit = Phrases().add("minute|minutes" if count % 5 else "|minutes", {}, link)
            root.add(ways_to_say(count, "en"), {"minutes": sign * count}, unit)
    return ComposedList(root, _clock_time, minimise)


def _hours(hours: Iterable[int], then: Phrases) -> Phrases:
    phrases = Phrases()
    for hour in hours:
        phrases.add(ways_to_say(hour, "en"), {"hour": hour}, then)
    return phrases


def _minutes(then: Phrases | None) -> Phrases:
    phrases = Phrases().add("o'clock|o clock|oclock", {}, then)
    for count in range(1, 60):
        leads = [("oh",), ("zero",)] if count < 10 else [()]
        phrases.add([(*lead, *ways_to_say(count, "en")[0]) for lead in leads], {"minutes": count}, then)
    return phrases


def _clock_time(parts: tuple[dict, ...]) -> str:
    said = {key: value for part in parts for key, value in part.items()}
    hour, minutes, half = said["hour"], said.get("minutes", 0), said.get("half")
    if half:
        hour = hour % 12 + (12 if half == "pm" or (half == "night" and 5 < hour < 12) else 0)
    elif hour == 1 and minutes < 0:
        hour = 13  # "ten to one" is 12:50
    return "{:02}:{:02}".format(*divmod((hour * 60 + minutes) % (24 * 60), 60))
