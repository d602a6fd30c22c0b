"""Decodes a recording to what a speech model hears: one channel at 16 kHz.

libsndfile reads most formats. The Python packages that read M4A bundle GPL code, so those go to the
`ffmpeg` program, where it is installed.
"""

import io
import shutil
import subprocess
import tempfile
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
        samples = _by_ffmpeg(content, _FFMPEG_FORMATS[media_type])
    else:
        samples = _by_libsndfile(content)
    _check_length(len(samples))
    if not len(samples):
        raise UnreadableFile(_DAMAGED)
    return samples


def _check_length(count: float) -> None:
    if count > MAX_MINUTES * 60 * RATE:
        raise UnreadableFile(f"the recording is over {MAX_MINUTES} minutes long; split it")


def _by_libsndfile(content: bytes) -> Any:
    import numpy
    import soundfile
    import soxr

    pieces = []
    count = 0.0
    try:
        with soundfile.SoundFile(io.BytesIO(content)) as sound:
            resampler = soxr.ResampleStream(sound.samplerate, RATE, 1)
            while len(block := sound.read(1 << 16, dtype="float32", always_2d=True)):
                count += len(block) * RATE / sound.samplerate
                _check_length(count)
                pieces.append(resampler.resample_chunk(block.mean(axis=1)))
            pieces.append(resampler.resample_chunk(numpy.zeros(0, "float32"), last=True))
    except soundfile.SoundFileError:
        raise UnreadableFile(_DAMAGED) from None
    return numpy.concatenate(pieces)


def _by_ffmpeg(content: bytes, container: str) -> Any:
    import numpy

    program = shutil.which("ffmpeg")
    if program is None:
        raise NotRead("this format needs the `ffmpeg` program; install it, or save the call as MP3 or WAV")
    with tempfile.TemporaryDirectory() as folder:
        # An M4A file's index is often at its end, so a pipe will not do.
        path = Path(folder, "recording")
        path.write_bytes(content)
        source = ["-nostdin", "-protocol_whitelist", "file", "-f", container, "-i", str(path)]
        target = ["-vn", "-t", str(MAX_MINUTES * 60 + 1), "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"]
        try:
            run = subprocess.run(
                [program, "-v", "quiet", *source, *target],
                capture_output=True,
                timeout=MAX_DECODING_SECONDS,
                check=True,
            )
        except subprocess.SubprocessError:
            raise UnreadableFile(_DAMAGED) from None
    return numpy.frombuffer(run.stdout, "<f4")
