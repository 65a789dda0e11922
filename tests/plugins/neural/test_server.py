"""`prior=llm` against servers on loopback: a mock for the faults, and `transformers serve`."""

import json
import math
import os
import re
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

from stanceframe import ComponentError, Context, UsageError, compose, create
from tests.plugins.neural.debates import CLAIM, debate, noted, stances

pytest.importorskip("openai")

KEY = "sk-not-a-real-key"
NAMED = {"bridges": ["pro", "con"]}


def completion(text, chances=None, finish="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    if chances:
        listed = [{"token": word, "logprob": math.log(p)} for word, p in chances.items()]
        choice["logprobs"] = {"content": [listed[0] | {"top_logprobs": listed}]}
    return 200, {"choices": [choice | {"finish_reason": finish}]}


def failure(status, message="no"):
    return status, {"error": {"message": message}}


def agrees(request):
    said, claimed = re.findall("are (good|bad)", request["messages"][0]["content"])
    return said == claimed


def honest(request, yes=0.9, no=0.1):
    chance = yes if agrees(request) else no
    return completion("Yes" if chance > 0.5 else "No", {"Yes": chance, " no": 1 - chance})


def in_words(request):
    return completion("**Yes**, they do." if agrees(request) else "No.")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        self.reply(*self.server.answer(request))

    def reply(self, status, body):
        self.send_response(status)
        self.send_header(
            "Content-Type", "text/html" if isinstance(body, str) else "application/json"
        )
        self.send_header("Retry-After", "0.01")
        self.send_header("Location", self.server.url + "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in ("STANCEFRAME_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        mock.answer, mock.models, mock.requests = honest, ["mock"], []
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


def ask(url, posts=None, run=None, **options):
    options = {"claim": CLAIM, "url": url} | options
    settings = {f"prior__llm__{name}": value for name, value in options.items()}
    posts = debate(signed=True) if posts is None else posts
    return compose(posts, prior="llm", **{"jobs": 1} | settings | (run or {}))


def verdict(server):
    prior = create("prior", "llm", claim=CLAIM, url=server.url)
    ((yes, no),) = prior.verdicts(
        pl.DataFrame({"text": ["they are good"], "claim": CLAIM}), Context()
    )
    return round(math.exp(yes), 3), round(math.exp(no), 3)


def test_each_speaker_is_asked_about_once_and_never_again(server):
    assert stances(ask(server.url)) == NAMED
    assert [request["model"] for request in server.requests] == ["mock"] * 16
    assert stances(ask(server.url + "/")) == NAMED
    assert len(server.requests) == 16
    ask(server.url, model="other")
    assert len(server.requests) == 32


@pytest.mark.parametrize(
    ("claim", "named"), [(CLAIM, ["pro", "con"]), ("bridges are bad", ["con", "pro"])]
)
def test_a_model_that_always_leans_to_yes_still_names_the_sides(server, claim, named):
    server.answer = lambda request: honest(request, yes=0.95, no=0.6)
    assert stances(ask(server.url, claim=claim)) == {"bridges": named}


@pytest.mark.parametrize(
    "objection",
    [
        lambda request: None,
        lambda request: "logprobs" in request and failure(400),
        lambda request: "max_tokens" in request and failure(422),
        lambda request: "max_tokens" in request and completion("<think>Let me", finish="length"),
    ],
    ids=["ignored", "refused", "no-parameters", "reasoning"],
)
def test_a_server_needs_no_log_probabilities(server, objection):
    server.answer = lambda request: objection(request) or in_words(request)
    assert stances(ask(server.url)) == NAMED
    assert len(server.requests) <= 16 + 2


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (completion("Yes", {"Yes": 0.5, "ĠYES": 0.1, "no": 0.3, "unclear": 0.1}), (0.6, 0.3)),
        (completion("unclear", {"unclear": 0.9, "no": 0.1}), (0, 0.1)),
        (completion("The answer is no.", {"The": 0.9}), (0, 1)),
        (completion("<think>yes, yes</think>\nNo"), (0, 1)),
        (completion("No clear view is given."), (0, 0)),
        (completion(None), (0, 0)),
    ],
)
def test_replies_are_read_as_they_are_meant(server, reply, expected):
    server.answer = lambda request: reply
    assert verdict(server) == expected


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again(server, status):
    server.answer = lambda request: failure(status) if len(server.requests) < 4 else honest(request)
    assert stances(ask(server.url)) == NAMED
    assert len(server.requests) == 16 + 3


def test_a_run_that_broke_off_goes_on_where_it_stopped(server):
    server.answer = lambda request: honest(request) if len(server.requests) <= 5 else failure(500)
    with pytest.raises(ComponentError, match="answers so far are kept"):
        ask(server.url, concurrency=1)
    assert len({request["messages"][0]["content"] for request in server.requests}) == 5 + 1
    server.answer, server.requests = honest, []
    assert stances(ask(server.url)) == NAMED
    assert len(server.requests) == 16 - 5


