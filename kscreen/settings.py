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

_PANELS, _FEATURES, _PREPROCESSING = "The panels", "Which features", "Preprocessing"
_FOLDS, _SAMPLES, _VERDICT = "Cross-validation", "The samples", "The verdict"
_SEARCH, MACHINE = "The search", "Where it runs"

_Function = TypeVar("_Function")


def _option(
    default: Any, check: Callable[..., Any], topic: str, form: str, help: str, **limits: Any
) -> Any:
    """`topic` is where a list of options has it, and `form` how it is typed; a switch has none."""
    about = {"check": partial(check, **limits), "topic": topic, "form": form, "help": help}
    return field(default=default, metadata=about | limits)


@dataclass(frozen=True)
class Settings:
    """Classifiers and rankers are held by name, which their registries check."""

    top_x: int | Literal["all"] = _option(
        10,
        whole_within,
        _FEATURES,
        "N|all",
        "How many of the best-ranked features to combine.",
        least=1,
        most=10**7,
        word="all",
    )
    size: int | tuple[int, int] = _option(
        3, checks.as_sizes, _PANELS, "N|N-M", "Features in a panel: one size, or a range."
    )
    classifier: Any = _option(
        "elm", checks.as_method, _PANELS, "NAME", "The model that is fitted to each panel."
    )
    metric: str = _option(
        "acc",
        lambda name, value: metric_named(str(value).lower()).name,
        _PANELS,
        "|".join(METRICS),
        "The measure that panels are scored by.",
    )
    cutoff: float = _option(
        0.70,
        number_within,
        _PANELS,
        "N",
        "The least score that a panel must reach.",
        least=-1,
        most=1,
    )
    specificity: float | None = _option(
        None,
        lambda name, value: None if value is None else number_within(name, value, 0.01, 1),
        _PANELS,
        "N",
        "The specificity that the winner's threshold is set for. The measure 'sens' is taken at "
        f"it, and makes it {USUAL_SPECIFICITY} by default.",
    )
    folds: int | Literal["loo"] = _option(
        10,
        whole_within,
        _FOLDS,
        "N|loo",
        "Folds; fewer are used if a class is smaller.",
        least=2,
        most=1000,
        word="loo",
    )
    repeats: int = _option(
        1, whole_within, _FOLDS, "N", "How often to cross-validate on new folds.", least=1, most=100
    )
    seed: int = _option(
        0,
        whole_within,
        _FOLDS,
        "N",
        "Fixes the folds and any random model.",
        least=0,
        most=2**32 - 1,
    )
    ranker: str | Names = _option(
        "student",
        checks.as_rankers,
        _FEATURES,
        "NAME,…",
        "How features are ranked, such as limma or wilcoxon. Several names give their consensus.",
    )
    min_fold_change: float = _option(
        1.0,
        number_within,
        _FEATURES,
        "N",
        "Drop features whose class means differ by less than this factor.",
        least=1,
        most=10**6,
    )
    normalize: str | None = _option(
        AUTO,
        checks.as_word,
        _PREPROCESSING,
        "|".join([*NORMALIZATIONS, "none"]),
        "Put all samples on one scale. auto: as suits the kind of values.",
        words=NORMALIZATIONS,
        is_optional=True,
    )
    log2: bool | Literal["auto"] = _option(
        AUTO,
        checks.or_auto(checks.as_switch),
        _PREPROCESSING,
        "",
        "Take logarithms, after any normalisation. auto: of counts and raw amounts.",
    )
    impute: str = _option(
        AUTO,
        checks.as_word,
        _PREPROCESSING,
        "|".join(IMPUTATIONS),
        "What fills a gap. auto: a low value if detection follows abundance, else the median.",
        words=IMPUTATIONS,
    )
    max_missing: float = _option(
        1.0,
        number_within,
        _PREPROCESSING,
        "N",
        "Drop features with more than this share of gaps.",
        least=0,
        most=1,
    )
    min_present: float = _option(
        0.0,
        number_within,
        _PREPROCESSING,
        "N",
        "Drop features detected, and not zero, in less than this share.",
        least=0,
        most=1,
    )
    min_count: float | Literal["auto"] = _option(
        AUTO,
        checks.or_auto(number_within),
        _PREPROCESSING,
        "auto|N",
        "Drop features with fewer reads at the depth of the shallowest samples. auto: for counts.",
        least=0,
        most=10**6,
    )
    min_sd: float = _option(
        0.0,
        number_within,
        _PREPROCESSING,
        "N",
        "Drop features whose standard deviation is less.",
        least=0,
        most=10**15,
    )
    scale: str = _option(
        AUTO,
        checks.as_word,
        _PREPROCESSING,
        "|".join(SCALES),
        "Whether the values, as loaded, are logarithms.",
        words=SCALES,
    )
    candidates: Names | None = _option(
        None,
        checks.as_candidates,
        _FEATURES,
        "FILE",
        "Features to combine, in place of the best ranked.",
    )
    include: Names = _option(
        (),
        checks.as_names,
        _FEATURES,
        "NAMES",
        "Features or sample columns that every panel must hold. The size counts them.",
    )
    exclude: Names = _option(
        (), checks.as_names, _FEATURES, "NAMES", "Features that no panel may hold."
    )
    one_per: tuple[tuple[str, str], ...] = _option(
        (),
        checks.as_groups,
        _FEATURES,
        "TABLE",
        "Each feature's group, such as its gene. A panel holds one of a group at most.",
    )
    groups: str | None = _option(
        AUTO,
        checks.as_column,
        _SAMPLES,
        "auto|COLUMN|none",
        "A sample column, such as the patient. Samples that share a value stay together. auto: "
        "copies of a sample do, and those with one value in a column titled as subjects.",
    )
    batch: str | None = _option(
        None,
        checks.as_column,
        _VERDICT,
        "COLUMN",
        "A sample column, such as the plate or site. The verdict asks for signal beyond it.",
    )
    holdout: float | Names | None = _option(
        None,
        checks.as_holdout,
        _SAMPLES,
        "COLUMN=VALUE|N",
        "Samples to set aside before every step: 'column=value', or a share.",
    )
    prior_list: bool | None = _option(
        None,
        lambda name, value: None if value is None else checks.as_switch(name, value),
        _SAMPLES,
        "",
        "Whether the features that you listed were chosen without these labels.",
    )
    shuffles: int = _option(
        199,
        whole_within,
        _VERDICT,
        "N",
        "The most shuffles of the labels in the verdict.",
        least=FEWEST_SHUFFLES,
        most=99_999,
    )
    outer_repeats: int = _option(
        5,
        whole_within,
        _VERDICT,
        "N",
        "How often the verdict splits the samples into outer folds.",
        least=1,
        most=100,
    )
    search: str = _option(
        "exhaustive",
        checks.as_word,
        _SEARCH,
        "|".join(SEARCHES),
        "Try every panel, or only grow the best (beam).",
        words=SEARCHES,
    )
    beam_width: int = _option(
        200,
        whole_within,
        _SEARCH,
        "N",
        "How many panels of each size a beam search grows.",
        least=1,
        most=2000,
    )
    keep: int = _option(
        100_000,
        whole_within,
        _SEARCH,
        "N",
        "The most panels to list; all that pass are counted.",
        least=1,
        most=10**7,
    )
    time_limit: float | None = _option(
        3600.0, checks.as_limit, MACHINE, "N|none", "Refuse a search expected to take more seconds."
    )
    early_stopping: bool = _option(
        True,
        checks.as_switch,
        MACHINE,
        "",
        "Drop a panel once it cannot pass. It changes no result.",
    )
    workers: int | None = _option(
        None,
        lambda name, value: None if value is None else whole_within(name, value, 1, 1024),
        MACHINE,
        "N",
        "Threads; by default one for each available core.",
    )
    device: str = _option(
        "cpu",
        checks.as_word,
        MACHINE,
        "|".join(DEVICES),
        "Where the panels are scored. It changes no result.",
        words=DEVICES,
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
FILTERS = ("max_missing", "min_present", "min_count", "min_sd")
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
