"""How the static graphs number their symbols."""

UNKNOWN_WORD = "<unk>"


def token_label(token: int) -> int:
    return token + 1


def auxiliary_symbols(count: int) -> list[str]:
    """Kaldi's disambiguation symbols, which follow the words or the tokens in their table."""
    return [f"#{number}" for number in range(count)]
