"""The tables that all parts of the register share. `migrations/` brings a stored register up to them."""

import sqlalchemy as sa

metadata = sa.MetaData()


def stamp_columns() -> list[sa.Column]:
    """Who made a row, and when in UTC."""
    return [sa.Column("user", sa.Text, nullable=False), sa.Column("time", sa.DateTime, nullable=False)]


imports = sa.Table(
    "imports",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("sha256", sa.Text, nullable=False),
    sa.Column("rows", sa.Integer, nullable=False),
    sa.Column("clean_table", sa.Text, comment="The checksum of its Parquet table, if it has one"),
    sa.Column("details", sa.JSON, comment="How it was read and applied"),
    sa.Column("undone", sa.Boolean, nullable=False, default=False),
    *stamp_columns(),
)
activity = sa.Table(
    "activity",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    *stamp_columns(),
)
settings = sa.Table(
    "settings", metadata, sa.Column("name", sa.Text, primary_key=True), sa.Column("value", sa.JSON)
)
