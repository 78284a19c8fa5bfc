"""Errors that a user can cause. Each message names the cause and, where it can, the remedy."""

from collections.abc import Iterable

_MOST_OPTIONS = 20


class KscreenError(Exception):
    """Base of every error that a user can cause."""


class Cancelled(Exception):
    """Work was stopped before it had anything to give."""


class InputError(KscreenError, ValueError):
    """A file or table cannot be used as it is."""


class NotATableError(InputError):
    """Text has no columns."""


class SampleMismatchError(InputError):
    """The matrix and the labels have no sample in common."""


class ChoiceError(InputError):
    """A file can be read in several ways. One of `options`, given as `keyword`, settles it."""

    def __init__(self, question: str, keyword: str, options: Iterable[str]) -> None:
        self.question, self.keyword, self.options = question, keyword, tuple(options)
        super().__init__(question, keyword, self.options)

    def advice(self, keyword: str) -> str:
        """Return the question and its options, given how a front end spells the keyword."""
        quoted = ", ".join(map(repr, self.options[:_MOST_OPTIONS]))
        more = ", …" if len(self.options) > _MOST_OPTIONS else ""
        return f"{self.question} with {keyword}: {quoted}{more}."

    def __str__(self) -> str:
        return self.advice(f"{self.keyword}=")


class SettingsError(KscreenError, ValueError):
    """A setting is out of range, or does not suit the data."""


class SamplesInFileError(SettingsError):
    """A file would hold patients' values, and nobody has said that it may."""

    def __init__(self, classifier: str) -> None:
        super().__init__(classifier)
        self.reason = (
            f"A panel of {classifier} consists of patients' marker values, so its file would hold "
            "them, though without names."
        )

    def advice(self, keyword: str) -> str:
        return f"{self.reason} If it may, give {keyword}. Or use another classifier."

    def __str__(self) -> str:
        return self.advice("with_samples=True")


class ClusterError(KscreenError):
    """The Dask cluster cannot be reached, or cannot do the work."""


class TooSlowError(SettingsError):
    """A search is expected to take longer than its time limit."""

    def __init__(
        self,
        reason: str,
        top_x_that_fits: int | None,
        offers_beam: bool,
        fits_without_verdict: bool,
    ) -> None:
        super().__init__(reason, top_x_that_fits, offers_beam, fits_without_verdict)
        self.reason, self.top_x_that_fits, self.offers_beam = reason, top_x_that_fits, offers_beam
        self.fits_without_verdict = fits_without_verdict

    def advice(self, top_x: str, beam: str, bare: str, insist: str) -> str:
        """Return the reason and the ways on, given how a front end spells each."""
        ways = [f"{top_x}{self.top_x_that_fits} would fit."] if self.top_x_that_fits else []
        if self.offers_beam:
            ways.append(f"{beam} grows only the best panels, and is not exhaustive.")
        if self.fits_without_verdict:
            ways.append(f"{bare} gives the table with no verdict.")
        return " ".join([self.reason, *ways, f"To run it anyway, use {insist}."])

    def __str__(self) -> str:
        return self.advice("top_x=", "search='beam'", "kscreen.screen", "time_limit=None")
