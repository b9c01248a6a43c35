"""What was reported of each well. Rows are only ever appended; `leakcore.wells.events` says which stand."""

from collections.abc import Collection

import pandas as pd
import sqlalchemy as sa

from leakcore.store.register import Register
from leakcore.store.register.schema import imports, metadata, stamp_columns

reports = sa.Table(
    "reports",
    metadata,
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
    sa.Column(
        "repeats", sa.Integer, comment="The report that it stands in for, if that one's import is undone"
    ),
    sa.Column("corrects", sa.Integer),
    sa.Column("withdraws", sa.Integer),
    *stamp_columns(),
)


def read_reports(register: Register, well_keys: Collection[str] | None = None) -> pd.DataFrame:
    """The reports that count, of all wells or of a few, in order. Dates and times come as ISO text.

    A repeat is left out while its original counts, so importing a history every month does not slow this.
    """
    undone = sa.select(imports.c.id).where(imports.c.undone)
    original = reports.alias()
    orphaned = sa.select(original.c.id).where(original.c.import_id.in_(undone))
    place = sa.func.coalesce(reports.c.repeats, reports.c.id).label("id")
    columns = [
        sa.type_coerce(column, sa.Text).label(column.name) if column.name in ("test_date", "time") else column
        for column in reports.c
        if column.name != "id"
    ]
    chosen = sa.select(place, *columns).where(
        reports.c.import_id.is_(None) | reports.c.import_id.not_in(undone),
        reports.c.repeats.is_(None) | reports.c.repeats.in_(orphaned),
    )
    if well_keys is not None:
        chosen = chosen.where(reports.c.well_key.in_(list(well_keys)))
    return register.query(chosen.order_by(reports.c.id)).drop_duplicates("id").sort_values("id")


def undone_wells(register: Register) -> list[str]:
    """The keys of the wells that an undone import reported on."""
    undone = register.rows(sa.select(imports.c.id).where(imports.c.undone))
    theirs = sa.select(reports.c.well_key).where(reports.c.import_id.in_([each.id for each in undone]))
    return [each.well_key for each in register.rows(theirs.distinct())] if undone else []


def next_id(register: Register) -> int:
    """The ID that the next report gets, for as long as the caller's transaction lasts."""
    return (register.rows(sa.select(sa.func.max(reports.c.id)))[0][0] or 0) + 1


def append_reports(register: Register, rows: pd.DataFrame) -> None:
    """Add rows in one statement, under this user's name. The caller logs the change."""
    if rows.empty:
        return
    stamp = register.stamp()
    rows = rows[reports.c.keys()].assign(
        test_date=rows["test_date"].dt.strftime("%Y-%m-%d"),
        user=stamp["user"],
        time=stamp["time"].isoformat(" ", "microseconds"),
    )
    values = zip(
        *(column.to_numpy(object, na_value=None).tolist() for _, column in rows.items()), strict=True
    )
    with register.transaction() as connection:
        connection.exec_driver_sql(str(sa.insert(reports).compile(connection)), list(values))
