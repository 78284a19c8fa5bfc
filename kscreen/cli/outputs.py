"""The files that `analyze` writes."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from kscreen.cli.steps import INTERRUPTED, number_or_word, say, write
from kscreen.errors import KscreenError, SamplesInFileError, SettingsError
from kscreen.settings import OF_THE_VERDICT, Settings

if TYPE_CHECKING:
    from kscreen.locking.panel import Panel
    from kscreen.screening.result import Result


def refuse_idle_options(given: dict[str, Any]) -> None:
    """Fail before a long screen, rather than ignore an option or fail after it."""
    locks, judges = given["lock"] or given["report"], given["verdict"] or given["save"]
    metric = Settings(metric=given["metric"] or Settings.metric).measure
    needs = {
        "markers_only": (given["markers_only"] and not locks, "--lock or --report"),
        "with_samples": (given["with_samples"] and not locks, "--lock or --report"),
        "sample_names": (given["sample_names"] and not given["report"], "--report"),
        "specificity": (
            given["specificity"] and not (locks or judges or metric.takes_specificity),
            "the verdict, --lock or --metric sens",
        ),
        **{
            name: (
                _differs(given[name], getattr(Settings, name)) and not judges,
                "the verdict",
            )
            for name in (*OF_THE_VERDICT, "prior_list")
        },
    }
    for name, (is_idle, needed) in needs.items():
        if is_idle:
            raise SettingsError(f"--{name.replace('_', '-')} has no effect without {needed}.")
    if given["lock"] and not given["with_samples"]:
        from kscreen.engine.classifiers import classifier_for, is_built_in

        name = (given["classifier"] or Settings.classifier).lower()
        if is_built_in(name) and classifier_for(name).model.holds_samples:
            raise SamplesInFileError(name)


def _differs(typed: object, default: object) -> bool:
    return typed is not None and (default is None or number_or_word(str(typed)) != default)


def write_all(result: "Result", given: dict[str, Any], was_stopped: bool) -> None:
    """One file that cannot be written costs none of the others."""
    import kscreen

    @cache
    def panel() -> "Panel":
        return kscreen.lock(result, markers_only=given["markers_only"])

    def lock(path: Path) -> None:
        panel().save(path, with_samples=given["with_samples"])
        say(panel())

    def report(path: Path) -> None:
        kscreen.write_report(
            result,
            path,
            panel=panel() if given["markers_only"] and len(result.scores) else None,
            sample_names=given["sample_names"],
            with_samples=given["with_samples"],
        )

    def to_file(name: str, writer: Callable[[Path], None]) -> bool:
        if given[name] is None:
            return True
        if is_done := _attempt(lambda: writer(Path(given[name]))):
            say(f"Wrote {given[name]}.")
        return is_done

    output = given["output"] and Path(given["output"])
    done = [to_file("save", result.save), _attempt(lambda: write(result.for_export(), output))]
    if was_stopped:
        raise typer.Exit(INTERRUPTED)
    done.append(is_locked := to_file("lock", lock))
    if given["lock"] and is_locked and panel().holdout:
        done.append(_attempt(lambda: say(kscreen.validate(panel()))))
    done.append(to_file("report", report))
    if not all(done):
        raise typer.Exit(1)


def _attempt(action: Callable[[], None]) -> bool:
    try:
        action()
    except KscreenError as error:
        say(f"Error: {error}")
        return False
    return True
