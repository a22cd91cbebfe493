"""Scores the tokens that GPT-2 has sampled, as a policy gradient does. It needs `transformers`."""

from typing import Any

import torch
from torch import Tensor

from logaddexp.torch import selective_log_softmax

TEMPERATURE = 0.7
PADDING = -100  # the default ignore_index
PROMPT = "Here is a list of the largest cities in the United States, with a few words about each:"


def token_log_probs(logits: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
    """The tokens' log-probabilities and the entropies, in float32. The logits are not copied."""
    return selective_log_softmax(
        logits, tokens, temperature=TEMPERATURE, return_entropy=True, dtype=torch.float32
    )


def policy_loss(logits: Tensor, tokens: Tensor, advantages: Tensor) -> Tensor:
    """With a small reward for entropy. Padding adds nothing, and its logits are not read."""
    log_probs, entropies = token_log_probs(logits, tokens)
    return -(advantages[:, None] * log_probs + 0.01 * entropies).sum() / (tokens != PADDING).sum()


def sample(sequences: int = 8, steps: int = 64) -> tuple[Tensor, Tensor]:
    """bfloat16 logits [sequences, steps, 50257], and the tokens that were drawn from them."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "openai-community/gpt2"
    prompts = AutoTokenizer.from_pretrained(name)([PROMPT] * sequences, return_tensors="pt")
    model: Any = AutoModelForCausalLM.from_pretrained(name)
    torch.manual_seed(0)
    output = model.generate(
        **prompts,
        do_sample=True,
        temperature=TEMPERATURE,
        top_k=0,
        min_new_tokens=steps,
        max_new_tokens=steps,
        pad_token_id=model.config.eos_token_id,
        output_logits=True,
        return_dict_in_generate=True,
    )
    return torch.stack(output.logits, 1).bfloat16(), output.sequences[:, -steps:].clone()


if __name__ == "__main__":
    logits, tokens = sample(2, 16)
    tokens[1, 10:] = PADDING
    log_probs, entropies = token_log_probs(logits, tokens)
    alone, _ = token_log_probs(logits[0, 3], tokens[0, 3])
    print(f"a token in the batch: {float(log_probs[0, 3]).hex()}; alone: {float(alone).hex()}")
    print(f"the first sequence's mean entropy: {entropies[0].mean():.3f}")
    loss = policy_loss(logits.requires_grad_(), tokens, torch.tensor([1.0, -1.0]))
    (gradient,) = torch.autograd.grad(loss, logits)
    print(f"loss: {loss.item():.4f}; its gradient's norm: {gradient.float().norm():.4f}")
