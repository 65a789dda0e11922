"""Keyed pseudonyms: the same for one key, and useless for finding a name without it."""

import hashlib
import secrets
from pathlib import Path

import polars as pl

from stanceframe.errors import InputError, UsageError

_KEY_BYTES = 32
_KEY_FILE_BYTES = range(16, 4097)
# With 64 bits, ten million names all differ in all but one run in 370,000.
_DIGEST_BYTES = 8


def obtain_key(file: str | Path | None) -> bytes:
    """The key in `file`, which is made if it is not there. With no file, a key for one use."""
    if file is None:
        return secrets.token_bytes(_KEY_BYTES)
    path = Path(file).expanduser()
    try:
        if not path.exists():
            _make_key(path)
        with path.open("rb") as stream:
            secret = stream.read(_KEY_FILE_BYTES.stop + 2).strip()
    except OSError as error:
        raise InputError(f"cannot use the key file {path}: {error.strerror}") from None
    if len(secret) not in _KEY_FILE_BYTES:
        raise InputError(
            f"the key in {path} must have {_KEY_FILE_BYTES[0]} to {_KEY_FILE_BYTES[-1]:,} bytes; "
            "name a file that does not exist, and a key is made for you"
        )
    return hashlib.blake2b(secret, digest_size=_KEY_BYTES).digest()


def _make_key(path: Path) -> None:
    path.touch(0o600, exist_ok=False)
    try:
        path.write_text(f"{secrets.token_hex(_KEY_BYTES)}\n", encoding="ascii")
    except BaseException:
        # An empty key file would stop every later run.
        path.unlink()
        raise


def check_key_file(file: str | Path | None, anonymize: bool, folder: Path | None) -> None:
    """Refuse, before the work, a key that is unusable, unused, or shared with the output."""
    if file is None:
        return
    if not anonymize:
        raise UsageError("a key file is used only to anonymize; add --anonymize")
    if folder and Path(file).expanduser().resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"the key file {file} is inside the output folder; keep it elsewhere")
    obtain_key(file)


def pseudonyms(names: pl.Expr, prefix: str, key: bytes) -> pl.Expr:
    """`prefix`, a hyphen and the keyed BLAKE2b hash of each name. Null stays null."""
    fresh = hashlib.blake2b(key=key, digest_size=_DIGEST_BYTES, person=prefix.encode()).copy

    def digest(name: bytes) -> bytes:
        state = fresh()
        state.update(name)
        return state.digest()

    def replace(batch: pl.Series) -> pl.Series:
        distinct = batch.drop_nulls().unique()
        digests = pl.Series(list(map(digest, distinct.cast(pl.Binary).to_list())), dtype=pl.Binary)
        hidden = f"{prefix}-" + digests.bin.encode("hex")
        return batch.replace_strict(distinct, hidden, default=None, return_dtype=pl.String)

    return names.map_batches(replace, pl.String, is_elementwise=True)
