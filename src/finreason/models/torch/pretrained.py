"""Any Hugging Face encoder, as a generator's reader of text or as APOLLO's cross-encoder."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from finreason.errors import InputError
from finreason.features.inputs import STREAM_FEATURES, WORD_FEATURES
from finreason.models.batch import Batch
from finreason.models.design import EncoderSettings


class Backbone(nn.Module):
    """The model and its tokenizer. From a `saved` folder it is built empty, for the bundle's weights."""

    def __init__(self, settings: EncoderSettings, saved: Path | None) -> None:
        super().__init__()
        try:
            from transformers import AutoConfig, AutoModel, AutoTokenizer
        except ImportError as error:
            raise InputError("a pretrained encoder needs finreason's [pretrained] extra") from error
        source = str(saved or settings.pretrained)
        try:
            self.tokenizer: Any = AutoTokenizer.from_pretrained(source)
            self.model = (
                AutoModel.from_config(AutoConfig.from_pretrained(source))
                if saved
                else AutoModel.from_pretrained(source, use_kernels=False)  # on CUDA it would download them
            ).float()
        except (OSError, ValueError) as error:
            raise InputError(f"{source}: cannot load this encoder: {str(error).splitlines()[0]}") from error
        self.width: int = self.model.config.hidden_size
        self.max_length = min(settings.max_length, self.tokenizer.model_max_length)

    def save_description(self, folder: Path) -> None:
        self.model.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def forward(self, firsts: list[str], seconds: list[str]) -> tuple[Tensor, Any]:
        encoded = self.tokenizer(
            firsts, seconds, padding=True, truncation=True, max_length=self.max_length, return_tensors="pt"
        )
        return self.model(**encoded.to(self.model.device)).last_hidden_state, encoded


class PretrainedText(nn.Module):
    """Reads the question and the retrieved facts as one sequence. A word is its first subword's state."""

    def __init__(self, settings: EncoderSettings, saved: Path | None) -> None:
        super().__init__()
        self.backbone = Backbone(settings, saved)
        self.to_question = nn.Linear(self.backbone.width + WORD_FEATURES, settings.width)
        self.to_stream = nn.Linear(self.backbone.width + STREAM_FEATURES, settings.word_width)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        pairs = [(question, [";", *stream[1:]]) for question, stream in filter(None, batch.texts)]
        states, encoded = self.backbone(*([" ".join(pair[side]) for pair in pairs] for side in (0, 1)))
        question_at = torch.zeros(batch.words.shape, dtype=torch.long)
        stream_at = torch.zeros(batch.stream.shape, dtype=torch.long)
        for b, (pair, start) in enumerate(zip(pairs, batch.stream_starts, strict=True)):
            for side, target in enumerate((question_at[b], stream_at[start:])):
                character, found = 0, []
                for word in pair[side]:  # a word cut off by the length limit takes the first token's state
                    found.append(b * states.size(1) + (encoded.char_to_token(b, character, side) or 0))
                    character += len(word) + 1
                target[: len(found)] = torch.tensor(found)
        flat = states.flatten(0, 1)
        question = self.to_question(torch.cat([flat[question_at.to(flat.device)], batch.word_features], -1))
        stream = self.to_stream(torch.cat([flat[stream_at.to(flat.device)], batch.stream_features], -1))
        return question.tanh(), stream * batch.stream_mask[:, None]
