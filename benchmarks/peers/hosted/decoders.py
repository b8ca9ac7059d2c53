"""Each loads a peer, and returns its function from frame scores and search options to text."""

from functools import cache
from pathlib import Path

import numpy as np


def kaldi_decoder(folder):
    from kaldi_decoder import DecodableCtc, FasterDecoder, FasterDecoderOptions
    from kaldifst import StdVectorFst, get_linear_symbol_sequence

    graph = StdVectorFst.read(f"{folder}/TLG.fst")
    words = [line.split()[0] for line in Path(folder, "words.txt").read_text("utf-8").splitlines()]
    decoder_with = cache(lambda **options: FasterDecoder(graph, FasterDecoderOptions(**options)))

    def decode(scores, **options):
        decoder = decoder_with(**options)
        decoder.decode(DecodableCtc(scores))
        _, _, labels, _ = get_linear_symbol_sequence(decoder.get_best_path()[1])
        return " ".join(words[label] for label in labels)

    return decode


def flashlight_text(arpa, spellings, token_count, blank):
    from flashlight.lib.text import decoder as flashlight
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

    words = [*spellings, "<unk>"]
    lm = KenLM(arpa, Dictionary(words))
    trie, start = flashlight.Trie(token_count, blank), lm.start(False)
    for number, tokens in enumerate(spellings.values()):
        trie.insert(tokens, number, lm.score(start, number)[1])
    trie.smear(flashlight.SmearingMode.MAX)
    fixed = {"unk_score": -np.inf, "sil_score": 0, "log_add": False, "criterion_type": flashlight.CriterionType.CTC}

    @cache
    def decoder_with(**options):
        options = flashlight.LexiconDecoderOptions(**fixed, **options)
        # Word pieces have no token for silence, so the blank stands in.
        return flashlight.LexiconDecoder(options, trie, lm, blank, blank, len(spellings), [], False)

    def decode(scores, **options):
        decoder = decoder_with(**options)
        decoder.decode_begin()
        decoder.decode_step(scores.ctypes.data, *scores.shape)
        decoder.decode_end()
        return " ".join(words[number] for number in decoder.get_best_hypothesis(0).words if number >= 0)

    return decode


def pyctcdecode(arpa, labels):
    from pyctcdecode import build_ctcdecoder

    decoder = build_ctcdecoder(labels, arpa)

    def decode(scores, alpha, beta, **options):
        decoder.reset_params(alpha=alpha, beta=beta)
        return decoder.decode(scores, **options)

    return decode


ALL = {"kaldi-decoder": kaldi_decoder, "flashlight-text": flashlight_text, "pyctcdecode": pyctcdecode}
