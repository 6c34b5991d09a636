"""Google's Cloud Speech-to-Text, v1. Used only when it is asked for by name: the recording leaves the machine."""

import base64
import os
from collections.abc import Mapping
from urllib.parse import urlsplit

import httpx2

from deskhand.core.address import is_loopback
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.text import one_line
from deskhand.models.base import Notify
from deskhand.models.wire import body_of, mapping, mappings
from deskhand.voice.audio import RATE, Audio

URL = "https://speech.googleapis.com"
LONGEST = 60
"""Seconds: Google's limit for an answer in the same request."""


class Google:
    def __init__(self, language: str | None, env: Mapping[str, str], notify: Notify) -> None:
        self._language, self._notify = language or "en-US", notify
        self._key = (env.get("GOOGLE_SPEECH_API_KEY") or env.get("GOOGLE_API_KEY") or "").strip()
        if not self._key or not (self._key.isascii() and self._key.isprintable()):
            raise UsageError("--transcriber google needs a key in GOOGLE_SPEECH_API_KEY or GOOGLE_API_KEY.")
        self._url = (env.get("GOOGLE_SPEECH_BASE_URL") or URL).rstrip("/")
        try:
            self._host = urlsplit(self._url).hostname
        except ValueError:
            raise UsageError("GOOGLE_SPEECH_BASE_URL is not an address.") from None
        self._on_loopback = is_loopback(self._host or "")
        if os.environ.get("DESKHAND_LOOPBACK_ONLY") and not self._on_loopback:
            raise UsageError(f"DESKHAND_LOOPBACK_ONLY is set, and {self._host} is not on loopback.")

    def transcribe(self, audio: Audio) -> str:
        if len(audio) > LONGEST * RATE:
            raise UsageError(f"Google takes up to {LONGEST} s of sound, and this is {len(audio) / RATE:.0f} s.")
        self._notify(f"Sending the recording to {self._host}.")
        config = {"encoding": "LINEAR16", "sampleRateHertz": RATE, "languageCode": self._language}
        content = base64.b64encode((audio * 32767).astype("<i2").tobytes()).decode()
        try:
            response = httpx2.post(
                f"{self._url}/v1/speech:recognize",
                json={"config": config | {"enableAutomaticPunctuation": True}, "audio": {"content": content}},
                headers={"X-Goog-Api-Key": self._key},
                timeout=httpx2.Timeout(60, connect=8),
                trust_env=not self._on_loopback,
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise DeskhandError(f"Cannot reach {self._host}: {str(error) or type(error).__name__}") from None
        body = body_of(response)
        if response.status_code != 200 or not isinstance(body, dict):
            why = str(mapping(mapping(body).get("error")).get("message", "Its answer is not a transcript."))
            why = one_line(why.replace(self._key, "[key]"), 400)
            raise DeskhandError(f"Google's speech-to-text failed (HTTP {response.status_code}). {why}")
        # One result for each stretch of speech, with its likeliest wording first.
        best = [each for result in mappings(body.get("results")) for each in mappings(result.get("alternatives"))[:1]]
        return " ".join(word for each in best for word in str(each.get("transcript", "")).split())
