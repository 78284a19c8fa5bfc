"""Each option of a screen, with its default and its valid range, for every front end."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from functools import partial
from inspect import Parameter, cleandoc, signature
from typing import Any, Final, Literal, TypeVar

from kscreen.common import checks
from kscreen.common.checks import Names, number_within, whole_within
from kscreen.common.words import some_of
from kscreen.errors import SettingsError
from kscreen.outcomes.metrics import METRICS, Metric, metric_named

SEARCHES, DEVICES = ("exhaustive", "beam"), ("cpu", "cuda")

AUTO: Final = "auto"  # The data decide. A result's settings hold what they decided.
NORMALIZATIONS = (AUTO, "median-ratio", "cpm", "total", "median", "quantile")
IMPUTATIONS = (AUTO, "median-or-low", "median", "half-min", "twice-max")
SCALES = (AUTO, "log", "linear")
USUAL_SPECIFICITY = 0.90
AS_LOADED: dict[str, Any] = {  # No step is chosen by the data.
    "normalize": None,
    "log2": False,
    "min_count": 0,
    "impute": "median-or-low",
    "groups": None,
}
FEWEST_SHUFFLES = 39  # enough for the band that the plot shows

_PREPROCESSING, _VERDICT, MACHINE = "Preprocessing", "The verdict", "Where it runs"

_Function = TypeVar("_Function")


def _option(
    topic: str, default: Any, check: Callable[..., Any], help: str, form: str = "", **limits: Any
) -> Any:
    """`form` is how it is typed, where its limits do not say. A switch has none."""
    words = [*limits.get("words", ()), *(["none"] if limits.get("is_optional") else [])]
    if "least" in limits:
        words = ["N", *filter(None, [limits.get("word")])]
    about = {"check": partial(check, **limits), "topic": topic, "help": help}
    return field(default=default, metadata=about | {"form": form or "|".join(words)} | limits)


_of_panels, _of_features = partial(_option, "The panels"), partial(_option, "Which features")
_of_folds, _of_samples = partial(_option, "Cross-validation"), partial(_option, "The samples")
_of_values, _of_search = partial(_option, _PREPROCESSING), partial(_option, "The search")
_of_verdict, _of_machine = partial(_option, _VERDICT), partial(_option, MACHINE)


@dataclass(frozen=True)
class Settings:
    """Classifiers and rankers are held by name, which their registries check."""

    top_x: int | Literal["all"] = _of_features(
        10,
        whole_within,
        "How many of the best-ranked features to combine.",
        least=1,
        most=10**7,
        word="all",
    )
    size: int | tuple[int, int] = _of_panels(
        3, checks.as_sizes, "Features in a panel: one size, or a range.", "N|N-M"
    )
    classifier: Any = _of_panels(
        "elm", checks.as_method, "The model that is fitted to each panel.", "NAME"
    )
    metric: str = _of_panels(
        "acc",
        lambda name, value: metric_named(str(value).lower()).name,
        "The measure that panels are scored by.",
        "|".join(METRICS),
    )
    cutoff: float = _of_panels(
        0.70, number_within, "The least score that a panel must reach.", least=-1, most=1
    )
    specificity: float | None = _of_panels(
        None,
        lambda name, value: None if value is None else number_within(name, value, 0.01, 1),
        "The specificity that the winner's threshold is set for. The measure 'sens' is taken at "
        f"it, and makes it {USUAL_SPECIFICITY} by default.",
        "N",
    )
    folds: int | Literal["loo"] = _of_folds(
        10,
        whole_within,
        "Folds; fewer are used if a class is smaller.",
        least=2,
        most=1000,
        word="loo",
    )
    repeats: int = _of_folds(
        1, whole_within, "How often to cross-validate on new folds.", least=1, most=100
    )
    seed: int = _of_folds(
        0, whole_within, "Fixes the folds and any random model.", least=0, most=2**32 - 1
    )
    ranker: str | Names = _of_features(
        "student",
        checks.as_rankers,
        "How features are ranked, such as limma or wilcoxon. Several names give their consensus.",
        "NAME,…",
    )
    min_fold_change: float = _of_features(
        1.0,
        number_within,
        "Drop features whose class means differ by less than this factor.",
        least=1,
        most=10**6,
    )
    normalize: str | None = _of_values(
        AUTO,
        checks.as_word,
        "Put all samples on one scale. auto: as suits the kind of values.",
        words=NORMALIZATIONS,
        is_optional=True,
    )
    log2: bool | Literal["auto"] = _of_values(
        AUTO,
        checks.or_auto(checks.as_switch),
        "Take logarithms, after any normalisation. auto: of counts and raw amounts.",
    )
    impute: str = _of_values(
        AUTO,
        checks.as_word,
        "What fills a gap. auto: a low value if detection follows abundance, else the median.",
        words=IMPUTATIONS,
    )
    max_missing: float = _of_values(
        1.0, number_within, "Drop features with more than this share of gaps.", least=0, most=1
    )
    min_present: float = _of_values(
        0.0,
        number_within,
        "Drop features detected, and not zero, in less than this share.",
        least=0,
        most=1,
    )
    min_count: float | Literal["auto"] = _of_values(
        AUTO,
        checks.or_auto(number_within),
        "Drop features with fewer reads at the depth of the shallowest samples. auto: for counts.",
        "auto|N",
        least=0,
        most=10**6,
    )
    min_sd: float = _of_values(
        0.0, number_within, "Drop features whose standard deviation is less.", least=0, most=10**15
    )
    scale: str = _of_values(
        AUTO, checks.as_word, "Whether the values, as loaded, are logarithms.", words=SCALES
    )
    candidates: Names | None = _of_features(
        None, checks.as_candidates, "Features to combine, in place of the best ranked.", "FILE"
    )
    include: Names = _of_features(
        (),
        checks.as_names,
        "Features or sample columns that every panel must hold. The size counts them.",
        "NAMES",
    )
    exclude: Names = _of_features((), checks.as_names, "Features that no panel may hold.", "NAMES")
    one_per: tuple[tuple[str, str], ...] = _of_features(
        (),
        checks.as_groups,
        "Each feature's group, such as its gene. A panel holds one of a group at most.",
        "TABLE",
    )
    groups: str | None = _of_samples(
        AUTO,
        checks.as_column,
        "A sample column, such as the patient. Samples that share a value stay together. auto: "
        "copies of a sample do, and those with one value in a column titled as subjects.",
        "auto|COLUMN|none",
    )
    batch: str | None = _of_verdict(
        None,
        checks.as_column,
        "A sample column, such as the plate or site. The verdict asks for signal beyond it.",
        "COLUMN",
    )
    holdout: float | Names | None = _of_samples(
        None,
        checks.as_holdout,
        "Samples to set aside before every step: 'column=value', or a share.",
        "COLUMN=VALUE|N",
    )
    prior_list: bool | None = _of_samples(
        None,
        lambda name, value: None if value is None else checks.as_switch(name, value),
        "Whether the features that you listed were chosen without these labels.",
    )
    shuffles: int = _of_verdict(
        199,
        whole_within,
        "The most shuffles of the labels in the verdict.",
        least=FEWEST_SHUFFLES,
        most=99_999,
    )
    outer_repeats: int = _of_verdict(
        5,
        whole_within,
        "How often the verdict splits the samples into outer folds.",
        least=1,
        most=100,
    )
    search: str = _of_search(
        "exhaustive",
        checks.as_word,
        "Try every panel, or only grow the best (beam).",
        words=SEARCHES,
    )
    beam_width: int = _of_search(
        200, whole_within, "How many panels of each size a beam search grows.", least=1, most=2000
    )
    keep: int = _of_search(
        100_000,
        whole_within,
        "The most panels to list; all that pass are counted.",
        least=1,
        most=10**7,
    )
    time_limit: float | None = _of_machine(
        3600.0, checks.as_limit, "Refuse a search expected to take more seconds.", "N|none"
    )
    early_stopping: bool = _of_machine(
        True, checks.as_switch, "Drop a panel once it cannot pass. It changes no result."
    )
    workers: int | None = _of_machine(
        None,
        lambda name, value: None if value is None else whole_within(name, value, 1, 1024),
        "Threads; by default one for each available core.",
        "N",
    )
    device: str = _of_machine(
        "cpu", checks.as_word, "Where the panels are scored. It changes no result.", words=DEVICES
    )

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            object.__setattr__(self, name, option["check"](name, getattr(self, name)))
        if self.measure.takes_specificity and self.specificity is None:
            object.__setattr__(self, "specificity", USUAL_SPECIFICITY)
        if len(self.include) > self.sizes[0]:
            raise SettingsError(
                f"Panels of {self.sizes[0]} cannot hold the {len(self.include)} that must be "
                "included. The size counts them too."
            )
        if both := [name for name in self.include if name in self.exclude]:
            raise SettingsError(f"{some_of(both)} cannot be both included and excluded.")
        if self.folds == "loo" and self.group_column:
            raise SettingsError("Leave-one-out would part the samples of a group. Use folds.")
        if self.folds == "loo" and self.repeats > 1:
            raise SettingsError("Leave-one-out is the same every time, so it cannot be repeated.")

    @classmethod
    def of(
        cls, options: dict[str, Any], among: Iterable[str] | None = None, allows_idle: bool = False
    ) -> "Settings":
        allowed = list(among or OPTIONS)
        if unknown := [name for name in options if name not in allowed]:
            known = some_of(allowed, most=len(allowed))
            raise SettingsError(f"There is no option {some_of(unknown)}. The options are {known}.")
        settings = cls(**options)
        for name, reason in settings._idle.items():
            if getattr(settings, name) != getattr(cls, name) and not allows_idle:
                raise SettingsError(f"{name} would have no effect: {reason}.")
        return settings

    @property
    def _idle(self) -> dict[str, str]:
        """The options that the others leave without effect, and why."""
        reasons = {
            "beam_width": self.search != "beam" and "it belongs to the search 'beam'",
            "top_x": self.candidates and "the listed candidates take the place of the best ranked",
        }
        return {name: reason for name, reason in reasons.items() if isinstance(reason, str)}

    @property
    def measure(self) -> Metric:
        return METRICS[self.metric]

    @property
    def group_column(self) -> str | None:
        return None if self.groups == AUTO else self.groups

    @property
    def group_title(self) -> str:
        """What the samples of one group share, as it reads after "the same" or "each"."""
        return self.group_column or "subject"

    @property
    def sizes(self) -> range:
        smallest, largest = (self.size, self.size) if isinstance(self.size, int) else self.size
        return range(smallest, largest + 1)

    @property
    def least_score(self) -> float:
        """The cutoff. One of four decimals is a score as tables show it, and admits that score."""
        is_as_shown = round(self.cutoff, 4) == self.cutoff != round(self.cutoff, 3)
        return self.cutoff - 0.00005 * is_as_shown

    def changed(self, among: Iterable[str] | None = None) -> dict[str, Any]:
        """Return the options in force that differ from their defaults."""
        return {
            name: value
            for name, value in self._in_force(among).items()
            if value != getattr(Settings, name)
        }

    def recorded(self, among: Iterable[str] | None = None) -> dict[str, Any]:
        """Return the options that give this result whatever the defaults become."""
        return {
            name: value
            for name, value in self._in_force(among).items()
            if name not in OF_THE_MACHINE
            and (value not in (None, ()) or value != getattr(Settings, name))
        }

    def _in_force(self, among: Iterable[str] | None) -> dict[str, Any]:
        wanted = set(among or OPTIONS) - self._idle.keys()
        return {name: getattr(self, name) for name in OPTIONS if name in wanted}


OPTIONS = {option.name: option.metadata for option in fields(Settings)}
PREPROCESSING, OF_THE_VERDICT, OF_THE_MACHINE = (
    tuple(name for name, option in OPTIONS.items() if option["topic"] == topic)
    for topic in (_PREPROCESSING, _VERDICT, MACHINE)  # The machine's change no result.
)
LISTS = ("candidates", "include", "exclude")
RANKING = (*PREPROCESSING, "holdout", "groups", "min_fold_change", "seed", "workers")
SHARED_BY_METHODS = (
    "device",
    *PREPROCESSING,
    "candidates",
    "exclude",
    "prior_list",
    "holdout",
    "groups",
    "seed",
    "workers",
)
OF_PAIRS = tuple(name for name in SHARED_BY_METHODS if name != "impute")
_OF_ONE_SCREEN = ("folds", "repeats", "cutoff", "keep", "time_limit")
OF_A_COMPARISON = tuple(name for name in OPTIONS if name not in _OF_ONE_SCREEN + OF_THE_VERDICT)
EXPLORING = (*PREPROCESSING, "holdout", "groups", "seed", "workers")
OF_A_VIEW = (*EXPLORING, "positive", "negative")  # The classes say whom a holdout takes.
OF_GSEA = (*EXPLORING, "batch")


# What a stored file means by an option that it is too old to name. Each new option needs a line.
BEFORE_IT_EXISTED: dict[str, Any] = {"min_count": 0.0}


def as_of_version_1(options: dict[str, Any]) -> dict[str, Any]:
    """Return options as a file of version 1 means them.

    Nothing but the scale was automatic, and only a measure that takes a specificity had one.
    """
    meant = {name: value for name, value in AS_LOADED.items() if options.get(name, AUTO) == AUTO}
    metric = metric_named(str(options.get("metric", "acc")).lower())
    if "specificity" in options and not metric.takes_specificity:
        meant["specificity"] = None
    return options | meant


def with_options(*names: str) -> Callable[[_Function], _Function]:
    """Show the options that `**options` takes in a function's signature and its docstring.

    A notebook then completes them, although each is declared only in `Settings`.
    """

    def describe(function: Any) -> Any:
        own = signature(function)
        parameters = [each for each in own.parameters.values() if each.kind != each.VAR_KEYWORD]
        added = [name for name in OPTIONS if name in names and name not in own.parameters]
        parameters += [
            Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(Settings, name, None))
            for name in (*added, *(name for name in names if name not in OPTIONS))
        ]
        function.__signature__ = own.replace(parameters=parameters)
        lines = (f"    {name}: {OPTIONS[name]['help']}" for name in added)
        function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), "", "Options:", *lines])
        return function

    return describe
