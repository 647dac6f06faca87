"""What the service tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("finreason_requests", "HTTP requests", ["route", "status"], registry=registry)
        self.seconds = Histogram("finreason_request_seconds", "Time to respond", ["route"], registry=registry)
        self.in_flight = Gauge("finreason_requests_in_flight", "Requests being served", registry=registry)
        self.answers = Counter("finreason_answers", "Answers", ["version", "outcome"], registry=registry)
        self.confidence = Histogram(
            "finreason_confidence", "Confidence", buckets=[n / 10 for n in range(1, 11)], registry=registry
        )
        self.feedback = Counter("finreason_feedback", "Verdicts", ["verdict"], registry=registry)
        self._model = Gauge(
            "finreason_model", "1 for the version being served", ["version"], registry=registry
        )
        self._stale = Gauge(
            "finreason_model_stale", "1 while a champion cannot be followed", registry=registry
        )

    def render(self, version: str, stale: bool) -> bytes:
        self._model.clear()
        self._model.labels(version).set(1)
        self._stale.set(stale)
        return generate_latest(self._registry)
