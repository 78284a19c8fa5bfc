"""What the commands do before and after their analysis."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from typing import TYPE_CHECKING, Any

from kscreen.common.remedies import worded_for
from kscreen.errors import InputError
from kscreen.settings import OPTIONS

if TYPE_CHECKING:
    import pandas as pd

    from kscreen.data.dataset import Dataset
    from kscreen.locking.panel import Panel

INTERRUPTED = 130


def load(given: dict[str, Any], outputs: list[Path | None], inputs: list[Path | None]) -> "Dataset":
    import kscreen

    files = [name for name in OPTIONS if OPTIONS[name]["form"] in ("FILE", "TABLE")]
    inputs = [*inputs, *(Path(given[name]) for name in ("annotation", *files) if given.get(name))]
    written = [str(path.resolve()).casefold() for path in outputs if path]  # as on macOS
    if len(set(written)) < len(written):
        raise InputError("Two outputs have the same name. Give each its own.")
    for output in filter(None, outputs):
        _require_writable(output, [path for path in inputs if path])
    keywords = {name: given[name] for name in ("sheet", "labels_sheet", "decimal", "annotation")}
    data = kscreen.load(inputs[0], inputs[1], **keywords, **_choices(given))
    say(data)
    return data


def load_cohort(given: dict[str, Any], has_classes: bool) -> tuple["Panel", "Dataset"]:
    import kscreen
    from kscreen import io
    from kscreen.locking.cohort import join_cohort

    if given["output"]:
        _require_writable(
            Path(given["output"]),
            [Path(given[name]) for name in ("panel", "matrix", "labels") if given[name]],
        )
    panel = kscreen.load_panel(given["panel"])
    matrix = io.read_matrix(given["matrix"], sheet=given["sheet"], decimal=given["decimal"])
    labels = None
    if given["labels"] or given["labels_sheet"]:
        labels = io.read_labels(given["labels"] or given["matrix"], sheet=given["labels_sheet"])
    return panel, join_cohort(matrix, labels, panel.members, has_classes, **_choices(given))


def _choices(given: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords that say how a table is to be understood."""
    roles = [typed.rpartition("=") for typed in given["role"] or ()]
    if not all(title for title, _, _ in roles):
        raise InputError("Give --role as TITLE=ROLE, such as --role Idx=ignored.")
    names = ("class_column", "samples_in", "measure", "text_means")
    return {name: given.get(name) for name in names} | {
        "roles": {title: role.replace("-", " ") for title, _, role in roles}
    }


def write(table: "pd.DataFrame", output: Path | None) -> None:
    from kscreen.io.export import table_bytes, write_table

    if output:
        write_table(table, output)
        say(f"Wrote {output}.")
    else:
        sys.stdout.buffer.write(table_bytes(table, "csv"))


def say(*lines: object) -> None:
    sys.stderr.writelines(worded_for("shell", f"{line}\n") for line in lines)


def options_of(
    given: dict[str, Any], data: "Dataset", among: Iterable[str] = OPTIONS
) -> dict[str, Any]:
    """Turn the options that were typed into values of Settings, each by its form."""
    from kscreen.io.lists import read_groups, read_names, split_names

    readers: dict[str, Callable[[Any], object]] = {
        "FILE": lambda path: read_names(Path(path), data.column_names),
        "TABLE": lambda path: read_groups(Path(path)),
        "NAMES": lambda typed: split_names("\n".join(typed), data.column_names),
        "NAME,…": lambda text: text.split(","),
        "N|N-M": lambda text: list(map(number_or_word, text.split("-"))),
        "auto|COLUMN|none": lambda text: None if text.lower() == "none" else text,
    }

    def value_of(typed: Any, form: str) -> object:
        if form in readers:
            return readers[form](typed)
        return number_or_word(typed) if "N" in form.split("|") else typed

    typed = [name for name in among if given[name] not in (None, (), [])]
    return {name: value_of(given[name], OPTIONS[name]["form"]) for name in typed}


def number_or_word(text: str) -> object:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return None if text.lower() == "none" else text


def with_a_bar(
    run: Callable[..., Any], data: "Dataset", positive: str, options: dict[str, Any], title: str
) -> tuple[Any, bool]:
    """Also return whether Ctrl-C stopped it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
    )
    tasks, cancel = [bar.add_task(title, total=None)], Event()

    def show(done: int, total: int) -> None:
        if bar.tasks[0].finished and len(tasks) == 1 and (done, total) != (bar.tasks[0].total,) * 2:
            tasks.append(bar.add_task("Verdict"))
        bar.update(tasks[-1], completed=done, total=total)
        bar.start()

    try:
        return run(data, positive, progress=show, cancel=cancel, **options), cancel.is_set()
    finally:
        bar.stop()


def _require_writable(output: Path, inputs: list[Path]) -> None:
    """Fail before a long screen rather than after it."""
    from kscreen.io.export import form_of, unwritable

    form_of(output)
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"That would overwrite your input {output}. Choose another name.")
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give a file name, such as panels.csv.")
    if not output.parent.is_dir():
        raise InputError(f"The folder {output.parent} does not exist.")
    try:  # Only trying tells, on Windows.
        if output.is_file():
            output.open("ab").close()
        elif not output.exists():
            TemporaryFile(dir=output.parent).close()
    except OSError as error:
        raise unwritable(output, error) from None