def test_an_interrupt_does_not_wait_for_a_slow_reply(server):
    released = threading.Event()
    server.answer = lambda request: released.wait(60) and honest(request)

    def interrupt(label, done, total):
        if server.requests:
            raise KeyboardInterrupt

    prior = create("prior", "llm", claim=CLAIM, url=server.url)
    asked = pl.DataFrame({"text": ["they are good"], "claim": CLAIM})
    with pytest.raises(KeyboardInterrupt):
        prior.verdicts(asked, Context(progress=interrupt))
    assert len(server.requests) == 1
    released.set()


def test_one_refused_post_does_not_stop_the_run(server):
    server.answer = lambda request: failure(400) if "x0" in str(request) else honest(request)
    result = ask(server.url)
    assert stances(result) == NAMED
    assert noted(result, "neither yes nor no") == 1


@pytest.mark.parametrize(
    ("reply", "message", "most"),
    [
        (failure(401, f"bad key {KEY}"), "refused the key.*STANCEFRAME_API_KEY", 1),
        (failure(404), "no such model or path", 1),
        (failure(400, "unknown model"), "gave no yes or no.*unknown model", 30),
        (failure(307), "failed", 1),
        ((200, "<html>"), "does not answer as an OpenAI-compatible", 1),
        ((200, {"choices": []}), "does not answer as an OpenAI-compatible", 1),
    ],
)
def test_a_wrong_server_gets_a_message_and_few_calls(server, monkeypatch, reply, message, most):
    monkeypatch.setenv("STANCEFRAME_API_KEY", KEY)
    server.answer = lambda request: reply
    with pytest.raises(ComponentError, match=message) as raised:
        ask(server.url)
    assert KEY not in str(raised.value)
    assert len(server.requests) <= most


def test_among_several_models_the_user_chooses(server):
    server.models = ["small", "large"]
    with pytest.raises(UsageError, match=r"large, small; set prior\.llm\.model"):
        ask(server.url)


def test_the_key_is_sent_and_written_nowhere(server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    ask(server.url).save(tmp_path / "run")
    assert {request["key"] for request in server.requests} == {f"Bearer {KEY}"}
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert {"run.toml", "answers-1.sqlite"} <= {file.name for file in files}
    assert not any(KEY.encode() in file.read_bytes() for file in files)


def test_openais_key_is_kept_from_other_servers(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("stanceframe_neural.server._is_loopback", lambda host: False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    verdict(server)
    assert KEY not in server.requests[0]["key"]


@pytest.mark.parametrize(
    "url", ["localhost:8080", f"http://me:{KEY}@localhost/v1", f"http://localhost/v1?key={KEY}"]
)
def test_an_address_is_plain_and_holds_no_key(url):
    with pytest.raises(UsageError, match=r"prior\.llm\.url") as raised:
        create("prior", "llm", claim=CLAIM, url=url)
    assert KEY not in str(raised.value)


def test_the_environment_names_no_server(server, language_model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert stances(ask("", debate(), model=language_model("causal"))) == NAMED
    assert not server.requests


def test_a_local_server_is_not_reached_through_a_proxy(server, monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    server.answer = in_words
    with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        assert stances(ask(server.url)) == NAMED
        proxy.shutdown()


def test_the_budget_holds_over_all_batches(server):
    subjects = ["bridges", "tunnels", "ferries"]
    posts = pl.concat(debate(subject, size=20, signed=True) for subject in subjects)
    run = {"batch_size": 80, "jobs": 2}
    result = ask(server.url, posts, run, claim="{topic} are good", budget=45)
    assert len(server.requests) == 45
    assert stances(result) == {subject: ["pro", "con"] for subject in subjects}
    ask(server.url, posts.reverse(), claim="{topic} are good", budget=45)
    assert len(server.requests) == 45


def test_it_passes_the_conformance_checks(server, cli):
    server.answer = lambda request: completion(["Yes", "No"][len(str(request["messages"])) % 2])
    report = cli("plugin", "check", "prior=llm", f"prior.llm.url={server.url}", "--json").json
    assert report["failed"] == 0 and report["passed"] and server.requests, report


def test_a_server_needs_no_torch(server):
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None)\n"
        "import polars, stanceframe\n"
        f"prior = stanceframe.create('prior', 'llm', claim={CLAIM!r}, url={server.url!r})\n"
        "asked = polars.DataFrame({'text': ['they are bad'], 'claim': prior.claim})\n"
        "prior.verdicts(asked, stanceframe.Context())"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    assert len(server.requests) == 1


def test_a_real_server_names_the_sides(language_model, tmp_path):
    for module in ("fastapi", "uvicorn", "accelerate"):
        pytest.importorskip(module)
    model = language_model("causal")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as serving,
    ):
        try:
            deadline = time.monotonic() + 300
            while not is_listening(port):
                assert serving.poll() is None, (tmp_path / "log").read_text()
                assert time.monotonic() < deadline
                time.sleep(0.2)
            assert stances(ask(f"http://127.0.0.1:{port}/v1", debate(), model=model)) == NAMED
        finally:
            serving.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
