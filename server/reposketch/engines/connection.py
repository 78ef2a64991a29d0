"""HTTP to an OpenAI-compatible server. The only code that holds a key or sees the library's exceptions."""

import asyncio
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

Json = dict[str, Any]

# The library waits between tries, for as long as Retry-After says.
STATUS_RETRIES = 3
CONNECT_SECONDS = 10
QUESTION_SECONDS = 30
LONGEST_QUOTE = 300
LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")
# The library adds headers from OPENAI_* variables, which are meant for OpenAI alone.
SENT_HEADERS = {
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}


class Refused(Exception):
    """The server answered with an error."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


class Unreachable(Exception):
    """No connection could be made."""


class Broken(Exception):
    """The reply began, and then broke off or made no sense."""


class Connection:
    def __init__(self, url: str, key: str | None) -> None:
        self.url = url.rstrip("/")
        self.root = self.url.removesuffix("/v1")
        self._key = key
        # Given no key, the library would take OPENAI_API_KEY.
        bearer = key or "none"
        self._client = openai.AsyncOpenAI(
            base_url=self.url,
            api_key=bearer,
            default_headers={"Authorization": f"Bearer {bearer}"},
            max_retries=STATUS_RETRIES,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(
                trust_env=urlsplit(url).hostname not in LOOPBACK_HOSTS,  # no proxy for this machine
                follow_redirects=False,  # prompts go only where the user sent them
                event_hooks={"request": [_drop_foreign_headers]},
            ),
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def ask(self, url: str, body: Json | None = None) -> Json:
        """A GET, or a POST if there is a body, for what a server answers without running its model."""
        with self._plain_errors():
            async with asyncio.timeout(QUESTION_SECONDS):
                if body is None:
                    answer = await self._client.get(url, cast_to=object, options={"max_retries": 1})
                else:
                    answer = await self._client.post(url, cast_to=object, body=body)
        return _as_object(answer)

    async def stream(self, path: str, body: Json) -> AsyncGenerator[Json]:
        """Closing the generator closes the connection, which is how a server is told to stop."""
        with self._plain_errors():
            chunks = await self._client.post(
                path, cast_to=object, body=body, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with chunks:
                if "application/json" in chunks.response.headers.get("content-type", ""):
                    yield _as_object(json.loads(await chunks.response.aread()))  # it does not stream
                    return
                try:
                    async for chunk in chunks:
                        yield _as_object(chunk)
                except openai.APIError as error:
                    # vLLM checks a grammar only after its answer has begun.
                    if isinstance(error.body, dict) and error.body.get("code") == HTTPStatus.BAD_REQUEST:
                        raise Refused(HTTPStatus.BAD_REQUEST, self._quote(error)) from None
                    raise Broken(self._quote(error)) from None

    async def stream_lines(self, url: str, body: Json) -> AsyncGenerator[Json]:
        """As `stream`, for a server that writes one JSON object a line."""
        with self._plain_errors():
            answer = await self._client.post(url, cast_to=httpx2.Response, body=body, stream=True)
            async with aclosing(answer):
                async for line in answer.aiter_lines():
                    chunk = _as_object(json.loads(line))
                    if "error" in chunk:
                        raise Broken(self._quote(Broken(chunk["error"])))
                    yield chunk

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        # Causes are left off because a server may repeat the key in its answer.
        try:
            yield
        except openai.APIStatusError as error:
            raise Refused(error.status_code, self._quote(error)) from None
        except openai.APIConnectionError as error:
            raise Unreachable(self._quote(error.__cause__ or error) or "timed out") from None
        except httpx2.HTTPError as error:
            raise Broken(self._quote(error)) from None
        except json.JSONDecodeError, UnicodeDecodeError:
            raise Broken("its answer is not JSON") from None

    def _quote(self, error: BaseException) -> str:
        body = getattr(error, "body", None)
        said = str((body.get("message") if isinstance(body, dict) else None) or body or error)
        if self._key:
            said = said.replace(self._key, "[key]")
        printable = "".join(character if character.isprintable() else " " for character in said)
        return " ".join(printable.split())[:LONGEST_QUOTE].rstrip(".")


def _as_object(value: object) -> Json:
    if not isinstance(value, dict):
        raise Broken("its answer is not a JSON object")
    return value


async def _drop_foreign_headers(request: httpx2.Request) -> None:
    for name in set(request.headers) - SENT_HEADERS:
        del request.headers[name]
