"""JSON over HTTP to one server: with time limits, retries, and a key that stays secret."""

import ipaddress
import json
import os
import sys
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

KEY_VARIABLE = "WORKBOOK_API_KEY"
ATTEMPTS = 5
MAX_WAIT_SECONDS = 60
MAX_REPLY_BYTES = 64 * 2**20
_CONNECT_SECONDS = 10
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}
_REMEDIES = {
    401: f"Put a valid key in the environment variable {KEY_VARIABLE}.",
    403: f"Check that the key in {KEY_VARIABLE} may use this model.",
    404: "Check the model's name, and base_url, which usually ends in /v1.",
    429: "Try again later.",
}


class ServerError(RuntimeError):
    """The server could not be reached, refused, or gave a reply that cannot be used."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(hide_key(message))
        self.status = status


class Connection:
    """Posts to paths under `base_url`. The key is read for each request and never kept."""

    def __init__(self, base_url: str | None, timeout: float) -> None:
        url = _checked_url(base_url)
        self.base_url = str(url).rstrip("/")
        self._timeout = timeout
        self._is_local = is_loopback(url.host)
        self._notice_due = not self._is_local
        self._tls = httpx.create_ssl_context() if url.scheme == "https" else True

    def post(self, path: str, body: dict[str, Any]) -> Any:
        """The parsed reply. A busy server or a broken reply is tried again, a few times."""
        self._say_that_text_leaves()
        url = f"{self.base_url}/{path}"
        for attempt in range(1, ATTEMPTS + 1):
            status, headers, content = self._exchange(url, body)
            if status is not None and status < 300:
                return _parse(url, content)
            problem = _describe(url, status, content)
            if attempt == ATTEMPTS or not (status is None or status in _WORTH_RETRYING):
                break
            wait = _seconds_to_wait(headers.get("retry-after", ""), default=2 ** (attempt - 2))
            if wait > MAX_WAIT_SECONDS:
                problem += f" It asks for a wait of {wait:,.0f} seconds."
                break
            time.sleep(wait)
        raise ServerError(problem, status)

    def _exchange(self, url: str, body: dict[str, Any]) -> tuple[int | None, httpx.Headers, bytes]:
        """Status, headers and body of one reply. The status is None if the reply broke off."""
        deadline = time.monotonic() + self._timeout
        try:
            with httpx.stream(
                "POST",
                url,
                content=json.dumps(body),
                headers=_headers(),
                timeout=httpx.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_SECONDS)),
                follow_redirects=False,  # neither the key nor the text goes to another address
                trust_env=not self._is_local,  # a proxy would take local text off the machine
                verify=self._tls,
            ) as response:
                return response.status_code, response.headers, _read(response, deadline)
        except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError):
            return None, httpx.Headers(), b""
        except httpx.TimeoutException:
            problem = f"{url} timed out (the limit is {self._timeout:g} seconds)"
        except httpx.HTTPError as error:
            problem = f"{url} could not be reached ({error})"
        # Raised out here so that it is not chained to httpx's error, which holds the key.
        raise ServerError(f"{problem}. Check base_url, and that the server is running.")

    def _say_that_text_leaves(self) -> None:
        if self._notice_due:
            self._notice_due = False
            plain = ", unencrypted" if self.base_url.startswith("http:") else ""
            notice = f"Your text is leaving this machine: it goes to {self.base_url}{plain}."
            print(hide_key(notice), file=sys.stderr)


def hide_key(text: str) -> str:
    """`text` without the key, which some servers quote back."""
    key = _key()
    # A placeholder such as "x" or "ollama" is no secret, and hiding it would garble real words.
    if len(key) < 8:
        return text
    for form in (key, json.dumps(key)[1:-1], key.replace("/", r"\/")):
        text = text.replace(form, "[key]")
    return text


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _headers() -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if not (_key().isascii() and _key().isprintable()):
        raise ValueError(
            f"{KEY_VARIABLE} holds a line break or a non-ASCII character; set it again"
        )
    return headers | {"Authorization": f"Bearer {_key()}"} if _key() else headers


def _checked_url(base_url: str | None) -> httpx.URL:
    # The address is not quoted in these errors, in case it has a secret in it.
    example = "such as http://localhost:11434/v1 for Ollama"
    if not base_url:
        raise ValueError(f"base_url is missing, and there is no default; give one, {example}")
    try:
        url = httpx.URL(base_url)
    except (httpx.InvalidURL, TypeError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise ValueError(f"base_url must be an http or https address, {example}")
    if url.userinfo or url.query or url.fragment:
        raise ValueError(f"base_url must hold no password, ? or #; put the key in {KEY_VARIABLE}")
    return url


def is_loopback(host: str) -> bool:
    """Whether `host` is this machine, judged without looking it up."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _read(response: httpx.Response, deadline: float) -> bytes:
    content = bytearray()
    for piece in response.iter_bytes():
        content += piece
        if len(content) > MAX_REPLY_BYTES:
            raise ServerError(f"{response.url} sent over {MAX_REPLY_BYTES:,} bytes; check base_url")
        if time.monotonic() > deadline:  # httpx's own limit starts again with every byte
            raise httpx.ReadTimeout("the reply is arriving too slowly")
    return bytes(content)


def _parse(url: str, content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        problem = f"is cut off or is not JSON: {_excerpt(content)}" if content else "is empty"
    raise ServerError(f"the reply from {url} {problem}. Check base_url and the server's log.")


def _describe(url: str, status: int | None, content: bytes) -> str:
    if status is None:
        return f"the reply from {url} was cut off, {ATTEMPTS} times. Check the server's log."
    if status < 400:
        return f"{url} redirects ({status}), which is not followed. Give the final address."
    return f"{url} answered {status}: {_excerpt(content)}. {_REMEDIES.get(status, '')}".strip()


def _excerpt(content: bytes) -> str:
    """The start of a server's own words, as one line that is safe to print."""
    text = hide_key(content.decode("utf-8", "replace"))[
        :300
    ]  # hidden first: a cut key would slip by
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _seconds_to_wait(retry_after: str, default: float) -> float:
    """Read a Retry-After header, which holds either a number of seconds or a date."""
    try:
        return max(0.0, float(retry_after))
    except ValueError:
        pass
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return default
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds())
