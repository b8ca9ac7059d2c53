import pytest

from benchmarks.matching import agree, both_matchers, load_both, read_rows


@pytest.fixture(scope="module")
def english():
    return load_both()


def test_the_english_sentences_give_hassils_results(english, data):
    pairs = {row["text"]: both_matchers(*english, row) for row in read_rows(data)}
    assert [text for text, (ours, theirs) in pairs.items() if not (ours() and agree(ours(), theirs()))] == []


def test_the_search_accepts_what_match_does(english, accepts):
    names = [{"in": f"my {domain}", "context": {"domain": domain}} for domain in ("light", "lock", "cover", "todo")]
    grammar = english[0].with_list("name", names).with_list("area", ["Hall"])
    for words in grammar.sample(60, seed=0, free_text="things"):
        text = " ".join(words)
        for variant in (text, text.replace("my light", "my lock"), f"please {text}", " ".join(words[1:])):
            for context in ({}, {"area": "Hall"}):
                assert accepts(grammar, variant, context=context) == bool(grammar.match(variant, context)), variant


def test_lists_that_the_caller_supplies_are_reported(english):
    assert set(english[0].undefined_lists) == {"name", "area", "floor"}
    assert set(english[0].with_list("name", []).undefined_lists) == {"area", "floor"}
