"""Made-up results with every table that can be shown, whichever components would make them."""

import polars as pl

import stanceframe
from tests.debates import stem


def with_tables(result, **tables):
    """The result with these tables added or replaced."""
    kept = {name: result.scan(name) for name in (*result.tables, "answers")}
    return stanceframe.Result(
        kept | {name: rows.lazy() for name, rows in tables.items()}, result.run
    )


def table(columns, *rows):
    return pl.DataFrame(rows, columns.split(), orient="row")


PARKING, HOUSING, PARTIES, CHAT = "parking", "housing", "parties", "chat"
POLARISATION = "polarisation polarisation_low polarisation_high"


def study():
    """Four debates. `did:ann`, shown as José, is on side A in one and on side B in another."""
    speakers = table(
        "unit speaker name side confidence origin",
        (PARKING, "did:ann", "José", "A", 0.97, "core"),
        (PARKING, "bob", None, "B", 0.9, "core"),
        (PARKING, "cyd", "twin", "A", 0.6, "core"),
        (PARKING, "dee", "twin", "B", 0.7, "prior"),
        (HOUSING, "did:ann", "José", "B", 0.8, "core"),
        (HOUSING, "bob", None, "A", 0.8, "core"),
        (PARTIES, "bob", None, "A", 0.9, "core"),
        (PARTIES, "eve", None, "B", 0.9, "core"),
        (PARTIES, "fay", None, "C", 0.45, "core"),
        (PARTIES, "gus", None, "C", 0.9, "core"),
        (CHAT, "bob", None, "A", 0.5, "core"),
        (CHAT, "eve", None, "B", 0.5, "core"),
    ).with_columns(
        group=pl.when(origin="core").then(pl.lit(1, pl.UInt32)),
        stance=pl.lit(None, pl.String),
        posts=pl.lit(0, pl.UInt32),
    )
    interactions = table(
        "unit source target kind weight",
        (PARKING, "did:ann", "bob", "reply", 1.0),
        (PARKING, "bob", "did:ann", "reply", 2.0),
        (PARKING, "did:ann", "cyd", "reply", 1.0),
        (PARKING, "cyd", "did:ann", "repost", -1.5),
        (HOUSING, "bob", "did:ann", "reply", 1.0),
        (PARTIES, "fay", "gus", "repost", -1.0),
        (PARTIES, "fay", "eve", "reply", 1.0),
        (PARTIES, "bob", "eve", "reply", 1.0),
        (CHAT, "bob", "eve", "reply", 1.0),
    ).with_columns(conversation_id=pl.lit(None, pl.String), post=pl.lit(None, pl.String))
    units = table(
        f"unit title camps {POLARISATION} side_a side_b side_c speakers interactions",
        (CHAT, None, "unclear", 0.9, 0.8, 1.0, 1, 1, 0, 2, 1),
        (HOUSING, "New homes", "two", 0.7, 0.2, 0.9, 1, 1, 0, 2, 1),
        (PARKING, "Parking fees", "two", 0.5, 0.4, 0.6, 2, 2, 0, 4, 4),
        (PARTIES, None, "several", 0.3, 0.1, 0.5, 1, 1, 2, 4, 3),
    ).with_columns(topic=pl.lit(None, pl.String), posts=0, conversations=0, groups=1)
    base = stem(stanceframe.synthetic_debates(20, words=0).drop("stance"), scope="topic")
    return with_tables(
        base,
        speakers=speakers,
        interactions=interactions,
        units=units,
        posts=base.posts.clear(),
        embeddings=base.embeddings.clear(),
        priors=table(
            "unit speaker prior log_odds fixed",
            (PARKING, "did:ann", "history", 1.1, False),
            (PARKING, "did:ann", "words", -0.01, False),
            (PARKING, "dee", "words", -0.7, False),
        ),
        evidence=table(
            "unit source type count reading decided_by weight",
            (PARKING, "reply", "link", 3, "oppose", "data", 0.4),
            (PARKING, "repost", "link", 1, "support", "default", 1.5),
            (PARKING, "history", "prior", 1, None, "data", 1.1),
            (PARKING, "words", "prior", 2, None, "data", 0.01),
            (CHAT, "reply", "link", 1, "ignored", "data", 0.0),
        ),
        suggestions=table("unit speaker gain", (PARKING, "cyd", 0.9), (PARKING, "did:ann", 0.1)),
        alignment=table(
            "unit other_unit shared_speakers agreement agreement_low agreement_high",
            (HOUSING, PARKING, 2, -0.9, -1.0, -0.6),
            (CHAT, PARTIES, 2, 0.1, -0.5, 0.7),
        ),
        periods=table(
            f"unit period speakers side_a side_b {POLARISATION}",
            (PARKING, "2024-05", 3, 1, 2, 0.2, -0.1, 0.5),
            (PARKING, "2024-06", 4, 2, 2, 0.6, 0.4, 0.8),
        ),
        switches=table(
            "unit speaker period side_before side probability",
            (PARKING, "cyd", "2024-06", "B", "A", 0.93),
        ),
        conflicts=table("unit speaker probability", (PARKING, "did:ann", 0.99)),
    )
