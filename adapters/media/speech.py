"""Transcribes a call with a Whisper model, on the CPU.

PyAV would decode every format, but its wheels bundle GPL code. So libsndfile reads MP3, WAV, Ogg and FLAC,
and M4A and the rest go to the `ffmpeg` program, where that is installed.
"""

import io
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from itertools import repeat, takewhile
from pathlib import Path
from typing import Any

from adapters.media.extras import Extra, NotRead
from application.readers.ports import UnreadableFile

EXTRA = Extra("speech", "transcribing a call", ("torch", "transformers", "soundfile", "soxr"))
MODEL_SETTING = "CASELEDGER_SPEECH_MODEL"
DEFAULT_MODEL = "openai/whisper-base"

RATE = 16_000
_WINDOW = 30 * RATE
_FRAME = RATE // 10
# Whisper invents sentences for silence. This is about 54 dB under full scale.
_SILENCE = 0.002
_ONE_AT_A_TIME = threading.Lock()

MAX_MINUTES = 120
MAX_DECODING_SECONDS = 300
# Naming the format keeps ffmpeg from taking the file for a playlist of other files.
_FFMPEG_FORMATS = {"audio/mp4": "mov", "audio/aac": "aac", "audio/amr": "amr", "audio/webm": "matroska"}
_DAMAGED = "the recording is damaged, or holds no sound that can be decoded; save it as MP3 or WAV"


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


def samples_of(content: bytes, media_type: str) -> Any:
    if media_type in _FFMPEG_FORMATS:
        # An M4A file's index is often at its end, so a pipe will not do.
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "recording")
            path.write_bytes(content)
            samples = _by_ffmpeg(path, _FFMPEG_FORMATS[media_type])
    else:
        samples = _by_libsndfile(content)
    _check_length(len(samples))
    if not len(samples):
        raise UnreadableFile(_DAMAGED)
    return samples


def _check_length(count: float) -> None:
    if count > MAX_MINUTES * 60 * RATE:
        raise UnreadableFile(f"the recording is over {MAX_MINUTES} minutes long; split it")


def _resampled(blocks: Iterable[Any], rate: int) -> Any:
    """Block by block, so that a long recording is refused before it fills the memory."""
    import numpy
    import soxr

    resampler = soxr.ResampleStream(rate, RATE, 1)
    pieces = []
    count = 0.0
    for block in blocks:
        count += len(block) * RATE / rate
        _check_length(count)
        pieces.append(resampler.resample_chunk(block))
    return numpy.concatenate([*pieces, resampler.resample_chunk(numpy.zeros(0, "float32"), last=True)])


def _by_libsndfile(content: bytes) -> Any:
    import soundfile

    try:
        with soundfile.SoundFile(io.BytesIO(content)) as sound:
            # Otherwise soundfile seeks after each block, and an MP3 decoder loses its state when it seeks.
            sound.seekable = lambda: False
            blocks = (sound.read(1 << 16, dtype="float32", always_2d=True).mean(axis=1) for _ in repeat(None))
            return _resampled(takewhile(len, blocks), sound.samplerate)
    except soundfile.SoundFileError:
        raise UnreadableFile(_DAMAGED) from None


def _by_ffmpeg(path: Path, container: str) -> Any:
    import numpy

    program = shutil.which("ffmpeg")
    if program is None:
        raise NotRead("this format needs the `ffmpeg` program; install it, or save it as MP3")
    source = ["-v", "quiet", "-nostdin", "-protocol_whitelist", "file", "-f", container, "-i", str(path)]
    target = ["-vn", "-t", str(MAX_MINUTES * 60 + 1), "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"]
    try:
        run = subprocess.run(
            [program, *source, *target], capture_output=True, timeout=MAX_DECODING_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        raise UnreadableFile(_DAMAGED) from None
    return numpy.frombuffer(run.stdout, "<f4")
