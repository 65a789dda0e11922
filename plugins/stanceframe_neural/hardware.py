"""Choose a device and a number format, and keep PyTorch to the run's threads."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from stanceframe import ComponentError, Context, UsageError
from stanceframe_neural.pretrained import Pretrained


def placement(options: Pretrained) -> tuple[torch.device, torch.dtype]:
    """Where a component's model runs, and in which numbers."""
    device = _device(options.device)
    if options.precision == "auto":
        return device, torch.bfloat16 if _has_bfloat16(device) else torch.float32
    return device, getattr(torch, options.precision)


def _device(name: str) -> torch.device:
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        device = torch.device(name)
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).partition("\n")[0]
        raise UsageError(f"device={name} cannot be used ({reason}); try device=cpu") from None
    return device


def _has_bfloat16(device: torch.device) -> bool:
    """Only real instructions count: emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def computing(context: Context) -> Iterator[None]:
    """Run a model on the context's threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(context.threads)
    try:
        yield
    except torch.OutOfMemoryError:
        raise ComponentError(
            "the GPU ran out of memory; lower max_tokens, choose a smaller model, or set device=cpu"
        ) from None
    finally:
        torch.set_num_threads(before)
