"""Numbers and names as they read in a sentence."""

from collections.abc import Iterable


def some_of(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names for a message, and count the rest."""
    texts = [str(name) for name in names]
    quoted = ", ".join(f"'{shortened(text, 40)}'" for text in texts[:most])
    return quoted + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def listed(words: Iterable[str]) -> str:
    """Join words as in "a, b and c"."""
    every = list(words)
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def shortened(text: str, most: int) -> str:
    """Fit a name to a length. Both ends stay, since long names often differ only at one."""
    tail = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[-tail:]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def large_count(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"{count:.1e}".replace("e+", " x 10^")


def duration(seconds: float) -> str:
    """Say a time in the largest unit of which it is at least two."""
    for unit, length in (("year", 31_557_600), ("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return f"{large_count(int(float(f'{seconds / length:.2g}') + 0.5))} {unit}s"
    return counted(max(1, round(seconds)), "second")


_COLUMN_TITLES = {
    "p_value": "p",
    "q_value": "q",
    "p_adjusted": "p, adjusted",
    "low": "95% interval: from",
    "high": "to",
    "bAcc": "bAcc",
    "share": "Good panels",
    "winner": "In winner",
    "partners": "Commonest partners",
    "normalized": "Normalised",
    "log2_fold_change": "log2 fold change",
}


def title_of_column(name: str) -> str:
    return _COLUMN_TITLES.get(name) or name[:1].upper() + name[1:].replace("_", " ")
