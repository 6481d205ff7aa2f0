"""Lets a save replace the last checkpoint only once it has succeeded.

Keras empties the file before it reads the first weight, so a GPU that is lost before or during a
save would take the last good checkpoint with it. TensorFlow's own formats need no such help.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf

_SUFFIXES = (".keras", ".h5", ".hdf5", "weights.json")


def install(module: Any) -> None:
    keras_root = re.split(r"\.saving\.|\.engine\.", module.__name__)[0]
    io_utils = importlib.import_module(f"{keras_root}.utils.io_utils")
    may_overwrite = io_utils.ask_to_proceed_with_overwrite
    # Keras 2.10 saves weights in a method.
    owner = getattr(module, "Model", module)
    for name in ("save_model", "save_weights"):
        if hasattr(owner, name):
            setattr(owner, name, _staged(getattr(owner, name), may_overwrite))


def _staged(save: Callable[..., Any], may_overwrite: Callable[[str], bool]) -> Callable[..., Any]:
    signature = inspect.signature(save)

    @functools.wraps(save)
    def staged_save(*args: Any, **kwargs: Any) -> Any:
        call = signature.bind(*args, **kwargs)
        if not _needs_staging({**kwargs, **call.arguments}):
            return save(*args, **kwargs)
        target = str(call.arguments["filepath"])
        must_ask = not call.arguments.get("overwrite", True) and tf.io.gfile.exists(target)
        if must_ask and not may_overwrite(target):
            return None
        with _remote_staging(target) if "://" in target else _staging(Path(target)) as staged:
            call.arguments["filepath"] = str(staged)
            return save(*call.args, **call.kwargs)

    return staged_save


def _needs_staging(arguments: Mapping[str, Any]) -> bool:
    filepath = arguments["filepath"]
    if not isinstance(filepath, (str, os.PathLike)):
        return False
    if "://" in str(filepath):  # Keras uploads these even after a failure, and others only whole.
        return str(filepath).endswith(".weights.h5") and not arguments.get("max_shard_size")
    is_written_by_keras = (
        str(filepath).endswith(_SUFFIXES)
        or arguments.get("zipped") is False
        or arguments.get("save_format") == "h5"
    )
    return is_written_by_keras and Path(filepath).parent.is_dir()


@contextlib.contextmanager
def _remote_staging(target: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        staged = Path(folder, os.path.basename(target))
        yield staged
        tf.io.gfile.copy(str(staged), target, overwrite=True)


@contextlib.contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """Yields a path of the same name, from which Keras takes the format and the names of shards."""
    if target.is_dir():
        target = target.resolve()
    try:
        folder = Path(tempfile.mkdtemp(prefix=".saving-", dir=target.parent))
    except OSError:  # A file may be writable though its folder is not.
        folder = Path(tempfile.mkdtemp())
    try:
        yield folder / target.name
        _move_contents(folder, target.parent)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _move_contents(source: Path, destination: Path) -> None:
    for entry in sorted(source.iterdir()):
        target = (destination / entry.name).resolve()
        if entry.is_dir():
            target.mkdir(exist_ok=True)
            _move_contents(entry, target)
        elif not _rename(entry, target):
            shutil.copyfile(entry, target)


def _rename(file: Path, target: Path) -> bool:
    """False for a target that must be written in place: protected, mounted or on another disk."""
    try:
        if target.exists():
            if not (target.is_file() and os.access(target, os.W_OK)):
                return False
            shutil.copymode(target, file)
        file.replace(target)
    except OSError:
        return False
    return True
