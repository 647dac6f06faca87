"""The frozen causal model, its two adapters, and the prompts that each reads."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn

from finreason.arith.postfix import PIECES
from finreason.config import require
from finreason.errors import InputError

AUXILIARY, CHAT = ADAPTERS = ("auxiliary", "chat")
_RESULT_WIDTH = 24
_RESULT_END = "|"  # the paper's "$" is a currency sign here
_SLOT = "QUESTION"


@dataclass(frozen=True)
class LanguageSettings:
    base: str = "HuggingFaceTB/SmolLM2-135M-Instruct"  # a Hugging Face name, a folder, or "tiny"
    revision: str | None = None  # of a named model; training records the one that it found
    adapter: Literal["lora", "llama_adapter"] = "lora"
    rank: int = 16  # LoRA's
    prompt_length: int = 10  # LLaMA-Adapter's, in each layer
    layers: int = 30  # LLaMA-Adapter's, from the top
    draft: int = 2  # blank tokens between the question and the auxiliary adapter's first token

    def __post_init__(self) -> None:
        require(min(self.rank, self.prompt_length, self.layers) > 0, "an adapter's sizes must be positive")
        require(self.draft >= 0, "draft cannot be negative")


def precision_on(device: torch.device) -> torch.dtype:
    """Of the frozen model."""
    return torch.bfloat16 if device.type == "cuda" else torch.float32


class Language:
    """One adapter is active at a time, so it is not safe to share between threads."""

    def __init__(self, settings: LanguageSettings, source: str, device: torch.device) -> None:
        try:
            import peft
            import transformers
        except ImportError as error:
            raise InputError("ArthModel needs finreason's [pretrained] extra") from error
        transformers.utils.logging.disable_progress_bar()
        try:
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                source, revision=settings.revision
            )
            self.model: Any = transformers.AutoModelForCausalLM.from_pretrained(
                source, revision=settings.revision, dtype=precision_on(device), use_kernels=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"{source}: cannot load this model: {str(error).splitlines()[0]}") from error
        stored = Path(transformers.utils.cached_file(source, "config.json", revision=settings.revision) or "")
        if stored.parent.parent.name == "snapshots":  # the hub's cache names the folder by its commit
            settings = replace(settings, revision=stored.parent.name)
        self.settings, self.device = settings, device
        self.model.to(device)
        layers = min(settings.layers, self.model.config.num_hidden_layers)
        design: Any = (
            peft.LoraConfig(r=settings.rank, lora_alpha=2 * settings.rank, target_modules="all-linear")
            if settings.adapter == "lora"
            else peft.AdaptionPromptConfig(adapter_len=settings.prompt_length, adapter_layers=layers)
        )
        try:
            self._adapted: Any = peft.get_peft_model(self.model, design, AUXILIARY)
            self._adapted.add_adapter(CHAT, self._adapted.peft_config[AUXILIARY])
        except ValueError as error:
            raise InputError(f"{source}: {settings.adapter} does not fit this model: {error}") from error
        self._adapted.eval()
        self.weights: dict[str, nn.Parameter] = {}
        for adapter in ADAPTERS:
            self._adapted.set_adapter(adapter)
            found = self.model.named_parameters()
            self.weights |= {f"{adapter}/{name}": weight for name, weight in found if weight.requires_grad}
        for weight in self.weights.values():  # in bfloat16, most of AdamW's steps would round to nothing
            weight.data = weight.data.float()
        self.pieces = [self.encode(piece)[-1] for piece in PIECES]
        if len(set(self.pieces)) < len(PIECES):
            raise InputError(f"{source}: its tokenizer cannot tell digits and operators apart")
        self.end: int = self._tokenizer.eos_token_id

    @contextmanager
    def using(self, adapter: str | None) -> Iterator[None]:
        """None is the base model alone."""
        if adapter is None:
            with self._adapted.disable_adapter():
                yield
            return
        if self._adapted.active_adapter != adapter:
            self._adapted.set_adapter(adapter)
        yield

    def new_cache(self) -> Any:
        from transformers import DynamicCache

        return DynamicCache(config=self.model.config)

    def states(self, ids: Tensor, **more: Any) -> Any:
        precision = precision_on(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=precision == torch.bfloat16):
            return self.model.base_model(input_ids=ids, **more)

    def logits(self, states: Tensor, pieces_only: bool) -> Tensor:
        """Over the whole vocabulary, or over PIECES, which costs next to nothing."""
        head = self.model.get_output_embeddings().weight
        return (states.to(head.dtype) @ (head[self.pieces] if pieces_only else head).T).float()

    def encode(self, text: str) -> list[int]:
        """A user's text stays text, even where it spells a special token."""
        return self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    def decode(self, ids: list[int]) -> str:
        return self._tokenizer.decode(ids, skip_special_tokens=True).strip()

    def auxiliary_prompt(self, question: str) -> list[int]:
        start = self._tokenizer.bos_token_id
        draft = [self.pieces[PIECES.index(" ")]] * self.settings.draft
        return [self.end if start is None else start, *self.encode(question), *draft]

    def chat_prompt(self, question: str, result: str | None = None) -> list[int]:
        """With a result, this is the paper's prompt injection: a field of fixed width and its end mark."""
        injected = "" if result is None else f"\nResult: {result:<{_RESULT_WIDTH}}{_RESULT_END}"
        before, after = self._frame
        return [*before, *self.encode(question + injected), *after]

    @cached_property
    def _frame(self) -> list[list[int]]:
        text = f"Question: {_SLOT}\nAnswer:\n"
        if self._tokenizer.chat_template:
            turns = [{"role": "system", "content": ""}, {"role": "user", "content": _SLOT}]
            text = self._tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
        return [self._tokenizer.encode(part, add_special_tokens=False) for part in text.split(_SLOT)]

    @cached_property
    def with_digits(self) -> Tensor:
        """Marks the tokens that hold a digit, and the sign."""
        marked = torch.zeros(len(self.model.get_output_embeddings().weight), dtype=torch.bool)
        for token, index in self._tokenizer.get_vocab().items():
            marked[index] = any(character in "0123456789" for character in token)
        marked[self.pieces[PIECES.index(" -")]] = True
        return marked.to(self.device)
