"""The tables. A change here needs a migration, and a test holds the two together.

JSON is kept as text, since jsonb reorders keys. Nothing that comes from outside is indexed except by
its hash, since PostgreSQL refuses long index keys.
"""

from __future__ import annotations

from typing import Any

from sqlalchemy import (
    DDL,
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
    text,
)

from unstencil.store.db.column_types import AnyText, Serial

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
    }
)


def _owner(noun: str, *, key: bool = False) -> Column[Any]:
    """The row that this one belongs to, and is deleted with."""
    return Column(f"{noun}_id", Serial, ForeignKey(f"{noun}s.id", ondelete="CASCADE"), primary_key=key, nullable=False)


def _partial_index(name: str, *columns: str, where: str) -> Index:
    index = Index(name, *columns, sqlite_where=text(where))

    @event.listens_for(metadata, "before_create")
    def on_postgresql(_tables: MetaData, connection: Connection, **_options: object) -> None:
        # Naming this option imports the dialect, which is slow, and which most runs never need.
        if connection.dialect.name == "postgresql":
            index.dialect_kwargs["postgresql_where"] = text(where)

    return index


collections = Table(
    "collections",
    metadata,
    Column("id", Serial, primary_key=True),
    # Null once it is deleted, until the last of its pages has been cleared away.
    Column("name", AnyText, unique=True),
    Column("settings", Text, nullable=False),
    # Each batch, and each job's end, takes the next turn. A site's templates change in the order of turns.
    Column("turn", BigInteger, nullable=False),
    # The turn in which any of its templates first settled, or a later one. 0 until then.
    Column("settled_turn", BigInteger, nullable=False),
    Column("feed_position", BigInteger, nullable=False),
    # The position of the last deletion that the feed has forgotten.
    Column("feed_horizon", BigInteger, nullable=False),
    # The shards between which a user has merged templates.
    Column("linked_shards", BigInteger, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    _owner("collection"),
    Column("created_at", Double, nullable=False),
    Column("all_fields", Boolean, nullable=False),
    Column("batches", Integer, nullable=False),
    Column("received", BigInteger, nullable=False),
    Column("skipped", Text, nullable=False),
    # Null until the job has all its pages.
    Column("last_turn", BigInteger),
    # Those of its pages that are in none of these four counts are pending.
    Column("extracted", BigInteger, nullable=False),
    Column("waiting", BigInteger, nullable=False),
    Column("failed", BigInteger, nullable=False),
    Column("cancelled", BigInteger, nullable=False),
    # Set if it was cut short: the state that it ends in, and for a failure the cause.
    Column("ending", Text),
    Column("code", Text),
    Column("reason", AnyText),
    # It follows from the columns above, and is kept to be searched by.
    Column("state", Text, nullable=False),
    Column("idempotency_key", LargeBinary),
    # JSON: how many files it was given, and the names of the first. Null if it had none, or they were not kept.
    Column("files", Text),
    Index("ix_jobs_key", "collection_id", "idempotency_key", unique=True),
    Index("ix_jobs_collection", "collection_id", "id"),
    Index("ix_jobs_state", "state", "id"),
    sqlite_autoincrement=True,
)

# What a job was sent, until it has been unpacked. Each row is a compressed chunk of one of its files.
uploads = Table(
    "uploads",
    metadata,
    _owner("job", key=True),
    Column("number", Integer, primary_key=True),
    Column("part", Integer, nullable=False),
    Column("name", AnyText, nullable=False),
    Column("content_type", AnyText),
    Column("data", LargeBinary, nullable=False),
)

# It may outlast its collection, since bodies are shared between collections.
dictionaries = Table(
    "dictionaries",
    metadata,
    # Drawn at random.
    Column("id", Serial, primary_key=True, autoincrement=False),
    Column("collection_id", BigInteger, nullable=False),
    Column("family", LargeBinary, nullable=False),
    Column("state", Text, nullable=False),
    Column("uses", Integer, nullable=False),
    Column("used_at", Double, nullable=False),
    # What it is a copy of: a body, or else a page's record.
    Column("digest", LargeBinary),
    Column("page_id", BigInteger),
    Column("sketch", LargeBinary),
    Column("data", LargeBinary, nullable=False),
    Index("ix_dictionaries_family", "state", "family"),
    Index("ix_dictionaries_digest", "digest"),
    Index("ix_dictionaries_page", "page_id"),
)

blobs = Table(
    "blobs",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    Column("dictionary_id", BigInteger),
    # Empty if its dictionary is a copy of it.
    Column("data", LargeBinary, nullable=False),
    Index("ix_blobs_dictionary", "dictionary_id"),
)

# One row for each fetch. An input that could not be read has no body, nor has a page whose body expired.
pages = Table(
    "pages",
    metadata,
    Column("id", Serial, primary_key=True),
    _owner("collection"),
    Column("key", LargeBinary, nullable=False),
    Column("url_key", LargeBinary, nullable=False),
    Column("url", AnyText),
    Column("path", AnyText),
    Column("content_type", AnyText),
    Column("fetched_at", AnyText),
    Column("digest", LargeBinary),
    Column("is_text", Boolean, nullable=False),
    Column("size", BigInteger, nullable=False),
    # When its body last came. Null if it has none.
    Column("stored_at", Double),
    # The request's method and a hash of its body. Null for a plain GET; empty if stored before requests were kept.
    Column("request_key", AnyText, server_default=""),
    # The `url_key` of its URL without session ids and tracking. Null if that is its own.
    Column("address_key", LargeBinary),
    # When it first came, which outlasts the job that brought it. Null if it was stored before this was kept.
    Column("arrived_at", Double),
    Index("ix_pages_key", "collection_id", "key", unique=True),
    Index("ix_pages_address", "collection_id", "address_key"),
    Index("ix_pages_url", "collection_id", "url_key"),
    Index("ix_pages_age", "collection_id", "stored_at"),
    Index("ix_pages_digest", "digest"),
    sqlite_autoincrement=True,
)

# The latest fetch under each `url_key`: a URL with its request, a file's path, or a page that has no address.
urls = Table(
    "urls",
    metadata,
    _owner("collection", key=True),
    Column("key", LargeBinary, primary_key=True),
    Column("page_id", BigInteger, nullable=False),
    Column("fetch_time", Double),
)

# The names by which a WARC revisit may refer to a page, each hashed with the collection.
archive_keys = Table(
    "archive_keys",
    metadata,
    _owner("page", key=True),
    Column("key", LargeBinary, primary_key=True),
    Index("ix_archive_keys_key", "key"),
)

job_pages = Table(
    "job_pages",
    metadata,
    _owner("job", key=True),
    Column("position", BigInteger, primary_key=True),
    Column("page_id", BigInteger, nullable=False),
    Column("fetch_key", LargeBinary, nullable=False),
    Index("ix_job_pages_fetch", "job_id", "fetch_key"),
    Index("ix_job_pages_page", "page_id"),
)

signatures = Table(
    "signatures",
    metadata,
    _owner("page", key=True),
    Column("version", Integer, nullable=False),
    Column("partition_key", LargeBinary, nullable=False),
    Column("site", AnyText),
    Column("is_html", Boolean, nullable=False),
    Column("vector", LargeBinary, nullable=False),
)

# What a page's likely wrapper made of it while it was parsed for its signature, until its record is written.
readings = Table(
    "readings",
    metadata,
    _owner("page", key=True),
    Column("template_id", Text, nullable=False),
    Column("wrapper_turn", BigInteger, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

templates = Table(
    "templates",
    metadata,
    _owner("collection", key=True),
    Column("id", Text, primary_key=True),
    Column("partition_key", LargeBinary, nullable=False),
    # When its pages last changed, so that a copy in memory can catch up.
    Column("turn", BigInteger, nullable=False),
    # Set when it is merged away: the row stays, as an alias.
    Column("merged_into", Text),
    # Why: `alike`, `adopted`, `redesign` or `hand`.
    Column("merge_cause", Text),
    Column("site", AnyText),
    Column("is_html", Boolean, nullable=False),
    Column("pages", BigInteger, nullable=False),
    # How many distinct pages it had, up to a full sample, when a wrapper was last asked for.
    Column("sampled", Integer, nullable=False),
    # Which of its wrappers is in use.
    Column("wrapper_turn", BigInteger),
    # The last of its wrappers that are still being learnt, if any.
    Column("learning_turn", BigInteger),
    # 64 bytes that stand for `total`, so that a process can find the nearest templates without reading every sum.
    Column("fingerprint", LargeBinary, nullable=False),
    # The hash of `site`.
    Column("site_key", LargeBinary),
    Column("total", LargeBinary, nullable=False),
    # True while a user has pinned its wrapper, so that it is neither learnt again nor repaired.
    Column("pinned", Boolean),
    # True if its pages took over another template's URLs and are no redesign of it, as error pages are not.
    Column("stands_in", Boolean),
    # What reviews remember: when it last grew, and which repair was last tried.
    Column("progress", Text),
    # Its partition's shard, as a bit.
    Column("shard", BigInteger, nullable=False, server_default="1"),
    # Learning and extraction have been planned for the pages that joined up to one turn, and a review up to another.
    Column("settled_turn", BigInteger, nullable=False, server_default="0"),
    Column("review_turn", BigInteger, nullable=False, server_default="0"),
    # When the first page settled for which no review has been planned.
    Column("unreviewed_since", Double),
    _partial_index("ix_templates_unsettled", "collection_id", "shard", where="turn > settled_turn"),
    _partial_index("ix_templates_unreviewed", "unreviewed_since", where="unreviewed_since IS NOT NULL"),
    # It holds all that a process reads to catch up with a partition.
    Index(
        "ix_templates_partition",
        "collection_id",
        "partition_key",
        "turn",
        "id",
        "is_html",
        "pages",
        "merged_into",
        "fingerprint",
    ),
    Index("ix_templates_site", "collection_id", "partition_key", "site_key", "pages", "id", "sampled"),
    Index("ix_templates_turn", "collection_id", "turn"),
    Index("ix_templates_alias", "collection_id", "merged_into"),
)

placements = Table(
    "placements",
    metadata,
    _owner("page", key=True),
    Column("collection_id", BigInteger, nullable=False),
    Column("template_id", Text, nullable=False),
    # When the page joined this template.
    Column("turn", BigInteger, nullable=False),
    Index("ix_placements_template", "collection_id", "template_id", "page_id"),
    Index("ix_placements_joined", "collection_id", "template_id", "turn"),
    Index("ix_placements_turn", "collection_id", "turn"),
)

# The index for similar pages, in parts that never change. It follows from the signatures, and can be built again.
search_segments = Table(
    "search_segments",
    metadata,
    _owner("collection", key=True),
    # It has the pages that were placed up to this turn and are in no earlier segment.
    Column("turn", BigInteger, primary_key=True),
    Column("page_ids", LargeBinary, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# Merges and splits by hand, in the order in which they took effect.
decisions = Table(
    "decisions",
    metadata,
    Column("id", Serial, primary_key=True),
    _owner("collection"),
    Column("source", Text, nullable=False),
    Column("target", Text, nullable=False),
    Column("patterns", Text, nullable=False),
    Index("ix_decisions_collection", "collection_id", "id"),
)

# A row is made when a wrapper is asked for. Learning then fills in either `content` or `failure`.
wrappers = Table(
    "wrappers",
    metadata,
    _owner("collection", key=True),
    Column("template_id", Text, primary_key=True),
    Column("turn", BigInteger, primary_key=True),
    Column("sample", Text, nullable=False),
    # Pages of the site's other templates, which show what is furniture.
    Column("neighbours", Text),
    Column("version", Integer),
    Column("failure", AnyText),
    Column("content", AnyText),
    # In a version that builds on another: the turn up to which the template's pages are taken to fit.
    Column("learnt_turn", BigInteger),
    Column("cause", Text, nullable=False),
    # `proposed`, `rejected`, or `withdrawn` for a later proposal. Null for a version that is in use, or has been.
    Column("verdict", Text),
    Column("note", AnyText),
    Column("created_at", Double, nullable=False),
)

# What a wrapper made of the latest pages that came after it was learnt. Reviews drop the older ones.
observations = Table(
    "observations",
    metadata,
    _owner("page", key=True),
    Column("collection_id", BigInteger, nullable=False),
    Column("template_id", Text, nullable=False),
    Column("finding", Text, nullable=False),
    Column("tally", Text, nullable=False),
    Index("ix_observations_template", "collection_id", "template_id", "page_id"),
)

events = Table(
    "events",
    metadata,
    Column("id", Serial, primary_key=True),
    _owner("collection"),
    Column("template_id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("field", AnyText),
    Column("message", AnyText, nullable=False),
    Column("wrapper_version", Integer),
    Column("created_at", Double, nullable=False),
    Column("resolved_at", Double),
    Index("ix_events_template", "collection_id", "template_id", "id"),
    sqlite_autoincrement=True,
)

records = Table(
    "records",
    metadata,
    _owner("page", key=True),
    Column("collection_id", BigInteger, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("position", BigInteger, nullable=False),
    Column("status", Text, nullable=False),
    Column("template_id", Text),
    Column("wrapper_version", Integer),
    Column("code", Text),
    Column("reason", AnyText),
    # A failed page that is being tried again counts as pending.
    Column("retrying", Boolean, nullable=False),
    Column("dictionary_id", BigInteger),
    # JSON, compressed unless it begins with a brace.
    Column("content", LargeBinary, nullable=False),
    # The same with noise fields, once somebody has asked for them.
    Column("full_content", LargeBinary),
    Index("ix_records_dictionary", "dictionary_id"),
    Index("ix_records_feed", "collection_id", "position", unique=True),
)

# What the feed says of pages that are gone.
deletions = Table(
    "deletions",
    metadata,
    _owner("collection", key=True),
    Column("key", LargeBinary, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("position", BigInteger, nullable=False),
    Column("deleted_at", Double, nullable=False),
    Index("ix_deletions_feed", "collection_id", "position", unique=True),
    Index("ix_deletions_age", "deleted_at"),
)

# Running totals. They outlive their collection, so that no counter in the metrics ever falls.
tallies = Table(
    "tallies",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("label", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

work = Table(
    "work",
    metadata,
    Column("id", Serial, primary_key=True),
    _owner("collection"),
    Column("job_id", BigInteger, nullable=False),
    Column("stage", Text, nullable=False),
    Column("turn", BigInteger, nullable=False),
    Column("size", Integer, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("owner", Text),
    # When it may next be claimed: the end of its lease, if it has an owner. Null while it waits its turn.
    Column("due_at", Double),
    Column("subject", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("ix_work_stage", "stage", "id"),
    Index("ix_work_turn", "collection_id", "stage", "turn"),
    # Messages name work by id, and may arrive long after it is done.
    sqlite_autoincrement=True,
)

# These are compressed already, so PostgreSQL need not try.
_COMPRESSED = [table.c.data for table in (blobs, dictionaries, search_segments, uploads)]
for _column in (*_COMPRESSED, records.c.content, records.c.full_content):
    _as_it_is = DDL(f"ALTER TABLE %(table)s ALTER COLUMN {_column.name} SET STORAGE EXTERNAL")  # type: ignore[no-untyped-call]
    event.listen(_column.table, "after_create", _as_it_is.execute_if(dialect="postgresql"))
