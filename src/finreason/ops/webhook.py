"""Telling people: a JSON POST to the address in FINREASON_WEBHOOK_URL."""

import os
import sys
from typing import Any

import requests


def notify(payload: dict[str, Any]) -> bool:
    """Post `payload` and say whether it arrived. Give it `event` and `text`, which chat tools show.

    A webhook that is unset or down never fails its caller.
    """
    url = os.environ.get("FINREASON_WEBHOOK_URL")
    if not url:
        return False
    try:
        requests.post(url, json={"format_version": 1, **payload}, timeout=10).raise_for_status()
    except requests.RequestException as error:
        # The address often holds a secret, and the library's message repeats it.
        cause = type(error).__name__ if error.response is None else f"status {error.response.status_code}"
        print(f"finreason: FINREASON_WEBHOOK_URL did not take the message ({cause})", file=sys.stderr)
        return False
    return True
