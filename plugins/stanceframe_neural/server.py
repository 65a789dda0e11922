"""Ask an OpenAI-compatible server. This needs neither torch nor transformers."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from ipaddress import ip_address
from multiprocessing.pool import ThreadPool
from threading import Event, Semaphore
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import openai
import polars as pl

from stanceframe import ComponentError, Context, Floats, UsageError
from stanceframe_neural.cache import ANSWERS, Rows, key_of
from stanceframe_neural.question import question
from stanceframe_neural.replies import NO_ANSWER, is_cut_short, is_unanswered, verdict_of

_KEY = "STANCEFRAME_API_KEY"
_OPENAI_HOST = "api.openai.com"
_RETRIES = 5
_TIMEOUT = openai.Timeout(600, connect=10)
# From the most useful request to the plainest. Some servers refuse log-probabilities, and a model
# that reasons first refuses the other two parameters, or needs more tokens.
_SHORT = {"max_tokens": 8, "temperature": 0}
_FORMS: tuple[dict[str, Any], ...] = (_SHORT | {"logprobs": True, "top_logprobs": 5}, _SHORT, {})
_REFUSALS = (400, 413, 422)
# A run stops if the server refuses its first so many questions.
_PATIENCE = 10
_POLL_SECONDS = 0.2
_LONGEST_REASON = 300


def check_url(url: str) -> None:
    """The messages leave the address out, in case it holds a key."""
    try:
        parts = urlsplit(url)
        is_web_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web_address = False
    if not is_web_address:
        raise UsageError("prior.llm.url must be an address such as http://localhost:8080/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(
            "prior.llm.url is recorded with the run, so it may hold no password or query; "
            f"put a key in the environment variable {_KEY}"
        )


def ask_server(
    url: str, model: str, concurrency: int, questions: pl.DataFrame, context: Context
) -> Floats:
    """The log-probabilities of yes and of no. Only what the cache lacks is sent."""
    prompts = [question(*each, chat=True) for each in questions["text", "claim"].rows()]
    server = _Server(url.rstrip("/"), model)
    with server.client:
        if not model:
            server.model = server.only_model()
            context.note(f"the server's model is {server.model}")
        keys = [key_of(server.url, server.model, prompt) for prompt in prompts]
        distinct = dict(zip(keys, prompts, strict=True))
        found = ANSWERS.recall(list(distinct))
        server.has_answered = bool(found)
        fresh = {key: prompt for key, prompt in distinct.items() if key not in found}

        def show(done: int) -> None:
            context.progress("Asking the server", len(found) + done, len(distinct))

        found |= server.ask_all(fresh, concurrency, show)
    verdicts = np.stack([found[key] for key in keys])
    context.note(
        "speakers about whom the model said neither yes nor no", is_unanswered(verdicts).sum()
    )
    return verdicts.astype(np.float64)


class _Server:
    """The client retries by the protocol's rules: with backoff, and as Retry-After asks."""

    def __init__(self, url: str, model: str) -> None:
        self.url, self.model = url, model
        self.form, self.has_answered, self.last_fault = 0, False, ""
        host = urlsplit(url).hostname or ""
        local = _is_loopback(host)
        # A key that was meant for OpenAI goes to no other company's server.
        usual = os.environ.get("OPENAI_API_KEY", "") if local or host == _OPENAI_HOST else ""
        self._key = (os.environ.get(_KEY) or usual).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"the key in {_KEY} or OPENAI_API_KEY has characters that no key has")
        self.client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            max_retries=_RETRIES,
            timeout=_TIMEOUT,
            # A redirect, or a proxy for a local server, would take the text somewhere else.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not local),
        )

    def only_model(self) -> str:
        with self._explaining():
            names = sorted(each.id for each in self.client.models.list().data or ())
        if len(names) != 1:
            listed = f", among them {', '.join(names[:5])}" if names else ""
            raise UsageError(f"{self.url} lists {len(names)} models{listed}; set prior.llm.model")
        return str(names[0])

    def ask_all(
        self, prompts: dict[bytes, str], concurrency: int, show: Callable[[int], None]
    ) -> dict[bytes, Rows]:
        """`show` is told often how many are done, and may raise to stop the work."""
        waiting = list(prompts.items())
        verdicts: dict[bytes, Rows] = {}
        failed = Event()

        def in_turn(each: tuple[bytes, str]) -> tuple[bytes, Rows]:
            with _slots(concurrency):
                # A worker takes its next question before the failure has reached the caller.
                if failed.is_set():
                    return each[0], NO_ANSWER
                try:
                    return self._ask(*each)
                except ComponentError:
                    failed.set()
                    raise

        # Unlike an executor, this pool does not make an interrupted run wait for a slow reply.
        with ThreadPool(concurrency) as pool:
            while (done := len(verdicts)) < len(waiting):
                # One at a time until the server has answered, so a wrong setting costs few calls.
                stop = len(waiting) if self.has_answered else done + 1
                replies = pool.imap_unordered(in_turn, waiting[done:stop])
                while len(verdicts) < stop:
                    show(len(verdicts))
                    with suppress(multiprocessing.TimeoutError):
                        verdicts.update([replies.next(_POLL_SECONDS)])
                if not self.has_answered and stop == min(_PATIENCE, len(waiting)):
                    raise ComponentError(f"{self.url} gave no yes or no: {self.last_fault}")
        show(len(verdicts))
        return verdicts

    def _ask(self, key: bytes, prompt: str) -> tuple[bytes, Rows]:
        messages: Any = [{"role": "user", "content": prompt}]
        for form in range(self.form, len(_FORMS)):
            with self._explaining():
                try:
                    reply = self.client.chat.completions.create(
                        model=self.model, messages=messages, **_FORMS[form]
                    ).choices[0]
                except openai.APIStatusError as error:
                    if error.status_code not in _REFUSALS:
                        raise
                    self.last_fault = self._reason(error)
                    continue
                if is_cut_short(reply):
                    self.last_fault = "the model ran out of tokens before it answered"
                    continue
                verdict = verdict_of(reply)
            self.form, self.has_answered = form, True
            ANSWERS.remember([key], verdict[None])
            return key, verdict
        return key, NO_ANSWER

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Turn the client's errors into one line. The cause is dropped, as it may hold the key."""
        try:
            yield
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise ComponentError(
                f"{self.url} refused the key ({self._reason(error)}); "
                f"set the environment variable {_KEY}"
            ) from None
        except openai.NotFoundError as error:
            raise ComponentError(
                f"{self.url} has no such model or path ({self._reason(error)}); "
                "check prior.llm.model, and prior.llm.url, which usually ends in /v1"
            ) from None
        except openai.OpenAIError as error:
            raise ComponentError(
                f"{self.url} failed ({self._reason(error)}); the answers so far are kept, so the "
                "same command goes on from here"
            ) from None
        # The client checks no reply, so a web page or other JSON fails where it is first read.
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ComponentError(
                f"{self.url} does not answer as an OpenAI-compatible server does; "
                "check prior.llm.url, which usually ends in /v1"
            ) from None

    def _reason(self, error: Exception) -> str:
        reason = " ".join(str(error).split()).rstrip(".")
        return (reason.replace(self._key, "***") if self._key else reason)[:_LONGEST_REASON]


@cache
def _slots(concurrency: int) -> Semaphore:
    """Shared, so that batches which run side by side keep to one limit."""
    return Semaphore(concurrency)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
