"""The searches that are compared, each with the options that it may choose among."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from commandasr.acoustic.store import checkpoint_folder
from commandasr.exchange.frame_scores import log_likelihoods
from commandasr.exchange.static_graphs import write_static_graphs
from commandasr.ngram import write_arpa
from commandasr.recognition.meaning import Reader
from peers.remote import Peer, timed


def grid(**choices):
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


class Search(NamedTuple):
    run: Callable  # from a clip's Scores and options to text and seconds
    beams: list[dict]  # the widest last
    weightings: tuple[dict, ...] | list[dict] = ({},)


def our_searches(engine):
    composite, reader = engine.composite, Reader(engine.composite.grammar)
    widths = {name: value for name, value in composite.beams()._asdict().items() if isinstance(value, float)}
    beams = {
        scale: composite.beams()._replace(**{name: scale * width for name, width in widths.items()})
        for scale in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0)
    }

    def costs_of(scores):
        return composite.frame_costs(scores.log_probs)

    def best_path(costs, scale):
        path = next(composite.search(costs, beams=beams[scale]).paths(), None)
        return " ".join(word.text for word in composite.words(path.steps)) if path else ""

    def command(scores):
        result = engine.decode(scores, reader)
        return result.text if result.kind == "command" else ""

    return {
        "commandasr": Search(timed(lambda scores, scale: best_path(costs_of(scores), scale)), grid(scale=beams)),
        "commandasr, given the costs": Search(
            lambda scores, scale: timed(best_path)(costs_of(scores), scale=scale), grid(scale=beams)
        ),
        "commandasr, as shipped": Search(timed(command), [{}]),
    }


def peer_searches(engine, scratch, stack):
    """Their files go in `scratch`, and their processes end with the ExitStack."""
    composite, alphabet = engine.composite, engine.model.alphabet
    write_static_graphs(composite, scratch / "graphs")
    write_arpa(composite.ngram, arpa := str(scratch / "ngram.arpa"))
    tokenizer = Tokenizer.from_file(str(checkpoint_folder("default") / "tokenizer.json"))
    words = [word for word in composite.ngram.words if not word.startswith("<")]
    spellings = {word: tokenizer.encode(word, add_special_tokens=False).ids for word in words}
    labels = ["" if token == alphabet.blank else piece for token, piece in enumerate(alphabet.pieces)]

    def hosted(package, **settings):
        return stack.enter_context(Peer(package, **settings))

    def feeding(peer, prepare=np.asarray):
        return lambda scores, **options: peer(np.ascontiguousarray(prepare(scores.log_probs), np.float32), **options)

    def as_costs(log_probs):
        """The graph's weights are balanced against these."""
        return log_likelihoods(composite.frame_costs(log_probs), alphabet.blank)

    kaldi = hosted("kaldi-decoder", folder=str(scratch / "graphs"))
    kaldi_beams = grid(beam=(2, 4, 6, 8, 10, 12, 16, 20), min_active=(0, 20), max_active=(50, 2000))
    flashlight = hosted(
        "flashlight-text", arpa=arpa, spellings=spellings, token_count=len(labels), blank=alphabet.blank
    )
    return {
        "kaldi-decoder": Search(feeding(kaldi), kaldi_beams),
        "kaldi-decoder, given the costs": Search(feeding(kaldi, as_costs), kaldi_beams),
        "flashlight-text": Search(
            feeding(flashlight),
            grid(beam_size=(2, 4, 8, 16, 32, 64), beam_size_token=(4, 16, 64), beam_threshold=(10, 25)),
            grid(lm_weight=(1, 2, 3), word_score=(0, 2, 4)),
        ),
        "pyctcdecode": Search(
            feeding(hosted("pyctcdecode", arpa=arpa, labels=labels)),
            grid(beam_width=(2, 4, 8, 16, 32, 64), token_min_logp=(-5, -8)),
            grid(alpha=(0.5, 1.0), beta=(1.0, 3.0)),
        ),
    }
