"""Filings as labelled data: their inline XBRL tags say what every figure is."""
