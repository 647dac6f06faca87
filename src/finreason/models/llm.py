"""A language model behind an OpenAI-compatible address, prompted through DSPy to write programs."""

import os
from dataclasses import dataclass
from functools import partial
from typing import Any

from finreason.config import require
from finreason.errors import InputError, ProgramError
from finreason.features.query import Query
from finreason.program import Program, execute, parse

KEY_VARIABLE = "FINREASON_LLM_KEY"
INSTRUCTIONS = (
    "Write the program that answers the question from the facts, such as: subtract(120, 100), "
    "divide(#0, 100). A step is add, subtract, multiply, divide, exp or greater, of two numbers; #0 is the "
    "first step's result. Leave a percentage as a fraction. To look a figure up, write only the number."
)
_REASONING_TOKENS = 16_000  # the least that DSPy allows a reasoning model, whose thinking counts too


class CutOff(Exception):
    """The reply reached max_tokens. What there is of it may well be a program, but not the one meant."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    name: str
    facts: int = 10  # the retriever's best, which are all that the language model is shown
    max_tokens: int = 200

    def __post_init__(self) -> None:
        require(
            self.url.startswith(("http://", "https://")), "the address must start with http:// or https://"
        )
        require("@" not in self.url, f"the address is stored, so put a key in {KEY_VARIABLE}")
        require(self.facts > 0 and self.max_tokens > 0, "facts and max_tokens must be positive")


@dataclass(frozen=True)
class Prompt:
    instructions: str = INSTRUCTIONS
    demonstrations: tuple[dict[str, str], ...] = ()  # each with facts, question and program


def inputs_of(query: Query, facts: list[int]) -> dict[str, str]:
    earlier = [f"{turn.question} -> {turn.program or 'no answer'}" for turn in query.history]
    shown = "\n".join(map(query.view.fact_text, sorted(facts)))
    return {"facts": shown, "question": "\n".join([*earlier, query.question])}


def program_in(text: str, query: Query) -> Program | None:
    """None unless it executes."""
    try:
        program = parse(text.strip("` \n"))
        execute(program, query.view.page.table, allow_bare=True)
    except ProgramError:
        return None
    return program


class Caller:
    def __init__(self, endpoint: Endpoint) -> None:
        try:
            import dspy
        except ImportError as error:
            raise InputError("a prompted language model needs finreason's [llm] extra") from error
        self.dspy, self._url = dspy, endpoint.url

        class WholeReplies(dspy.LM):
            def __call__(self, *args: Any, **kwargs: Any) -> Any:
                reply = super().__call__(*args, **kwargs)
                if reply.finish_reason == "length":
                    raise CutOff("the reply was cut off")
                return reply

        access = {"api_base": endpoint.url, "api_key": os.environ.get(KEY_VARIABLE) or "none"}
        make = partial(WholeReplies, f"openai/{endpoint.name}", "chat", cache=False, num_retries=2, **access)
        if "max_completion_tokens" in make().kwargs:  # DSPy's mark of a reasoning model
            model = make(max_tokens=max(endpoint.max_tokens, _REASONING_TOKENS))  # it takes no temperature
        else:
            model = make(temperature=0.0, max_tokens=endpoint.max_tokens)
        self._settings = {"lm": model, "adapter": dspy.ChatAdapter(use_json_adapter_fallback=False)}

    def context(self) -> Any:
        return self.dspy.context(**self._settings)

    def module(self, prompt: Prompt) -> Any:
        module = self.dspy.Predict(self.dspy.Signature("facts, question -> program", prompt.instructions))
        module.demos = [self.dspy.Example(**demonstration) for demonstration in prompt.demonstrations]
        return module

    def write(self, prompt: Prompt, inputs: dict[str, str]) -> str:
        """Empty where the reply is cut off, or not in the form that was asked for."""
        from dspy.utils.exceptions import AdapterParseError, LMError

        try:
            with self.context():
                return str(self.module(prompt)(**inputs).program)
        except (AdapterParseError, CutOff):
            return ""
        except LMError as error:
            raise InputError(
                f"{self._url}: the language model cannot be asked: {str(error)[:300]}"
            ) from error
