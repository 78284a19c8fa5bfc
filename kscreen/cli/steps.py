"""What the commands do before and after their analysis."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from kscreen.errors import InputError
from kscreen.settings import (
    OPTIONS,
)

if TYPE_CHECKING:
    import pandas as pd

    from kscreen.dataset import Dataset
    from kscreen.screening.result import Result


def load(given: dict[str, Any], output: Path | None, inputs: list[Path | None]) -> "Dataset":
    import kscreen

    if output:
        _require_writable(output, [path for path in inputs if path])
    keywords = ("class_column", "samples_in", "sheet", "labels_sheet", "decimal")
    data = kscreen.load(*inputs[:2], **{name: given[name] for name in keywords})
    say(data)
    return data


def write(table: "pd.DataFrame", output: Path | None) -> None:
    from kscreen.io.export import table_bytes, write_table

    if output:
        write_table(table, output)
        say(f"Wrote {output}.")
    else:
        sys.stdout.buffer.write(table_bytes(table, "csv"))


def say(*lines: object) -> None:
    sys.stderr.writelines(f"{line}\n" for line in lines)


def options_of(given: dict[str, Any], data: "Dataset") -> dict[str, Any]:
    """Turn what was typed into the values that Settings takes."""
    from kscreen.io.lists import read_groups, read_names, split_names

    options = {name: given[name] for name in OPTIONS}
    for name in ("top_x", "folds", "time_limit"):
        options[name] = _number_or_word(options[name])
    options["ranker"] = options["ranker"].split(",")
    options["size"] = [_number_or_word(end) for end in options["size"].split("-")]
    for name in ("include", "exclude"):
        options[name] = split_names("\n".join(options[name] or ()), data.column_names)
    if options["candidates"]:
        options["candidates"] = read_names(Path(options["candidates"]), data.column_names)
    if options["one_per"]:
        options["one_per"] = read_groups(Path(options["one_per"]))
    return options


def _number_or_word(text: str) -> object:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return None if text.lower() == "none" else text


def screen_with_a_bar(data: "Dataset", positive: str, options: dict[str, Any]) -> "Result":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from kscreen.screening.screen import screen

    bar = Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
    )
    task = bar.add_task("Screening", total=None)

    def show(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        return screen(data, positive, progress=show, cancel=Event(), **options)
    finally:
        bar.stop()


def _require_writable(output: Path, inputs: list[Path]) -> None:
    """Fail before a long screen rather than after it."""
    from kscreen.io.export import form_of

    form_of(output)
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"The table would overwrite your input {output}. Choose another name.")
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give a file name, such as panels.csv.")
    if not output.exists() and not os.access(output.parent, os.W_OK):
        raise InputError(f"The folder {output.parent} does not exist, or cannot be written to.")
