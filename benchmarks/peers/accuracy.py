"""Right, wrong and falsely accepted, for our modes and for each peer."""

from contextlib import ExitStack
from functools import cache

from corpus import COFFEE, clips
from tqdm import tqdm

from commandasr import Recognizer
from commandasr.evaluation import Outcome
from peers import lineup
from peers.cases import NEAR_MISS_SNR, held_out_columns, order_columns
from peers.figures import Rate, bar_chart, line_chart, table
from peers.fuzzy import nearest

MODES = ("parallel", "exclusive", "ngram", "grammar")
DRAWN = ("parallel", "fuzzy", "JSGF")  # one line for each engine: more could not be told apart
THRESHOLDS = range(13)  # edits of letters

# Percent right in kitchen noise by SNR: github.com/Picovoice/speech-to-intent-benchmark, src/plot.py at 7211509.
RHINO = {6: 95, 9: 98, 12: 98, 15: 99, 18: 99, 21: 99, 24: 99}
RHINO_NAME = "Picovoice Rhino (published)"


def accuracy(options):
    """Transcripts and scores are cached, so only the first run is slow."""
    engine = Recognizer(COFFEE, threads=options.threads).load()
    columns, snrs = held_out_columns(engine.composite.grammar, options.every, options.snrs), options.snrs
    outcomes = {}
    for mode in MODES:
        varied = engine.varied(mode=mode)
        outcomes[f"commandasr, {mode}"] = {key: column.our_outcomes(varied) for key, column in columns.items()}
    outcomes |= peer_outcomes(engine.composite.grammar, columns, options)

    measures = {name: _measures(some, snrs) for name, some in outcomes.items()}
    published = {f"Right, {snr} dB": f"{RHINO[snr]}%" for snr in snrs}
    published["Right, kitchen mean"] = f"{sum(map(RHINO.get, snrs)) / len(snrs):.1f}%"
    totals = {title: f"*{rate.total}*" for title, rate in next(iter(measures.values())).items()}
    rows = measures | {RHINO_NAME: published, "*Trials, for each that was run*": totals}
    return {"accuracy.md": table("Engine", rows), **_charts(measures, snrs)}


def _charts(measures, snrs):
    drawn = [name for name in measures if any(word in name for word in DRAWN)]
    lines = {name: [100 * measures[name][f"Right, {snr} dB"].share for snr in snrs] for name in drawn}
    lines[RHINO_NAME] = [RHINO[snr] for snr in snrs]
    bars = {name: 100 * some["Near-miss accepts, clean"].share for name, some in measures.items()}
    return {
        "accuracy.svg": line_chart("Coffee orders right in kitchen noise (%)", "SNR (dB)", snrs, lines),
        "accuracy-near-misses.svg": bar_chart("Orders off the menu that are taken for others (%)", bars, ".1f"),
    }


def peer_outcomes(grammar, columns, options):
    cases = {key: column.cases() for key, column in columns.items()}
    practice = order_columns(grammar, clips("coffee")[:: 4 * options.every], [NEAR_MISS_SNR])
    practice = {key: column.cases() for key, column in practice.items()}
    outcomes = {}
    for package in lineup.NEURAL:
        with lineup.neural(package, options.threads) as peer:
            heard, rehearsed = (_transcribed(some, lambda _, peer=peer: peer, package) for some in (cases, practice))
        limit = min(THRESHOLDS, key=lambda edits: _errors(_judged(rehearsed, edits)))
        outcomes[f"{package}, exact match"] = _judged(heard)
        outcomes[f"{package}, fuzzy ({limit} edits)"] = _judged(heard, limit)
    with ExitStack() as stack:
        peer_for = cache(lambda removed: stack.enter_context(lineup.pocketsphinx(removed, **lineup.QUICKEST)))
        return outcomes | {"PocketSphinx, JSGF": _judged(_transcribed(cases, peer_for, "PocketSphinx"))}


def _transcribed(cases, peer_for, title):
    return {
        key: [(case, peer_for(case.removed).transcript(case.condition.samples(case.clip))) for case in some]
        for key, some in tqdm(cases.items(), title, leave=False, disable=None)
    }


def _judged(heard, most_edits=0):
    def corrected(case, text):
        edits, sentence = nearest(case.grammar, text)
        return sentence if edits <= most_edits else text

    return {
        key: [case.outcome(corrected(case, text) if most_edits else text) for case, text in some]
        for key, some in heard.items()
    }


def _errors(outcomes):
    return sum(each not in (Outcome.RIGHT, Outcome.REJECTED) for some in outcomes.values() for each in some)


def _measures(outcomes, snrs):
    noisy = [each for snr in snrs for each in outcomes["orders", snr]]
    return {
        "Right, clean": Rate.of(outcomes["orders", None], Outcome.RIGHT),
        **{f"Right, {snr} dB": Rate.of(outcomes["orders", snr], Outcome.RIGHT) for snr in snrs},
        "Right, kitchen mean": Rate.of(noisy, Outcome.RIGHT),
        "Wrong, kitchen mean": Rate.of(noisy, Outcome.WRONG),
        "Near-miss accepts, clean": Rate.of(outcomes["near", None], Outcome.FALSE_ACCEPT),
        f"Near-miss accepts, {NEAR_MISS_SNR} dB": Rate.of(outcomes["near", NEAR_MISS_SNR], Outcome.FALSE_ACCEPT),
        "False accepts": Rate.of(outcomes["unrelated", None], Outcome.FALSE_ACCEPT),
    }
