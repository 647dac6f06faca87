"""Training the line retriever from tagged filings, and the generator that reads working tables."""
