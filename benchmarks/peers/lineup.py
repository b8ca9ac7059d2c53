"""The peers that go from audio to text, set up for the coffee orders."""

import yaml
from corpus import COFFEE

from peers.remote import Peer
from peers.stock import stock_model

NEURAL = ("sherpa-onnx", "onnx-asr")
QUICKEST = {"bestpath": False}  # PocketSphinx's second pass takes most of its time


def neural(package, threads):
    return Peer(package, folder=str(stock_model()), threads=threads)


def pocketsphinx(removed=(), **settings):
    return Peer("pocketsphinx", jsgf=_jsgf(set(removed)), **settings)


def _jsgf(removed):
    """The coffee grammar's language, factored: written out sentence by sentence it is ten times slower there."""
    context = yaml.safe_load(COFFEE.read_text())["context"]
    openings = context["expressions"]["orderDrink"][0][1:].partition("]")[0].lower().replace(",", " |")
    a, b, c, milk, sugar = "<size>", "<roast>", "<numberOfShots>", "<milkAmount>", "<sugarAmount>"
    kinds = f"[{a} [{b} [{c}] | {c} [{b}]] | {b} [{a} [{c}] | {c} [{a}]] | {c} [{a} [{b}] | {b} [{a}]]]"
    order = f"({openings}) (a | an) {kinds} <coffeeDrink> [with ({milk} [and {sugar}] | {sugar} [and {milk}])]"
    lists = "".join(
        f"<{name}> = {' | '.join(value for value in values if removed.isdisjoint(value.split()))};\n"
        for name, values in context["slots"].items()
    )
    return f"#JSGF V1.0;\ngrammar coffee;\npublic <order> = {order};\n{lists}"
