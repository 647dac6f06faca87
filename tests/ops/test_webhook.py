from platform_harness import webhook_server
from project_copy import free_port

from finreason.ops.webhook import notify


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
