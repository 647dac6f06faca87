"""Telling people, at the address in FINREASON_WEBHOOK_URL: a chat tool, or anything that takes JSON."""

import logging
import os
import sys
from typing import Any

import requests


def notify(payload: dict[str, Any]) -> bool:
    """Send `payload` and say whether it arrived. Give it `event` and `text`, which chat tools show.

    A webhook that is unset or down never fails its caller.
    """
    url = os.environ.get("FINREASON_WEBHOOK_URL", "").strip()
    if not url:
        return False
    chat = chat_tool(url)
    cause = _say(chat, payload["text"]) if chat else _post(url, payload)
    if cause:  # never in a library's own words, which repeat the address and the secret in it
        print(f"finreason: FINREASON_WEBHOOK_URL did not take the message ({cause})", file=sys.stderr)
    return not cause


def chat_tool(url: str) -> Any:
    """Apprise's sender for an address from Slack or Teams, or for one of Apprise's own. Else None."""
    import apprise

    logging.getLogger("apprise").setLevel(logging.CRITICAL)
    asset = apprise.AppriseAsset(image_url_mask="", image_url_logo="")  # or each message fetches a logo
    asset.app_id = "finreason"
    tool = apprise.Apprise.instantiate(url, asset)
    is_web = url.lower().startswith(("http:", "https:"))
    return (
        tool
        if tool and (not is_web or tool.secure_protocol in ("slack", ("workflow", "workflows")))
        else None
    )


def _say(tool: Any, text: str) -> str | None:
    import apprise

    # Teams reads <at>name</at> as a mention, even where Markdown is escaped.
    arrived = apprise.Apprise(tool).notify(text.replace("<", "＜"), body_format=apprise.NotifyFormat.TEXT)
    return None if arrived else f"{tool.service_name} refused it or did not answer"


def _post(url: str, payload: dict[str, Any]) -> str | None:
    try:
        requests.post(url, json={"format_version": 1, **payload}, timeout=10).raise_for_status()
    except requests.RequestException as error:
        return type(error).__name__ if error.response is None else f"status {error.response.status_code}"
    return None
