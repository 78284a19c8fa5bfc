import pytest

import kscreen as ks


@pytest.fixture(scope="session")
def all1():
    return ks.example("ALL1")


@pytest.fixture(scope="session")
def all2():
    return ks.example("ALL2")
