"""Data checks, tracking, the registry, the gate and monitoring."""
