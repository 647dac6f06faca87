"""The prediction log, and audits of it."""
