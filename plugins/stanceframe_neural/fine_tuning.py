"""The training loop of `classifier=transformer`.

It uses no dropout and starts the head at zero, so the order of batches is all that is random,
and folds on several threads need not share PyTorch's global generator.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import cross_entropy, linear
from transformers import get_linear_schedule_with_warmup

from stanceframe import ComponentError, Context, Ints
from stanceframe.relations import RELATIONS, Pairs
from stanceframe_neural.cross_encoder import CrossEncoder
from stanceframe_neural.hardware import computing, placement
from stanceframe_neural.loading import layers_of, read
from stanceframe_neural.network import Network, mean_states
from stanceframe_neural.prompt import Tuning

# The head has everything to learn, and the layers little.
_HEAD_RATE_FACTOR = 10
_WARM_UP_SHARE = 0.1
_BATCHES_SORTED_TOGETHER = 32


def fine_tune(options: Tuning, pairs: Pairs, relations: Ints, context: Context) -> CrossEncoder:
    device, dtype = placement(options)
    model, tokenizer = read(options.model, torch.float32, depth=options.depth)
    model.requires_grad_(False).to(device)
    tuned = list(layers_of(model)[-options.layers :].requires_grad_(True).parameters())
    network = Network(model, tokenizer, identity="")

    # Sorted, so that the order of the input's rows does not matter.
    examples = sorted(zip(options.worded(pairs, network), relations.tolist(), strict=True))
    items = [item for item, _ in examples]
    targets = torch.tensor([relation for _, relation in examples], device=device)
    lengths, rng = np.array(network.lengths(items)), context.rng()
    steps = [
        batch
        for _ in range(options.epochs)
        for batch in shuffled_batches(lengths, options.batch_size, rng)
    ]

    counts = targets.bincount(minlength=len(RELATIONS))
    balance = len(targets) / (counts.clamp(min=1) * counts.count_nonzero())
    unseen = torch.where(counts > 0, 0.0, -torch.inf)
    width = len(network.tokenize(items[:1])[0].spans) * model.config.hidden_size
    weight = torch.zeros(len(counts), width, device=device, requires_grad=True)
    bias = torch.zeros(len(counts), device=device, requires_grad=True)
    head = {"params": [weight, bias], "lr": options.learning_rate * _HEAD_RATE_FACTOR}
    optimizer = torch.optim.AdamW([{"params": tuned}, head], options.learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(
        optimizer, int(_WARM_UP_SHARE * len(steps)), len(steps)
    )

    with computing(context):
        for rows in context.track("Fine-tuning", steps):
            batch = network.tokenize([items[row] for row in rows])
            with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
                states = network.forward(batch, mean_states)
            logits = linear(states.float(), weight, bias + unseen)
            loss = cross_entropy(logits, targets[rows], balance, reduction="sum")
            if not loss.isfinite():
                raise ComponentError("fine-tuning diverged; lower classifier.learning_rate")
            (loss / options.batch_size).backward()
            torch.nn.utils.clip_grad_norm_([*tuned, weight, bias], 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    learnt = weight.numpy(force=True), (bias + unseen).numpy(force=True)
    return CrossEncoder.of(model, tokenizer, *learnt, options)


def shuffled_batches(lengths: Ints, size: int, rng: np.random.Generator) -> Sequence[list[int]]:
    """One epoch of row numbers: batches in random order, each of items of like length."""
    order, batches = rng.permutation(len(lengths)), []
    for first in range(0, len(order), size * _BATCHES_SORTED_TOGETHER):
        pool = order[first : first + size * _BATCHES_SORTED_TOGETHER]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += [pool[at : at + size].tolist() for at in range(0, len(pool), size)]
    return [batches[place] for place in rng.permutation(len(batches))]
