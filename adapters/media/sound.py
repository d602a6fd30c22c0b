"""Decodes a recording to what a speech model hears: one channel at 16 kHz.

PyAV would read every format, but its wheels bundle GPL code. So libsndfile reads MP3, WAV, Ogg and FLAC,
and M4A and the rest go to the `ffmpeg` program, where that is installed.
"""

import io
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from itertools import repeat, takewhile
from pathlib import Path
from typing import Any

from adapters.media.extras import NotRead
from application.intake.ports import UnreadableFile

RATE = 16_000
MAX_MINUTES = 120
MAX_DECODING_SECONDS = 300

# Naming the format keeps ffmpeg from taking the file for a playlist of other files.
_FFMPEG_FORMATS = {"audio/mp4": "mov", "audio/aac": "aac", "audio/amr": "amr", "audio/webm": "matroska"}
_DAMAGED = "the recording is damaged, or holds no sound that can be decoded; save it as MP3 or WAV"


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
