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
