"""A tiny LLaMA with random weights and a token for each byte, so that `smoke` and tests download nothing."""

from pathlib import Path

import torch


def write_tiny_base(folder: Path) -> None:
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    tokens = ["<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    merges = [("Ġ", operator) for operator in "+-*/^"]  # a space and an operator are one token, as is usual
    tokens += map("".join, merges)
    tokenizer = Tokenizer(models.BPE({token: index for index, token in enumerate(tokens)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    wrapped = PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>")
    wrapped.save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = LlamaConfig.from_dict({**shape, "vocab_size": len(tokens), "initializer_range": 0.1})
    LlamaForCausalLM(config).save_pretrained(folder)
