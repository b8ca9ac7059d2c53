"""Grammars: JSGF, YAML and Rhino files -> one syntax tree -> a word automaton to search and a matcher for text.

`readers` make the tree (`syntax`), `unfolding` turns it into a `network`, and `minimising` shrinks that twice over:
without its marks for the search (`input_side`), and with them for reading text (`transducer`, `matching`).
"""

from os import PathLike

from commandasr.files import shipped
from commandasr.grammar.automaton import Automaton
from commandasr.grammar.compiled import Grammar
from commandasr.grammar.minimising import with_either, with_pynini
from commandasr.grammar.readers import read_source
from commandasr.grammar.readers.list_definitions import read_lists
from commandasr.grammar.reading import Reading

__all__ = ["Automaton", "Grammar", "Reading", "load_grammar", "read_lists"]


def load_grammar(where: str | PathLike[str]) -> Grammar:
    """Compile a grammar file, a folder of them, or the shipped grammar of that name."""
    source = read_source(where)
    is_shipped = all(path.parent.samefile(shipped("grammars")) for path in source.given)
    return Grammar.compile(source, with_either if is_shipped else with_pynini)
