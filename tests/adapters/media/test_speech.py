import io
import shutil
import subprocess

import pytest

from adapters.media import speech
from adapters.signatures import binary_type
from tests.support.evidence import CALL, read
from tests.support.shared import CASES, needs_shared

pytestmark = [
    pytest.mark.media,
    pytest.mark.skipif(not speech.EXTRA.installed, reason="the `speech` extra is absent"),
]


def tone(seconds, rate=speech.RATE, loudness=0.3):
    import numpy

    return loudness * numpy.sin(numpy.arange(seconds * rate) * 2 * numpy.pi * 440 / rate)


def recorded(samples, rate=speech.RATE, kind="WAV", codec=None):
    import soundfile

    soundfile.write(buffer := io.BytesIO(), samples, rate, codec, format=kind)
    return buffer.getvalue()


def assert_is_the_tone(content, seconds):
    import numpy

    samples = speech.samples_of(content, binary_type(content))
    assert len(samples) / speech.RATE == pytest.approx(seconds, abs=0.1)
    assert abs(numpy.fft.rfft(samples[: speech.RATE])).argmax() == 440
    # A decoder that loses its place between blocks leaves a gap.
    assert samples[1600 : (seconds - 1) * speech.RATE].reshape(-1, 160).std(axis=1).min() > 0.15


@needs_shared
def test_a_call_gives_its_promise_from_past_the_first_window():
    contents = read((CASES / "xr500/day1/customer_call.mp3").read_bytes())
    assert "promised" in contents.pages[0]
    assert "free replacement" in contents.pages[0]
    assert contents.reader.startswith("whisper-base/transformers-")


@pytest.mark.parametrize(
    ("kind", "codec", "rate"),
    [
        ("WAV", "ULAW", 8000),
        ("MP3", None, 44100),
        ("OGG", "OPUS", 48000),
        ("OGG", "VORBIS", 22050),
        ("FLAC", None, 16000),
    ],
)
def test_each_format_decodes_to_the_same_sound(kind, codec, rate):
    assert_is_the_tone(recorded(tone(5, rate)[:, None].repeat(2, axis=1), rate, kind, codec), 5)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the ffmpeg program is absent")
def test_m4a_is_decoded_by_ffmpeg(tmp_path):
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", "-", tmp_path / "a.m4a"], input=recorded(tone(3)), check=True
    )
    assert_is_the_tone((tmp_path / "a.m4a").read_bytes(), 3)


def test_m4a_without_ffmpeg_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    contents = read(b"\x00\x00\x00\x18ftypM4A ")
    assert "`ffmpeg`" in contents.unread
    assert not contents.malformed


def test_a_long_call_is_cut_in_its_pauses_and_loses_nothing():
    samples = tone(70)
    for pause in (24, 50):
        samples[pause * speech.RATE : (pause + 1) * speech.RATE] = 0
    lengths = [len(window) for window in speech.windows(samples)]
    assert sum(lengths) == len(samples)
    assert [sum(lengths[:count]) // speech.RATE for count in (1, 2, 3)] == [24, 50, 70]


def test_nothing_is_invented_for_silence():
    contents = read(recorded(tone(5, loudness=0)))
    assert (contents.pages, contents.warnings) == ((), ("no speech was found",))


def test_a_recording_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(speech, "MAX_MINUTES", 1)
    assert "over 1 minutes" in read(recorded(tone(61))).unread


def test_a_damaged_recording_is_malformed():
    assert read(CALL + b"noise").malformed


def test_a_model_that_cannot_be_loaded_names_the_setting(monkeypatch, tmp_path):
    monkeypatch.setenv(speech.MODEL_SETTING, str(tmp_path))
    contents = read(recorded(tone(1)))
    assert speech.MODEL_SETTING in contents.unread
    assert not contents.malformed
