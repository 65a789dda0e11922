"""Read mail archives as a table, and senders as addresses."""

import mailbox
import re
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from itertools import islice
from pathlib import Path

import polars as pl

from stanceframe import Context
from stanceframe_readers.files import format_suffix, head, is_compressed, opened, whole
from stanceframe_readers.posts import Row, text_frame
from stanceframe_readers.table.headers import ROW
from stanceframe_readers.table.roles import Header

MAIL_SUFFIXES = (".mbox", ".eml")

_MESSAGE_ID = r"[^<>\s;,]+@[^<>\s;,]+"
_MBOX_START = re.compile(rb"From \S[^\n]* \d\d?:\d\d[^\n]*\n[\w-]+:")
_FIRST_YEAR = 1970
_MESSAGES_AT_ONCE = 5_000


def is_mail(path: Path) -> bool:
    return format_suffix(path) == ".eml" or bool(_MBOX_START.match(head(path)))


def read_mail(path: Path, context: Context) -> Iterator[pl.DataFrame]:
    rows, first = (_row(each) for each in _messages(path, context) if "From" in each), 1
    while batch := list(islice(rows, _MESSAGES_AT_ONCE)):
        yield text_frame(batch).with_row_index(ROW, first)
        first += len(batch)


def with_senders(header: Header) -> tuple[pl.LazyFrame, dict[str, str]]:
    """The table with each sender's address and name, and the settings that name those columns."""
    # The last of the references is the parent.
    table = header.table.with_columns(
        header.values(name).str.extract(r"(<[^<>]+>)[^<>]*$")
        for name in header.among(["references"])
    )
    written = header.values(header.among(["from"])[0])
    senders = table.select(written.unique().drop_nulls()).collect().to_series()
    parsed = {each: _sender(each) for each in senders}
    if not any("@" in address for address, _ in parsed.values()):
        return table, {}
    settings = {"speaker": "sender's address", "speaker_name": "sender's name"}
    return table.with_columns(
        written.replace({each: parts[place] for each, parts in parsed.items()}).alias(name)
        for place, name in enumerate(settings.values())
    ), settings


def with_parent_messages(table: pl.LazyFrame) -> pl.LazyFrame:
    """In-Reply-To may hold words and addresses too. The parent is the part that is an id."""
    own, parent = pl.col("id"), pl.col("reply_to")
    ids = (
        table.select(own, part=own.str.extract(_MESSAGE_ID, 0))
        .drop_nulls()
        .unique("part")
        .collect()
    )
    messages = pl.element().replace_strict(ids["part"], ids["id"], default=None).drop_nulls()
    found = parent.str.extract_all(_MESSAGE_ID).list.eval(messages).list.last()
    return table.with_columns(pl.coalesce(found, parent.str.extract(r"<[^<>]+>", 0), parent))


def _sender(written: str) -> tuple[str, str]:
    """Archives hide addresses as `ann at example.org (Ann)`."""
    name, address = parseaddr(re.sub(r"(\S) at (\S+\.\w)", r"\1@\2", written))
    # To pass DMARC, a list sends everyone's mail from its own address, as "Ann via List".
    name, is_relayed, _ = _decoded(name).partition(" via ")
    if is_relayed or "@" not in address:
        return (name.strip("'") if is_relayed else written), ""
    return address.lower(), name


def _messages(path: Path, context: Context) -> Iterator[Message]:
    if format_suffix(path) == ".eml":
        yield message_from_bytes(whole(path))
        return
    if is_compressed(path):
        with opened(path) as (content, _):
            path = context.temporary_folder() / "unpacked.mbox"
            with path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
    with closing(mailbox.mbox(path, create=False)) as archive:
        yield from archive


def _row(message: Message) -> Row:
    row: Row = {
        name: str(message.get(name, "")) or None
        for name in ("Message-ID", "In-Reply-To", "References")
    }
    # Bytes beyond ASCII in a header are UTF-8.
    raw = {name.lower(): value for name, value in message.raw_items()}
    row |= {
        name: raw.get(name.lower(), "").encode("utf-8", "surrogateescape").decode(errors="replace")
        or None
        for name in ("From", "Subject")
    }
    row |= {"Subject": _decoded(row["Subject"] or ""), "Date": None, "Body": _body(message)}
    with suppress(ValueError, OverflowError):
        sent = parsedate_to_datetime(str(message["Date"]))
        row["Date"] = sent.isoformat() if sent.year >= _FIRST_YEAR else None
    row["Message-ID"] = row["Message-ID"] or f"{row['From']} {message['Date']}"
    return row


def _decoded(header: str) -> str:
    with suppress(HeaderParseError, LookupError, UnicodeError):
        header = str(make_header(decode_header(header)))
    return " ".join(header.split())


def _body(message: Message) -> str | None:
    """The first plain text that is no attachment, without the signature."""
    for part in message.walk():
        if part.get_content_type() == "text/plain" and not part.get_filename():
            content = part.get_payload(decode=True)
            with suppress(LookupError):
                if isinstance(content, bytes):
                    text = content.decode(part.get_content_charset("utf-8"), "replace")
                    return text.replace("\r\n", "\n").partition("\n-- \n")[0].strip()
    return None
