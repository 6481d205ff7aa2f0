"""Rewrites the table in docs/ops.md from the installed plugin's registry."""

from __future__ import annotations

from pathlib import Path

from tfdml.core import registered_ops

PAGE = Path(__file__).parent.parent / "docs" / "ops.md"
MARKER = "<!-- `python ci/op_page.py` writes all that follows. -->\n"

SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
GROUPS = {
    "floats": ["float32", "float16", "bfloat16"],
    "integers": SIGNED + UNSIGNED,
    "signed": SIGNED,
    "unsigned": UNSIGNED,
}


def describe_dtypes(dtypes: list[str]) -> str:
    names = list(dtypes)
    for group, members in GROUPS.items():
        if set(members) <= set(names):
            first = min(map(names.index, members))
            names = [
                *names[:first],
                group,
                *(name for name in names[first:] if name not in members),
            ]
    return ", ".join(names)


def describe_types(types: dict[str, list[str]]) -> str:
    if len(types) == 1:
        return describe_dtypes(*types.values())
    parts = [f"{attribute}: {describe_dtypes(dtypes)}" for attribute, dtypes in types.items()]
    return "; ".join(parts) or "as the op defines them"


def current_page() -> str:
    introduction, _ = PAGE.read_text().split(MARKER)
    ops = registered_ops()
    rows = "".join(f"| `{name}` | {describe_types(types)} |\n" for name, types in ops)
    return f"{introduction}{MARKER}\nThere are {len(ops)}.\n\n| Op | Types |\n|---|---|\n{rows}"


if __name__ == "__main__":
    PAGE.write_text(current_page())
