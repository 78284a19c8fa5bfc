"""Each takes an option's name and value, and returns the value in its one form or refuses it."""

from collections import Counter
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any

from kscreen.common.words import some_of
from kscreen.errors import SettingsError

LARGEST_SIZE = 10

Names = tuple[str, ...]


def whole_within(name: str, value: Any, least: int, most: int, word: str | None = None) -> Any:
    if word and isinstance(value, str) and value.lower() == word:
        return word
    if isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    either = f", or '{word}'" if word else ""
    raise SettingsError(
        f"{name} must be a whole number from {least:,} to {most:,}{either}, not {value!r}."
    )


def number_within(name: str, value: Any, least: float, most: float) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= most:
        return float(value)
    raise SettingsError(f"{name} must be a number from {least:,} to {most:,}, not {value!r}.")


def as_sizes(name: str, value: Any) -> int | tuple[int, int]:
    is_several = isinstance(value, tuple | list | range) and len(value) > 0
    sizes = [
        whole_within(name, size, 1, LARGEST_SIZE) for size in (value if is_several else [value])
    ]
    smallest, largest = sizes[0], sizes[-1]
    is_pair = len(sizes) == 2 and not isinstance(value, range)
    if smallest > largest or not (is_pair or sizes == list(range(smallest, largest + 1))):
        raise SettingsError(
            f"size must be one size, or the smallest and the largest, not {value!r}."
        )
    return smallest if smallest == largest else (smallest, largest)


def as_method(name: str, value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def as_word(name: str, value: Any, words: tuple[str, ...], is_optional: bool = False) -> str | None:
    word = value.lower() if isinstance(value, str) else value
    if is_optional and (word is None or word == "none"):
        return None
    if not isinstance(word, str) or word not in words:
        raise SettingsError(f"{name} must be one of {some_of(words)}, not {value!r}.")
    return word


def as_rankers(name: str, value: Any) -> str | Names:
    names = tuple(dict.fromkeys(each.lower() for each in as_names(name, value)))
    if not names:
        raise SettingsError(f"{name} must name a way to rank features, such as 'student'.")
    return names[0] if len(names) == 1 else names


def as_names(name: str, value: Any) -> Names:
    names = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return () if value is None else tuple(dict.fromkeys(str(item).strip() for item in names))


def as_candidates(name: str, value: Any) -> Names | None:
    if value is not None and not as_names(name, value):
        raise SettingsError(f"The list of {name} is empty.")
    return as_names(name, value) or None


def as_groups(name: str, value: Any) -> tuple[tuple[str, str], ...]:
    try:
        pairs = value.items() if hasattr(value, "items") else value or ()
        texts = [(str(feature).strip(), str(group).strip()) for feature, group in pairs]
    except (TypeError, ValueError):
        raise SettingsError(f"{name} must map features to groups, as a dict or Series.") from None
    grouped = tuple(dict.fromkeys(p for p in texts if p[1] not in ("", "None", "nan", "<NA>")))
    if twice := [f for f, count in Counter(feature for feature, _ in grouped).items() if count > 1]:
        raise SettingsError(
            f"A feature can be in one group only, but {some_of(twice)} has several."
        )
    return grouped


def as_column(name: str, value: Any) -> str | None:
    if not isinstance(value, str | None):
        raise SettingsError(f"{name} must be the name of a column of data.samples.")
    return value or None


def as_holdout(name: str, value: Any) -> float | Names | None:
    """Return a share, or a column and any of its values."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return number_within(name, value, 0.01, 0.9)
    if isinstance(value, str):
        value = value.split("=", 1) if value else None
    if isinstance(value, dict) and len(value) == 1:
        value = next(iter(value.items()))
    if value is not None and not (
        isinstance(value, tuple | list) and value and isinstance(value[0], str)
    ):
        raise SettingsError(
            f"{name} must be like 'Set=test', or a share such as 0.3, not {value!r}."
        )
    return value and (
        value[0].strip(),
        *(each for part in value[1:] for each in as_names(name, part)),
    )


def as_switch(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise SettingsError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def or_auto(check: Callable[..., Any]) -> Callable[..., Any]:
    def checked(name: str, value: Any, **limits: Any) -> Any:
        is_auto = isinstance(value, str) and value.lower() == "auto"
        return "auto" if is_auto else check(name, value, **limits)

    return checked


def as_limit(name: str, value: Any) -> float | None:
    return None if value is None else number_within(name, value, 0, float("inf"))
