"""Field plans and standing orders. A plan's list is a Parquet table; `plan_visits` is the index to it."""

import sqlalchemy as sa

from leakcore.store.register.schema import metadata, stamp_columns

plans = sa.Table(
    "plans",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("run_id", sa.Text, comment="The run may since have been deleted"),
    sa.Column("contents", sa.JSON, nullable=False, comment="Its rules, its origin and its tables' checksums"),
    sa.Column("changed_by", sa.Text, nullable=False),
    sa.Column("changed", sa.DateTime, nullable=False),
    sa.Column("issued", sa.DateTime),
    *stamp_columns(),
)
plan_visits = sa.Table(
    "plan_visits",
    metadata,
    sa.Column("plan_id", sa.Text, sa.ForeignKey("plans.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("visit", sa.Integer, primary_key=True),
    sa.Column("visit_type", sa.Text, nullable=False),
    sa.Column("key", sa.Text, index=True, comment="Of the well or site"),
    sa.Column("since", sa.DateTime, nullable=False, comment="When it was put on the list"),
)
orders = sa.Table(
    "orders",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("well_key", sa.Text, nullable=False, unique=True),
    sa.Column("well_id", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    *stamp_columns(),
)
