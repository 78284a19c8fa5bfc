import signal

import pytest

import kscreen as ks

# A job in the background ignores Ctrl-C, and the commands that a test stops would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def all1():
    return ks.example("ALL1")


@pytest.fixture(scope="session")
def all2():
    return ks.example("ALL2")


@pytest.fixture
def million_a_second(monkeypatch):
    """Every search is expected to score that many panels, whatever the machine."""
    monkeypatch.setattr(
        "kscreen.screening.timing.predict_seconds", lambda search, *_: search.space.n_numbers / 1e6
    )


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
