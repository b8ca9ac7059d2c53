"""Small grammars that stand for huge ones. `benchmarks/limits.py` tries them against the real limits."""

from itertools import product

INTENT = "intents: {A: [go]}\n"
LONG_WORD = "a" * 20_000


def sentences(*texts):
    return f"intents: {{A: {list(texts)}}}\n"


def rules(rule, length, last="go"):
    """Each holds the next."""
    chain = "".join(f"  r{n}: '{rule.format(f'<r{n + 1}>')}'\n" for n in range(length))
    return f"expansion_rules:\n{chain}  r{length}: {last}\n"


def lists(definitions):
    return "lists:\n" + "".join(f"  n{n}: {definition}\n" for n, definition in enumerate(definitions))


def words(count):
    return ["".join(letters) for letters in product("abcdefghij", repeat=len(str(count - 1)))][:count]


def aliases(count):
    return "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(count))


# By name: the file's suffix, its text, and words of the refusal.
EXPLOSIONS = {
    "brackets": ("yaml", sentences("[a " * 3000 + "]" * 3000), "nest deeper"),
    "JSGF brackets": ("gram", "public <a> = " + "[a " * 3000 + "]" * 3000 + ";", "nest deeper"),
    "rule chain": ("yaml", sentences("<r0>") + rules("a {0}", 300), "nest deeper"),
    "YAML nesting": ("yaml", "responses: " + "[" * 500 + "]" * 500, "nests deeper"),
    "aliases": ("yaml", aliases(30), "aliases"),
    "aliased text": ("yaml", f"intents: {{A: [&a {'a b ' * 5000}{', *a' * 5000}]}}", "aliases"),
    "doubling rules": ("yaml", sentences("<r0>") + rules("{0} {0}", 40), "pieces"),
    "doubling word": ("yaml", sentences("(a|b)" * 40), "pieces"),
    "growing word": ("yaml", sentences("<r0>") + rules("{0}{0}", 40, LONG_WORD), "pieces"),
    "permutation": ("yaml", sentences("(a;b;c;d;e;f;g;h;i)"), "in any order"),
    "nested permutations": ("yaml", sentences("<r0>") + rules("({0};a;b;c;d;e;f;g)", 4), "pieces"),
    "determinising": ("yaml", sentences("(a|b)* a" + " (a|b)" * 30), "states"),
    "wide determinising": ("yaml", sentences(*(f"(a|b|{w})* a{' (a|b)' * 30} z {w}" for w in words(30))), "states"),
    "optionals": ("yaml", sentences("[a] [b] " * 2000), "states"),
    "optional tags": ("gram", "public <a> = " + "".join(f"[{w}] {{{w}.}} " for w in words(1000)) + ";", "states"),
    "row of tags": ("gram", "public <a> = go" + " <NULL> {a.}" * 5000 + ";", "states"),
    "value": ("yaml", INTENT + lists(["[{in: '" + "(a|b) " * 30 + "'}]"]), "ways to say"),
    "long value": ("yaml", INTENT + lists(["[{in: '" + "(a|b)" * 13 + LONG_WORD * 20 + "'}]"]), "characters"),
    "many values": ("yaml", INTENT + lists(["[{in: '" + "(a|b) " * 13 + "'}]"] * 1000), "ways to say"),
    "list copies": ("yaml", sentences("(a|b)" * 12 + "{n0}") + lists([words(5000)]), "copies"),
    "range": ("yaml", INTENT + lists(["{range: {from: 0, to: 1000000000000000000000}}"]), "digits"),
    "odd step": ("yaml", INTENT + lists(["{range: {from: 0, to: 999999999999, step: 997}}"]), "phrases"),
    "range in one word": ("yaml", "language: de\n" + INTENT + lists(["{range: {from: 0, to: 10000000}}"]), "phrases"),
    "many ranges": ("yaml", sentences(*(f"{{{n}..999:n}}" for n in range(999))), "phrases"),
}
