import ssl
import subprocess
from urllib.parse import urlsplit

import pytest
from platform_harness import webhook_server
from project_copy import free_port

from finreason.ops.webhook import chat_tool, notify

ALERT = {"event": "failure", "text": "<at>all</at> <!channel> [a](b) failed"}


def test_a_message_arrives_as_json(monkeypatch):
    with webhook_server() as (url, messages):
        monkeypatch.setenv("FINREASON_WEBHOOK_URL", url)
        assert notify({"event": "failure", "text": 'a "quoted" <cause>'})
    assert messages == [{"format_version": 1, "event": "failure", "text": 'a "quoted" <cause>'}]


def test_a_webhook_that_is_down_fails_nothing_and_keeps_its_secret(monkeypatch, capsys):
    monkeypatch.setenv("FINREASON_WEBHOOK_URL", f"http://127.0.0.1:{free_port()}/token-123")
    assert not notify({"text": "x"})
    error = capsys.readouterr().err
    assert "FINREASON_WEBHOOK_URL" in error and "token-123" not in error


@pytest.mark.parametrize(
    ("url", "sender"),
    [
        ("https://hooks.slack.com/services/T0/B0/x0", "NotifySlack"),
        (
            "https://a.environment.api.powerplatform.com:443/powerautomate/automations/direct/workflows/0a"
            "/triggers/manual/paths/invoke?api-version=1&sig=x",
            "NotifyWorkflows",
        ),
        ("https://a.logic.azure.com:443/workflows/0a/triggers/manual/paths/invoke?sig=x", "NotifyWorkflows"),
        ("http://127.0.0.1/notify/hook", "NoneType"),
    ],
)
def test_an_address_is_known_as_slack_or_teams_gives_it(url, sender):
    assert type(chat_tool(url)).__name__ == sender  # nothing is sent


def test_slack_gets_the_text_and_no_mention(monkeypatch):
    monkeypatch.setenv("FINREASON_WEBHOOK_URL", url := "slack://T0/B0/x0")
    with webhook_server() as (local, messages):
        monkeypatch.setattr(type(chat_tool(url)), "webhook_url", local)
        assert notify(ALERT)
    shown = messages[0]["attachments"][0]["text"]
    assert shown.endswith("failed") and "<" not in shown


def test_teams_gets_an_adaptive_card_with_no_mention_or_link(monkeypatch, tmp_path, capsys):
    pem, tls = tmp_path / "loopback.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    make = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=local -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls.load_cert_chain(pem)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(pem))
    with webhook_server(tls) as (local, messages):
        monkeypatch.setenv("FINREASON_WEBHOOK_URL", f"workflows://{urlsplit(local).netloc}/flow/token-123")
        assert notify(ALERT)
    (attachment,) = messages[0]["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    (block,) = attachment["content"]["body"]
    assert block["text"].endswith("failed") and "[a](b)" not in block["text"]
    assert "entities" not in attachment["content"]["msteams"]
    assert not notify(ALERT) and "token-123" not in capsys.readouterr().err
