import math

import kenlm
import pytest

from commandasr.ngram import advance, load_ngram, read_sentences

TINY_ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-2.0\t<unk>
-99\t<s>\t-0.5
-0.7\t</s>
-0.4\tlamp\t-0.2
-0.6\tcafé\t-0.3

\\2-grams:
-0.3\t<s> lamp\t-0.1
-0.2\tlamp café\t-0.25
-0.5\tcafé </s>

\\3-grams:
-0.05\t<s> lamp café

\\end\\
"""


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COMMANDASR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def tiny():
    return TINY_ARPA


@pytest.fixture
def load(tmp_path):
    """Load text or bytes as the file `model.arpa`."""

    def load(content):
        (tmp_path / "model.arpa").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_ngram(tmp_path / "model.arpa")

    return load


@pytest.fixture(scope="session")
def log10s():
    """The log10 probability of each word of a sentence and of its end, as KenLM gives them."""

    def log10s(ngram, sentence):
        state, scores = ngram.start, []
        for word in [*sentence.split(), "</s>"]:
            cost, state = advance(ngram.arrays, state, ngram.index.get(word, ngram.unknown))
            scores.append(-cost / math.log(10))
        return scores

    return log10s


@pytest.fixture(scope="session")
def total():
    """The sum of every word's probability in a state."""
    return lambda ngram, state: sum(
        math.exp(-advance(ngram.arrays, state, word)[0]) for word in range(len(ngram.words))
    )


@pytest.fixture(scope="session")
def oracle():
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return lambda path: kenlm.Model(str(path), config)


@pytest.fixture(scope="session")
def slurp(data):
    """Training and test sentences."""
    return [list(read_sentences([data / "text" / f"slurp-{part}.txt"])) for part in ("train", "dev")]
