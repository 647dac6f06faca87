"""Questions generated from the training pages and from invented statements.

They teach what the benchmarks lack: plain look-ups, ordinary wording, quarterly columns, long
statements, ratios by name, more conversations, and questions that the page cannot answer.
"""

from finreason.training.synthetic.generation import QuestionGenerator

__all__ = ["QuestionGenerator"]
