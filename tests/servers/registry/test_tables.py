from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from release.stored import Release
from release.surface import client

from rulefold.servers.registry import tables
from rulefold.servers.registry.database import _create_engine, open_database


def test_the_migrations_give_the_schema(engine):
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        assert connection.scalar(sa.text("SELECT version_num FROM alembic_version"))


def restore_the_release(url, stored_in):
    """Give an empty database the first migration, and the rows that the release stored."""
    Release("1c84c2c").restore_database(stored_in)
    source, target = sa.create_engine(f"sqlite:///{stored_in}"), _create_engine(url)
    config = Config()
    config.set_main_option("script_location", str(Path(tables.__file__).with_name("migrations")))
    stored = sa.MetaData()
    stored.reflect(source, only=lambda name, _: name != "alembic_version")
    with source.connect() as reading, target.begin() as writing:
        config.attributes["connection"] = writing
        command.upgrade(config, "0001")
        for table in stored.sorted_tables:
            writing.execute(table.insert(), [row._asdict() for row in reading.execute(table.select())])
    source.dispose()
    target.dispose()


def test_the_releases_rows_are_migrated_by_two_servers_at_once(empty_database, spare_server, tmp_path):
    restore_the_release(empty_database, tmp_path / "stored.db")
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(spare_server, [empty_database] * 2)
    with client(one.url, "lead") as http, client(other.url, "lead") as others:
        assert http.get("/proposals/P-2").json()["decision"]["reason"] == "It must be denied"
        assert http.get("/proposals/P-3").json()["approvable"] is True
        before = http.get("/rules/files").json()["files"]
        assert http.post("/proposals/P-3/decision", json={"approve": True, "reason": "Yes"}).is_success
        assert others.post("/proposals/P-3/rollback", json={"reason": "No"}).json()["status"] == "approved"
        assert [file["content"] for file in http.get("/rules/files").json()["files"]] == [
            file["content"] for file in before
        ]
    one.kill()
    other.kill()


def test_a_migration_that_was_killed_before_it_was_noted_runs_again(empty_database):
    engine = open_database(empty_database)
    with engine.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '0001'"))
    engine.dispose()
    engine = open_database(empty_database)
    test_the_migrations_give_the_schema(engine)
    engine.dispose()
