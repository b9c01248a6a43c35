"""Tests, visits and repairs."""

import sqlalchemy as sa
from alembic import op

revision, down_revision = "0002", "0001"


def upgrade() -> None:
    op.create_table(
        "reports",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("import_id", sa.Integer, sa.ForeignKey("imports.id")),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("well_key", sa.Text, nullable=False, index=True),
        sa.Column("well_id", sa.Text),
        sa.Column("test_date", sa.Date),
        sa.Column("result", sa.Text),
        sa.Column("flow_rate_m3_d", sa.Float),
        sa.Column("pressure_kpa", sa.Float),
        sa.Column("crew", sa.Text),
        sa.Column("notes", sa.Text),
        sa.Column("source", sa.Text),
        sa.Column("plan", sa.Text),
        sa.Column("chosen_because", sa.Text),
        sa.Column("tier", sa.Text),
        sa.Column("model", sa.Text),
        sa.Column("probability_of", sa.Text),
        sa.Column("calibrated_probability", sa.Float),
        sa.Column("repeats", sa.Integer),
        sa.Column("corrects", sa.Integer),
        sa.Column("withdraws", sa.Integer),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("time", sa.DateTime, nullable=False),
    )
