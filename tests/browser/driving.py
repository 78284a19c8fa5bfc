"""Starts real servers on loopback, and drives the dashboard as a user would."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import expect

PATIENCE_MS = 60_000
CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
]
expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    names = os.environ.get("KSCREEN_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return value


class Server:
    def __init__(self, command, folder, **environment):
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.log = folder / "server.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, "TMPDIR": str(self.temporary), **environment},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.url = eventually(self._announced_url)

    def _announced_url(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"http://127\.0\.0\.1:(\d+)/\S*token=\S+", self.log.read_text())
        with socket.socket() as probe:  # JupyterLab announces its address before it listens.
            return found and not probe.connect_ex(("127.0.0.1", int(found[1]))) and found.group()

    def kernels(self):
        found = psutil.process_iter(["ppid", "cmdline"])
        children = [process for process in found if process.info["ppid"] == self.process.pid]
        return [
            child for child in children if "ipykernel_launcher" in (child.info["cmdline"] or ())
        ]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)


def start_app(folder, *options, **environment):
    command = [sys.executable, "-m", "kscreen", "app", "--no-browser", "--port", str(free_port())]
    return Server([*command, *options], folder, **environment)


def start_lab(folder, *options, **environment):
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", f"--port={free_port()}", "--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", *options]
    homes = {f"JUPYTER_{kind}_DIR": str(folder / f".{kind}") for kind in ("CONFIG", "RUNTIME")}
    return Server(command, folder, **homes, **environment)


@contextmanager
def new_user(browser):
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_MS)
    try:
        yield User(context.new_page())
    finally:
        context.close()


class User:
    def __init__(self, page):
        self.page, self.requests, self.crashes = page, [], []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.crashes.append(error.stack or str(error)))
        self.banner = page.locator(".ks-banner")
        self.summary = page.locator(".ks-summary")
        self.outcome = page.locator(".ks-outcome")
        self.rows = page.locator(".ks-result .ks-table tbody tr")
        self.picked = page.locator('.ks-result .ks-table tr[aria-selected="true"]')

    def open(self, url):
        self.page.goto(url)
        expect(self.page.locator(".ks-brand")).to_be_visible()

    def button(self, label, within=".ks-app"):
        return self.page.locator(within).get_by_role("button", name=label, exact=True)

    def click(self, label, within=".ks-app"):
        self.button(label, within).click()

    def upload(self, kind, path):
        with self.page.expect_file_chooser() as chooser:
            self.click(f"Load {kind}")
        chooser.value.set_files(path)

    def field(self, label):
        return self.page.locator(".ks-field", has=self.page.get_by_text(label, exact=True))

    def type(self, label, value):
        box = self.field(label).locator("input").last
        box.fill(str(value))
        box.press("Enter")

    def choose(self, label, option):
        self.field(label).locator("select").select_option(label=option)

    def download(self, label, within=".ks-app"):
        with self.page.expect_download() as download:
            self.click(label, within)
        return Path(download.value.path()).read_bytes()

    def plot(self, name):
        return self.page.locator(f".ks-{name} .js-plotly-plot")

    def drawn(self, name, trace=0, key="x"):
        """Return what the browser's own copy of a figure holds."""
        script = "(plot, [trace, key]) => Array.from(plot.data?.[trace]?.[key] ?? [])"
        return self.plot(name).evaluate(script, [trace, key])

    def on_screen(self, name):
        """Return the page position of each point of a 3D plot, by WebGL's own matrices."""
        return self.plot(name).evaluate("""plot => {
            const scene = plot._fullLayout.scene._scene;
            const {model, view, projection} = scene.glplot.cameraParams;
            const times = (m, v) =>
                [0, 1, 2, 3].map(r => v.reduce((sum, x, c) => sum + m[4 * c + r] * x, 0));
            const box = scene.container.getBoundingClientRect(), {x, y, z} = plot.data[0];
            return Array.from(x, (_, i) => {
                const point = [x[i], y[i], z[i]].map((at, axis) => at * scene.dataScale[axis]);
                const [u, v, , w] = times(projection, times(view, times(model, [...point, 1])));
                return [box.x + box.width * (1 + u / w) / 2, box.y + box.height * (1 - v / w) / 2];
            });
        }""")

    def wait_for_frames(self, count=3):
        for _ in range(count):
            self.page.evaluate("() => new Promise(requestAnimationFrame)")

    def wait_until_still(self, name):
        """A 3D scene goes on turning after it is let go."""

        def is_still():
            before = self.on_screen(name)
            self.wait_for_frames(10)
            return self.on_screen(name) == before

        eventually(is_still)

    def click_at(self, x, y):
        """WebGL reports a click only on a point that it has drawn hovered, and then pressed."""

        def is_hovered():
            for across in (x - 1, x):
                self.page.mouse.move(across, y)
                self.wait_for_frames()
            return self.page.locator(".hovertext").count()

        eventually(is_hovered)
        self.page.mouse.down()
        self.wait_for_frames(10)
        self.page.mouse.up()
