"""Questions on whole filings, made from their tags, and how a model answers them."""
