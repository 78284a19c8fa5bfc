"""Each option of a screen, with its default and its valid range, for every front end."""

from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import NamedTuple

from kscreen.errors import SettingsError


class Option(NamedTuple):
    help: str
    least: float | None = None
    most: float | None = None


@dataclass(frozen=True)
class Settings:
    """Methods are held by name; the registry of each kind checks its own names."""

    top_x: int = 10
    size: int = 3
    classifier: str = "elm"
    metric: str = "acc"
    cutoff: float = 0.70
    folds: int = 10
    seed: int = 0
    keep: int = 100_000

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is str:
                object.__setattr__(self, field.name, str(value).lower())
            else:
                object.__setattr__(self, field.name, checked(field.name, value, field.type is int))
        if self.top_x < self.size:
            raise SettingsError(
                f"Panels of {self.size} cannot be made from the top {self.top_x} features. "
                f"Raise top_x to at least {self.size}."
            )

    def changed(self) -> dict[str, object]:
        """Return the options that differ from their defaults."""
        values = {field: getattr(self, field.name) for field in fields(self)}
        return {field.name: value for field, value in values.items() if value != field.default}


OPTIONS = {
    "top_x": Option("How many of the best-ranked features to combine.", 1, 10_000_000),
    "size": Option("Features in a panel.", 1, 10),
    "classifier": Option("The model that is fitted to each panel."),
    "metric": Option("The measure that panels are scored by."),
    "cutoff": Option("The least score that a panel must reach.", 0, 1),
    "folds": Option("Cross-validation folds; fewer are used if a class is smaller.", 2, 1000),
    "seed": Option("Fixes the folds and the ELM's hidden layer.", 0, 2**32 - 1),
    "keep": Option("The most panels to list; all that pass are counted.", 1, 10_000_000),
    "workers": Option("Threads; by default one for each available core.", 1, 1024),
}


def checked(name: str, value: object, is_whole: bool) -> float:
    """Return a numeric option as a plain Python number, or say what is wrong with it."""
    _, least, most = OPTIONS[name]
    if isinstance(value, Integral if is_whole else Real) and not isinstance(value, bool):
        number = int(value) if isinstance(value, Integral) and is_whole else float(value)
        if least is not None and most is not None and least <= number <= most:
            return number
    kind = "a whole number" if is_whole else "a number"
    raise SettingsError(f"{name} must be {kind} from {least:,} to {most:,}, not {value!r}.")
