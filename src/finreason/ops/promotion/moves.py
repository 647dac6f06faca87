"""Moving the champion alias. Moves happen one at a time, and each leaves a record of who, when and why.

MLflow cannot set an alias conditionally, so a move takes the database's lock and first checks that the
champion is still the one that was judged. The slow judging happens outside the lock.
"""

import getpass
import os
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

import sqlalchemy as sql

from finreason.errors import CheckFailed, InputError
from finreason.ops import database, registry, webhook
from finreason.ops.promotion.gate import GateSettings
from finreason.ops.promotion.verdict import Verdict, needs_no_comparison, run_gate, try_out
from finreason.ops.registry import CHAMPION, Version

FORMAT_VERSION = 1
AWAITING = "awaits_approval"  # a version's tag: "against 2", or "against none"

_EVENTS = {
    "promote": ("promoted", "promoted"),
    "force": ("promoted", "forced"),
    "rollback": ("rollback", "rolled back"),
}
_METADATA = sql.MetaData()
_MOVES = sql.Table(
    "champion_moves",
    _METADATA,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("format_version", sql.Integer, nullable=False),
    *(sql.Column(name, sql.Text, nullable=False) for name in ("at", "who", "action", "version", "reason")),
    sql.Column("replaced", sql.Text),
)


@dataclass(frozen=True)
class Move:
    at: str
    who: str
    action: str  # "promote", "force" or "rollback"
    version: str
    replaced: str | None
    reason: str


def history() -> list[Move]:
    """Every move, oldest first."""
    database.create_tables(_METADATA)
    columns = [_MOVES.c[name] for name in Move.__dataclass_fields__]
    with database.engine().connect() as connection:
        return [Move(*row) for row in connection.execute(sql.select(*columns).order_by(_MOVES.c.id))]


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"


def move(action: str, version: str, replaced: str | None, reason: str, who: str | None = None) -> Move | None:
    """Make `version` the champion if `replaced` still is. None if it no longer is."""
    database.create_tables(_METADATA)
    with database.exclusive() as connection, registry.connect() as client:
        if registry.champion_version(registry.family_of(version)) != replaced:
            return None
        made = Move(
            datetime.now(UTC).isoformat(timespec="seconds"), who or _user(), action, version, replaced, reason
        )
        connection.execute(_MOVES.insert().values(format_version=FORMAT_VERSION, **asdict(made)))
        name, number = registry.address(version)
        client.set_registered_model_alias(name, CHAMPION, number)
    event, how = _EVENTS[action]
    instead = f" in place of version {replaced}" if replaced else ""
    text = f"Version {version} is the champion{instead}, {how} by {made.who}. {reason}"
    webhook.notify({"event": event, "text": text, "version": version, "replaced": replaced, "who": made.who})
    registry.set_tag(registry.get(version), AWAITING, None)
    return made


def promote(
    version: Version, settings: GateSettings, who: str | None = None, note: str = ""
) -> Verdict | None:
    """Promote if the gate allows, or with approval on, leave it waiting. None if it is the champion."""
    while True:
        champion = registry.champion(version.family)
        if champion is not None and champion.number == version.number:
            return None
        verdict = run_gate(version, champion, settings)
        if not verdict.passed or settings.approval:
            registry.set_tag(version, AWAITING, _against(verdict.champion) if verdict.passed else None)
            event = outcome(verdict, settings)
            text = verdict.summary + " It waits for approval." * verdict.passed
            webhook.notify({"event": event, "text": text, "version": version.number})
            return verdict
        if move("promote", version.number, verdict.champion, f"{verdict.summary} {note}".strip(), who):
            return verdict


def outcome(verdict: Verdict, settings: GateSettings) -> str:
    """What `promote` made of a verdict."""
    return "refused" if not verdict.passed else "waiting" if settings.approval else "promoted"


def _against(champion: str | None) -> str:
    return f"against {champion or 'none'}"


def approve(
    version: Version, settings: GateSettings, who: str | None = None, note: str = ""
) -> Verdict | None:
    """Promote a version that waits. If the champion has changed since, it is judged again: that verdict."""
    who, champion = who or _user(), registry.champion_version(version.family)
    note = f"Approved by {who}. {note}".strip()
    stands = version.tags.get(AWAITING) == _against(champion) and version.tags.get("gate") == "passed"
    if stands and move("promote", version.number, champion, f"{version.tags['verdict']} {note}", who):
        return None
    return promote(version, replace(settings, approval=False), who, note)


def promote_unopposed(version: Version) -> Verdict | None:
    """Promote where nothing needs comparing: over no champion, or real data over the sample. Else None."""
    while True:
        champion = registry.champion(version.family)
        standing = needs_no_comparison(version, champion)
        if standing is None or not standing.passed:
            return None
        verdict = run_gate(version, champion, GateSettings())
        if not verdict.passed or move("promote", version.number, verdict.champion, verdict.summary):
            return verdict


def _require_usable(version: Version, champion: Version | None) -> None:
    """What not even a person can overrule."""
    standing = needs_no_comparison(version, champion)
    check = standing if standing and not standing.passed else try_out(version)[0]
    if not check.passed:
        raise CheckFailed(f"version {version.number} cannot become the champion: {check.detail}")


def force(version: Version, reason: str) -> Move:
    """Promote without the comparison."""
    if not reason.strip():
        raise InputError("forcing a promotion takes a reason: add --reason")
    while True:
        champion = registry.champion(version.family)
        if champion is not None and champion.number == version.number:
            raise InputError(f"version {version.number} is the champion already")
        _require_usable(version, champion)
        if made := move("force", version.number, champion.number if champion else None, reason):
            return made


def rollback(reason: str, family: str = registry.APOLLO) -> Move:
    """Undo the latest promotion that has not been undone."""
    while True:
        champion = registry.champion(family)
        earlier: list[str] = []
        for past in history():
            if registry.family_of(past.version) != family:
                continue
            if past.action == "rollback":
                del earlier[-1:]
            elif past.replaced is not None:
                earlier.append(past.replaced)
        if champion is None or not earlier:
            raise CheckFailed("there is no earlier champion to go back to")
        _require_usable(registry.get(earlier[-1]), champion)
        if made := move("rollback", earlier[-1], champion.number, reason):
            return made
