"""Formats that state their own layout. Each reader returns None for a grid that is not its own."""

from collections.abc import Callable

from kscreen.io.formats import gct, geo
from kscreen.io.grid import Grid
from kscreen.io.tables import Matrix

Reader = Callable[[Grid, str | None], Matrix | None]  # also given the decimal mark
FORMATS: tuple[Reader, ...] = (geo.read, gct.read)
