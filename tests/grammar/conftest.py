from textwrap import dedent

import pytest

from commandasr.errors import GrammarError
from commandasr.grammar import load_grammar


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Compiles text as the file `name`, with other files beside it."""

    def load(text, name="house.yaml", **others):
        folder = tmp_path_factory.mktemp("grammar")
        for file, content in {name: text, **{f"{stem}.gram": body for stem, body in others.items()}}.items():
            (folder / file).write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return load_grammar(folder / name)

    return load


@pytest.fixture(scope="session")
def jsgf(load):
    return lambda rules, **others: load(f"#JSGF V1.0;\ngrammar house;\n{rules}", "house.gram", **others)


@pytest.fixture(scope="session")
def refusal():
    """The message with which a call is refused."""

    def refusal(action, *arguments, **keywords):
        with pytest.raises(GrammarError) as caught:
            action(*arguments, **keywords)
        return str(caught.value)

    return refusal


@pytest.fixture(scope="session")
def accepts():
    """Whether the search could take these words as a command: a slow walk over the arrays alone."""

    def reach(automaton, words, starts, grammar=None):
        seen, pending = set(starts), list(starts)
        while pending:
            state, position = pending.pop()
            leaving = automaton.source == state
            onward = [
                (int(target), position + 1)
                for word, target in zip(automaton.word[leaving], automaton.target[leaving], strict=True)
                if words[position : position + 1] == [automaton.words[word]]
            ]
            if grammar:
                calling = automaton.call_source == state
                calls = zip(automaton.call_callee[calling], automaton.call_target[calling], strict=True)
                for callee, target in [(grammar.skip, state), *((grammar.callees[n], target) for n, target in calls)]:
                    onward += [(int(target), end) for end in ends(callee, words, position)]
            pending += set(onward) - seen
            seen.update(onward)
        return seen

    def ends(callee, words, start):
        if callee is None:
            return range(start + 1, len(words) + 1)
        return [end for state, end in reach(callee, words, [(0, start)]) if callee.final[state] < float("inf")]

    def accepts(grammar, text, **switches):
        words, final = text.split(), grammar.final_costs(**switches)
        reached = reach(grammar.automaton, words, [(0, 0)], grammar)
        return any(end == len(words) and final[state] < float("inf") for state, end in reached)

    return accepts


@pytest.fixture(scope="session")
def home():
    return load_grammar("home")


@pytest.fixture(scope="session")
def coffee(data):
    return load_grammar(data / "coffee" / "coffee_maker.yaml")
