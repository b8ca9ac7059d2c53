"""What each family of models takes as input."""

from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from commandasr.acoustic.audio import SAMPLE_RATE

HOP, WINDOW, FFT = 160, 400, 512

# Each mel bin's mean and deviation in general speech with a peak of 1, from the lowest bin to the highest.
SPEECH_MEANS = (-13.3, -7.7, -7.6, -8.4, -8.8, -8.9, -8.8, -8.8, -8.5, -8.3, -8.4, -8.4, -8.8, -9.8)
SPEECH_DEVIATIONS = (1.6, 3.6, 3.7, 3.6, 3.4, 3.2, 3.1, 3.0, 3.0, 3.0, 3.0, 3.1, 3.2, 2.9)
LEAST_OWN_MEAN = 0.5  # however short a clip is, only its own mean tells of its microphone and its room


def standard_score(samples: np.ndarray) -> np.ndarray:
    return (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)


def log_mel(samples: np.ndarray, bins: int) -> np.ndarray:
    """NeMo's features before normalisation, [time, bins]."""
    emphasised = np.append(samples[:1], samples[1:] - np.float32(0.97) * samples[:-1])
    frames = sliding_window_view(np.pad(emphasised, WINDOW // 2), WINDOW)[::HOP][: len(samples) // HOP]
    spectrum = np.fft.rfft(frames * np.hanning(WINDOW).astype(np.float32), FFT)
    power = (spectrum.real**2 + spectrum.imag**2).T
    # Not a matrix product: that would wake BLAS's threads, which then spin on the acoustic model's cores.
    frequencies, weights, starts = _mel_filters(bins)
    return np.log(np.add.reduceat(power[frequencies] * weights[:, None], starts) + np.float32(2.0**-24)).T


def normalise(mel: np.ndarray, prior_frames: float) -> np.ndarray:
    """Zero mean and unit variance in each bin, as if `prior_frames` of general speech came with the clip.

    One short word has too few frames to give its own statistics.
    """
    places = np.linspace(0, 1, mel.shape[1]), np.linspace(0, 1, len(SPEECH_MEANS))
    usual_mean, usual_deviation = np.interp(*places, SPEECH_MEANS), np.interp(*places, SPEECH_DEVIATIONS)
    own = len(mel) / (len(mel) + prior_frames)
    mean = usual_mean + max(own, LEAST_OWN_MEAN) * (mel.mean(axis=0) - usual_mean)
    variance = own * mel.var(axis=0, ddof=1) + (1 - own) * usual_deviation**2
    return ((mel - mean) / (np.sqrt(variance) + 1e-5)).astype(np.float32)


def kaldi_fbank(samples: np.ndarray, bins: int) -> np.ndarray:
    import kaldi_native_fbank as kaldi

    return _kaldi_features(kaldi.OnlineFbank, kaldi.FbankOptions(), samples, bins)


def kaldi_mfcc(samples: np.ndarray, bins: int) -> np.ndarray:
    """Kaldi's high-resolution form, with as many coefficients as bins."""
    import kaldi_native_fbank as kaldi

    options = kaldi.MfccOptions()
    options.num_ceps, options.use_energy = bins, False
    return _kaldi_features(kaldi.OnlineMfcc, options, samples, bins)


def _kaldi_features(extractor_type: Any, options: Any, samples: np.ndarray, bins: int) -> np.ndarray:
    options.frame_opts.dither, options.frame_opts.snip_edges = 0, False
    options.mel_opts.num_bins, options.mel_opts.low_freq, options.mel_opts.high_freq = bins, 20, 7600
    extractor = extractor_type(options)
    extractor.accept_waveform(SAMPLE_RATE, samples.tolist())
    extractor.input_finished()
    return np.array([extractor.get_frame(index) for index in range(extractor.num_frames_ready)], np.float32)


@cache
def _mel_filters(bins: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Slaney's triangles, sparse: the frequencies that count, their weights, and where each bin's begin."""
    log_step = np.log(6.4) / 27  # the scale is linear up to 15 mels (1 kHz), and logarithmic above
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / log_step, bins + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    hertz = np.fft.rfftfreq(FFT, 1 / SAMPLE_RATE)
    filters = np.array([np.interp(hertz, e, [0, 2 / (e[2] - e[0]), 0]) for e in sliding_window_view(edges, 3)])
    rows, frequencies = filters.nonzero()
    return frequencies, filters[rows, frequencies].astype(np.float32), np.searchsorted(rows, np.arange(bins))
