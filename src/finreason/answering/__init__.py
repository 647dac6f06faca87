"""Question in, audited answer out: the only inference path."""

from typing import TYPE_CHECKING, Any

from finreason.answering.answer import Answer, Evidence

if TYPE_CHECKING:
    from finreason.answering.answerer import Answerer

__all__ = ["Answer", "Answerer", "Evidence"]


def __getattr__(name: str) -> Any:
    """`Answerer` brings torch with it, which those who only read answers should not wait for."""
    if name != "Answerer":
        raise AttributeError(name)
    from finreason.answering.answerer import Answerer

    return Answerer
