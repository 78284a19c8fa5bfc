"""Numbers and names as they read in a sentence."""

from collections.abc import Iterable


def some_of(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names for a message, and count the rest."""
    texts = [str(name) for name in names]
    quoted = ", ".join(f"'{text[:40]}{'…' * (len(text) > 40)}'" for text in texts[:most])
    return quoted + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def large_count(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"{count:.1e}".replace("e+", " x 10^")


def duration(seconds: float) -> str:
    """Say a time in the largest unit of which it is at least two."""
    for unit, length in (("year", 31_557_600), ("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"{large_count(round(seconds / length))} {unit}s"
    return counted(max(1, round(seconds)), "second")
