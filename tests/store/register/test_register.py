import importlib
import pkgutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from leakcore import LeakcoreError
from leakcore.store import register as package
from leakcore.store.register import DATABASE, schema
from leakcore.store.workspace import Workspace


@pytest.fixture
def register(tmp_path):
    return Workspace(tmp_path / "100% ours", user="analyst").register()


def test_the_migrations_give_the_declared_tables(register):
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    with register.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_an_import_is_logged_and_can_be_undone(register):
    before = register.version
    register.undo_import(register.add_import("wells", "a.csv", "0", 3))
    assert register.imports("wells")[["name", "user", "undone"]].values.tolist() == [
        ["a.csv", "analyst", True]
    ]
    assert register.activity()["action"].tolist()[:2] == ["undid an import", "added wells"]
    assert register.version > before


def test_a_failed_change_leaves_nothing(register):
    with pytest.raises(KeyError), register.transaction():
        register.add_import("wells", "a.csv", "0", 3)
        assert len(register.imports()) == 1
        raise KeyError
    assert register.imports().empty


def test_writers_take_turns(tmp_path):
    def count(_):
        register = Workspace(tmp_path).register()
        with register.transaction():
            register.set_setting("count", register.setting("count", 0) + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(12)))
    assert Workspace(tmp_path).register().setting("count") == 12


def test_synthetic_data_has_a_register_of_its_own(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.register(synthetic=True).add_import("wells", "demo.csv", "0", 3)
    assert workspace.register().imports().empty


def test_a_damaged_table_is_refused(register):
    table = pd.DataFrame({"depth": [1.0, 2.0]})
    checksum = register.tables.put(table)
    pd.testing.assert_frame_equal(register.tables.get(checksum), table)
    [path] = register.tables.folder.iterdir()
    path.write_bytes((table + 1).to_parquet())
    with pytest.raises(LeakcoreError, match="damaged"):
        register.tables.get(checksum)


def test_a_newer_or_damaged_register_is_refused(register):
    with closing(sqlite3.connect(register.folder / DATABASE)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(LeakcoreError, match="newer leakcore"):
        Workspace(register.folder.parent).register()
    (register.folder / DATABASE).write_bytes(b"not a database" * 100)
    with pytest.raises(LeakcoreError, match="damaged"):
        Workspace(register.folder.parent).register()
