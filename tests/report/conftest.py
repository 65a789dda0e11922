import shutil
from contextlib import ExitStack, contextmanager

import pytest

from stanceframe.report.page import report_page
from tests.report import made_up

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


@pytest.fixture(scope="session")
def study():
    return made_up.study()


@pytest.fixture(scope="module")
def tab():
    """One tab for all tests, since a new one takes longer than most of them."""
    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        browser.close()


@pytest.fixture(scope="module")
def saved_report(tmp_path_factory):
    files = {}

    def save(result):
        if result not in files:
            files[result] = tmp_path_factory.mktemp("report") / "report.html"
            files[result].write_text(report_page(result), encoding="utf-8")
        return files[result]

    return save


@contextmanager
def watched(tab, address):
    """The page must log nothing and ask for nothing but itself while it is used."""
    messages, requests = [], []
    listeners = {
        "console": lambda message: messages.append(message.text),
        "pageerror": lambda error: messages.append(error.stack),
        "request": lambda request: requests.append(request.url.partition("#")[0]),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert messages == []
    assert set(requests) == {address}


@pytest.fixture
def show(tab, saved_report):
    """Open a result's report, or a file, in a window of this width."""
    with ExitStack() as stack:

        def open_report(source, width=1280):
            address = (source if hasattr(source, "as_uri") else saved_report(source)).as_uri()
            tab.goto("about:blank")
            stack.close()
            tab.emulate_media(media="screen")
            tab.set_viewport_size({"width": width, "height": 720})
            stack.enter_context(watched(tab, address))
            tab.goto(address)
            tab.wait_for_selector("main[aria-busy=false]")
            return tab

        yield open_report
