"""The result of one check."""

from __future__ import annotations

import dataclasses
from typing import Literal

Status = Literal["pass", "warn", "fail", "skip"]


@dataclasses.dataclass(frozen=True)
class Check:
    id: str
    status: Status
    detail: str
    fix: str = ""

    @property
    def failed(self) -> bool:
        return self.status == "fail"

    def as_warning(self) -> Check:
        return dataclasses.replace(self, status="warn") if self.failed else self


def parse_version(text: str) -> tuple[int, ...]:
    return tuple(int(part) for part in text.split("."))


def format_version(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
