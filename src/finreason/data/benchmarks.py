from finreason.datasets.benchmarks import parse_dataset

__all__ = ["parse_dataset"]
