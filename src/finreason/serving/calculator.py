"""ArthModel in the service. It is large, so it is loaded by the first request that needs it."""

import logging
import threading
from typing import TYPE_CHECKING

from finreason.ops import registry

if TYPE_CHECKING:
    from finreason.arith.model import ArthModel

_WAITING = 4  # a reply takes seconds, and a longer queue would hold every thread of the server

logger = logging.getLogger(__name__)


def _load(spec: str | None) -> tuple["ArthModel", str]:
    resolved = registry.resolve_model(spec, registry.ARITHMODEL)
    from finreason.arith.model import ArthModel

    return ArthModel.load(resolved.folder), resolved.version


class Calculator:
    def __init__(self) -> None:
        self._served: tuple[ArthModel, str] | None = None
        self._lock = threading.Lock()
        self._problem = ""
        self.places = threading.Semaphore(_WAITING)

    def served(self) -> tuple["ArthModel", str]:
        """The model and its version."""
        with self._lock:
            self._served = self._served or _load(None)
            return self._served

    def refresh(self) -> None:
        """Take up a new champion. Whatever goes wrong, the old model goes on serving."""
        if self._served is None:
            return
        try:
            wanted = registry.champion_version(registry.ARITHMODEL)
            if wanted not in (None, self._served[1]):
                self._served = _load(wanted)
                logger.info("now serving version %s", wanted)
        except Exception as error:
            if str(error) != self._problem:
                logger.warning("%s; still serving version %s", error, self._served[1])
            self._problem = str(error)
