"""Pages are told apart by their request, a place in the input is no address, and revisits find stored pages.
Sites are settled and reviewed apart.

The rules are written out here, so that this migration stays the same when those of `store/crawl/fetches.py` change.
"""

import hashlib
import json
import re

import sqlalchemy as sa
from alembic import op

from unstencil.dom.visit_tokens import page_address
from unstencil.store.db.column_types import AnyText

revision = "0002"
down_revision = "0001"

_POSITION = re.compile(r"\(page \d+\)(!.*)?|(stdin|upload)(!.*)?|(?!\w+://|urn:).*:\d+(#\d+)?", re.DOTALL)
_AT_ONCE = 500

_pages = sa.table(
    "pages",
    *map(sa.column, ("id", "collection_id")),
    *(sa.column(name, sa.LargeBinary) for name in ("key", "url_key", "address_key")),
    *(sa.column(name, AnyText) for name in ("url", "path")),
)
_job_pages = sa.table("job_pages", sa.column("page_id"), sa.column("fetch_key", sa.LargeBinary))
_urls = sa.table("urls", sa.column("collection_id"), sa.column("key", sa.LargeBinary), sa.column("page_id"))


def upgrade() -> None:
    op.add_column("pages", sa.Column("request_key", sa.Text(), nullable=True, server_default=""))
    op.add_column("pages", sa.Column("address_key", sa.LargeBinary(), nullable=True))
    op.add_column("pages", sa.Column("arrived_at", sa.Double(), nullable=True))
    op.add_column("jobs", sa.Column("files", sa.Text(), nullable=True))
    _note_addresses(op.get_bind())
    op.create_index("ix_pages_address", "pages", ["collection_id", "address_key"])
    op.create_table(
        "archive_keys",
        sa.Column("page_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["page_id"], ["pages.id"], name="fk_archive_keys_page_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("page_id", "key", name="pk_archive_keys"),
    )
    op.create_index("ix_archive_keys_key", "archive_keys", ["key"])
    _show_pages_without_address(op.get_bind())
    _erase_wrappers_of_empty_templates()
    _settle_by_template()
    _deal_into_shards(op.get_bind())


def _settle_by_template() -> None:
    """Every job had a review planned as it settled, so each template is as far in both as its collection."""
    for name, default in (("shard", "1"), ("settled_turn", "0"), ("review_turn", "0")):
        op.add_column("templates", sa.Column(name, sa.BigInteger(), nullable=False, server_default=default))
    op.add_column("templates", sa.Column("unreviewed_since", sa.Double(), nullable=True))
    turn = "(SELECT c.settled_turn FROM collections c WHERE c.id = templates.collection_id)"
    op.execute(f"UPDATE templates SET settled_turn = {turn}, review_turn = {turn}")
    for name, columns, where in (
        ("ix_templates_unsettled", ["collection_id", "shard"], sa.text("turn > settled_turn")),
        ("ix_templates_unreviewed", ["unreviewed_since"], sa.text("unreviewed_since IS NOT NULL")),
    ):
        op.create_index(name, "templates", columns, sqlite_where=where, postgresql_where=where)
    op.create_index("ix_placements_joined", "placements", ["collection_id", "template_id", "turn"])


def _deal_into_shards(connection: sa.Connection) -> None:
    """The shards of templates that a user has merged or split are linked, as are all if that is still to be done."""
    op.add_column("collections", sa.Column("linked_shards", sa.BigInteger(), nullable=False, server_default="0"))
    partitions = connection.execute(sa.text("SELECT DISTINCT collection_id, partition_key FROM templates")).all()
    if rows := [{"id": id, "key": key, "shard": 1 << int.from_bytes(key[:1]) % 32} for id, key in partitions]:
        dealing = "UPDATE templates SET shard = :shard WHERE collection_id = :id AND partition_key = :key"
        connection.execute(sa.text(dealing), rows)
    crossings = """
        SELECT d.collection_id, one.shard | other.shard FROM decisions d
        JOIN templates one ON one.collection_id = d.collection_id AND one.id = d.source
        JOIN templates other ON other.collection_id = d.collection_id AND other.id = d.target
        WHERE one.shard <> other.shard
        UNION SELECT collection_id, 4294967295 FROM work WHERE stage = 'settle' AND subject LIKE '%"decisions"%'
    """
    if rows := [{"id": id, "shards": shards} for id, shards in connection.execute(sa.text(crossings))]:
        connection.execute(
            sa.text("UPDATE collections SET linked_shards = linked_shards | :shards WHERE id = :id"), rows
        )


def _note_addresses(connection: sa.Connection) -> None:
    """These keys are only looked up, so they follow the rules of the release that will look them up."""
    p = _pages.c
    name = sa.func.coalesce(p.url, p.path, type_=AnyText)
    query = sa.select(p.id, name).where(name.like("http%://%")).order_by(p.id).limit(_AT_ONCE)
    after = -1
    while rows := connection.execute(query.where(p.id > after)).all():
        after = rows[-1].id
        if keys := [{"page": id, "address_key": _hash(own)} for id, url in rows if (own := page_address(url)) != url]:
            connection.execute(_pages.update().where(p.id == sa.bindparam("page")), keys)


def _show_pages_without_address(connection: sa.Connection) -> None:
    """Pages that shared a name such as `pages.jsonl:3` hid one another. Each now stands under its own key."""
    p = _pages.c
    fetch_key = sa.select(_job_pages.c.fetch_key).where(_job_pages.c.page_id == p.id).limit(1).scalar_subquery()
    name = sa.func.coalesce(p.url, p.path, type_=AnyText).label("name")
    query = sa.select(p.id, p.collection_id, p.url_key, name, sa.func.coalesce(fetch_key, p.key).label("own_key"))
    query = query.where(sa.or_(p.url.is_(None), p.url.not_like("http%://%"))).order_by(p.id).limit(_AT_ONCE)
    its_url = (_urls.c.collection_id == sa.bindparam("collection"), _urls.c.key == sa.bindparam("which"))
    after = -1
    while rows := connection.execute(query.where(p.id > after)).all():
        after = rows[-1].id
        moved = [row for row in rows if _POSITION.fullmatch(row.name or "") and row.url_key == _hash(row.name)]
        if not moved:
            continue
        # A fetch that one job brought twice has one key, and the later page stands for both.
        latest = {(row.collection_id, row.own_key): row.id for row in moved}
        stale = {(row.collection_id, row.url_key) for row in moved} | latest.keys()
        connection.execute(_urls.delete().where(*its_url), [{"collection": one, "which": key} for one, key in stale])
        connection.execute(
            _urls.insert(), [{"collection_id": one, "key": key, "page_id": id} for (one, key), id in latest.items()]
        )
        connection.execute(
            _pages.update().where(p.id == sa.bindparam("page")),
            [{"page": row.id, "url_key": row.own_key} for row in moved],
        )


def _erase_wrappers_of_empty_templates() -> None:
    """A template whose pages were all deleted kept its wrappers, and with them text of those pages."""
    empty = """
        SELECT own.collection_id, own.id FROM templates own JOIN templates live
        ON live.collection_id = own.collection_id AND live.id = COALESCE(own.merged_into, own.id) WHERE live.pages = 0
    """
    for table in ("wrappers", "events"):
        op.execute(f"DELETE FROM {table} WHERE (collection_id, template_id) IN ({empty})")
    blank = "wrapper_turn = NULL, pinned = NULL, progress = NULL, sampled = 0"
    op.execute(f"UPDATE templates SET {blank} WHERE (collection_id, id) IN ({empty})")


def _hash(name: str) -> bytes:
    return hashlib.blake2b(json.dumps([name]).encode("ascii"), digest_size=12).digest()
