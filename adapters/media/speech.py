"""Transcribes a call with a Whisper model, on the CPU."""

import os
import threading
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from adapters.media.extras import Extra, NotRead
from adapters.media.sound import RATE, samples_of

EXTRA = Extra("speech", "transcribing a call", ("torch", "transformers", "soundfile", "soxr"))
MODEL_SETTING = "CASELEDGER_SPEECH_MODEL"
DEFAULT_MODEL = "openai/whisper-base"

_WINDOW = 30 * RATE
_FRAME = RATE // 10
# Whisper invents sentences for silence. This is about 54 dB under full scale.
_SILENCE = 0.002
_ONE_AT_A_TIME = threading.Lock()


def reader_name() -> str:
    """Stored for ever, so it holds no folder's path."""
    return f"{Path(_model_name()).name[:100]}/transformers-{version('transformers')}"


def transcribe(content: bytes, media_type: str) -> str:
    samples = samples_of(content, media_type)
    with _ONE_AT_A_TIME:
        texts = [_hear(window) for window in windows(samples) if _loudness(window).max(initial=0) > _SILENCE]
    return " ".join(filter(None, texts))


def windows(samples: Any) -> Iterator[Any]:
    """Whisper hears 30 seconds at a time. Each cut is at the quietest moment of a window's last third."""
    import numpy

    start = 0
    while len(samples) - start > _WINDOW:
        search_from = start + _WINDOW * 2 // 3
        levels = numpy.convolve(_loudness(samples[search_from : start + _WINDOW]), numpy.ones(5), "valid")
        cut = search_from + int((levels.argmin() + 2.5) * _FRAME)
        yield samples[start:cut]
        start = cut
    yield samples[start:]


def _loudness(samples: Any) -> Any:
    return samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME).std(axis=1)


def _model_name() -> str:
    return os.environ.get(MODEL_SETTING) or DEFAULT_MODEL


@cache
def _load(name: str) -> tuple[Any, Any]:
    import torch
    import transformers

    # Threads that wait for a busy core are slower than one thread, and requests need a core too.
    torch.set_num_threads(max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) // 2)))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # A copy on disk comes first, so that a node with no network does not wait for the hub.
    for on_disk in (True, False):
        try:
            processor = transformers.WhisperProcessor.from_pretrained(name, local_files_only=on_disk)
            model = transformers.WhisperForConditionalGeneration.from_pretrained(
                name, local_files_only=on_disk
            )
        except (OSError, ValueError):
            continue
        return processor, model.float()
    raise NotRead(
        f"the speech model could not be loaded; allow the download from the model hub, "
        f"or set {MODEL_SETTING} to a folder that holds a Whisper model"
    )


def _hear(window: Any) -> str:
    processor, model = _load(_model_name())
    heard = processor(window, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
    # Left to itself, a model of many languages may translate.
    task = {"task": "transcribe"} if getattr(model.generation_config, "is_multilingual", False) else {}
    tokens = model.generate(**heard, **task)
    return str(processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()
