"""Finds Keras's classes, so that a new one fails its test until it has a case."""

import inspect

import pytest

# Whatever one of these runs, each API has compiled for the op table already.
ONCE = pytest.mark.once


def class_names(module, base):
    """Each class's own name among its aliases, or else the first of them."""
    aliases = {}
    for name, member in sorted(vars(module).items()):
        if inspect.isclass(member) and issubclass(member, base) and member is not base:
            aliases.setdefault(member, []).append(name)
    return sorted(
        kind.__name__ if kind.__name__ in names else names[0] for kind, names in aliases.items()
    )


def parameters(names, by_default):
    assert set(by_default) <= set(names)
    return [
        pytest.param(name, marks=ONCE if name in by_default else [ONCE, pytest.mark.full])
        for name in names
    ]
