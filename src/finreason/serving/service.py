"""Answering and logging, apart from HTTP. Nothing is returned before the log has committed it."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from finreason.answering import AnyAnswerer
from finreason.errors import FinreasonError, InputError
from finreason.ops.log.prediction_log import LoggedAnswer, PredictionLog
from finreason.serving.calculator import Calculator
from finreason.serving.champion import Follower
from finreason.serving.metrics import Metrics
from finreason.serving.schemas import MAX_TURNS
from finreason.serving.settings import Settings

_AT_ONCE = 2  # more threads in the model only contend for the interpreter
_DAY = 86_400

logger = logging.getLogger(__name__)


class Service:
    def __init__(self, follower: Follower[AnyAnswerer], log: PredictionLog, settings: Settings) -> None:
        self.follower, self.log, self.settings = follower, log, settings
        self.metrics, self.calculator = Metrics(), Calculator()
        self._running = threading.Semaphore(_AT_ONCE)

    @property
    def followers(self) -> list[Follower]:
        """With ArthModel's, once it is loaded."""
        return [follower for follower in (self.follower, self.calculator.follower) if follower]

    @property
    def stale(self) -> bool:
        return any(follower.problem for follower in self.followers)

    def converse(
        self, report_id: str, questions: Sequence[str], after: str | None = None
    ) -> list[LoggedAnswer]:
        report = self.log.report(report_id)
        earlier = []
        if after is not None:
            last = self.log.get(after)
            if last.report_id != report_id:
                raise InputError(f"answer {after} is about another report")
            earlier = [*map(self.log.get, last.earlier), last]
        if len(earlier) + len(questions) > MAX_TURNS:
            raise InputError(f"a conversation has at most {MAX_TURNS} questions; start a new one")
        with self._running:
            served, started = self.follower.served, time.perf_counter()
            answers = served.model.ask(report, [*(turn.answer.question for turn in earlier), *questions])
            seconds = time.perf_counter() - started
        answers, fingerprint = answers[len(earlier) :], served.model.manifest["fingerprint"]
        logged = self.log.record(report, answers, served.version, "serve", seconds, earlier, fingerprint)
        for answer in answers:
            self.metrics.answers.labels(
                served.version, "declined" if answer.answer is None else "answered"
            ).inc()
            self.metrics.confidence.observe(answer.confidence)
        return logged

    @contextmanager
    def upkeep(self) -> Iterator[None]:
        """While inside, follow the champion and prune the log daily."""
        stop = threading.Event()
        for task in (self._follow, self._prune):
            threading.Thread(target=task, args=(stop,), daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _follow(self, stop: threading.Event) -> None:
        while not stop.wait(self.settings.poll_seconds):
            for follower in self.followers:
                if follower.follows:
                    follower.refresh()

    def _prune(self, stop: threading.Event) -> None:
        while self.settings.keep_days and not stop.is_set():
            try:
                if count := self.log.prune(self.settings.keep_days):
                    logger.info("deleted %d answers older than %g days", count, self.settings.keep_days)
            except FinreasonError as error:
                logger.warning("%s", error)
            stop.wait(_DAY)
