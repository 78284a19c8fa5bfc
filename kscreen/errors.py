"""Errors that a user can cause. Each message names the cause and, where it can, the remedy."""


class KscreenError(Exception):
    """Base of every error that a user can cause."""


class InputError(KscreenError, ValueError):
    """A file or table cannot be used as it is."""


class SampleMismatchError(InputError):
    """The matrix and the labels have no sample in common."""


class SettingsError(KscreenError, ValueError):
    """A setting is out of range, or does not suit the data."""


class TooSlowError(SettingsError):
    """A search is expected to take longer than its time limit."""

    def __init__(self, message: str, top_x_that_fits: int | None = None) -> None:
        super().__init__(message)
        self.top_x_that_fits = top_x_that_fits
