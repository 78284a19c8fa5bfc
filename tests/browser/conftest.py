import os

import pytest
from playwright.sync_api import sync_playwright

from driving import CHROMIUM_FLAGS, find_chromium, new_user, start_app


@pytest.fixture(scope="module")
def browser():
    chromium = find_chromium()
    if not chromium:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on PATH; install it or set KSCREEN_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def user(browser):
    with new_user(browser) as user:
        yield user
        # Pytest shows this only for a test that failed.
        print("The page last said:", *user.page.locator(".ks-status").all_inner_texts())


@pytest.fixture
def app(user, tmp_path):
    with start_app(tmp_path) as server:
        yield server
        assert user.crashes == []
        assert "Traceback" not in server.log.read_text()
