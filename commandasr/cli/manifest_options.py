"""The options that say which clips to try, and in what noise."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from commandasr.cli.options import FILE, together
from commandasr.errors import InputError

if TYPE_CHECKING:
    from commandasr.evaluation import Clip, Condition

USUAL_SNRS = (6.0, 9.0, 12.0, 15.0, 18.0, 21.0, 24.0)
SNR = re.compile(r"[-+]?\d\d?(\.\d+)?|clean")


class TakesSeveralSnrs(click.Command):
    """`--snr 6 12 18`: click's options take a fixed number of values."""

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        joined: list[str] = []
        for argument in args:
            if joined[-2:-1] == ["--snr"] and SNR.fullmatch(argument.strip(",")):
                joined[-1] += f",{argument}"
            else:
                joined.append(argument)
        return super().parse_args(context, joined)


def _read_snrs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[float | None]:
    snrs = " ".join(given).replace(",", " ").split()
    for snr in snrs:
        if not SNR.fullmatch(snr):
            raise click.BadParameter(f'{snr!r} is neither a number of decibels from -99 to 99 nor "clean"')
    return list(dict.fromkeys(None if snr == "clean" else float(snr) for snr in snrs))


manifest_options = together(
    click.argument("manifest", type=FILE),
    click.option("--noise", type=FILE, help="An audio file to mix into each clip."),
    click.option(
        "--snr",
        "snrs",
        multiple=True,
        metavar="DB...",
        callback=_read_snrs,
        help="Such as 6 12 clean. [default: 6 to 24]",
    ),
    click.option("--speak", is_flag=True, help="Say the rows that have no audio, in a synthetic voice."),
    click.option("--seed", default=0, show_default=True, help="Chooses the stretches of noise and the near misses."),
)


def read_clips(manifest: Path, speak: bool) -> list["Clip"]:
    from commandasr.evaluation import read_manifest

    clips = read_manifest(manifest)
    if not speak and (unspoken := next((clip for clip in clips if not clip.audio), None)):
        raise InputError(f'{unspoken.place}: has no "audio"; give --speak to have a synthetic voice say its text')
    return clips


def noise_conditions(noise: Path | None, snrs: list[float | None], seed: int) -> list["Condition"]:
    from commandasr.evaluation import Condition, read_noise

    if noise is None:
        if any(snr is not None for snr in snrs):
            raise InputError("--snr needs --noise FILE")
        return [Condition()]
    samples = read_noise(noise)
    return [Condition() if snr is None else Condition(samples, snr, seed) for snr in snrs or USUAL_SNRS]
