"""The errors that bad input raises. Each message is complete enough to show to a user as it is."""


class CommandAsrError(Exception):
    """The base of every error that commandasr raises on purpose."""


class InputError(CommandAsrError, ValueError):
    """A file or an argument can't be used."""


class GrammarError(InputError):
    """A grammar or a list can't be read or compiled."""


class NgramError(InputError):
    """An n-gram or its training text can't be used."""


class AudioError(InputError):
    """Audio can't be read."""


class ModelError(CommandAsrError):
    """An acoustic model can't be fetched, converted or loaded."""
