"""Real servers on a real database: SQLite, and each server named in RULEFOLD_TEST_DATABASES."""

import json
import os
import re
import subprocess
import uuid
from base64 import b64decode, b64encode
from contextlib import contextmanager

import httpx
import pytest
import sqlalchemy as sa
import trustme
from helpers import COMMAND, Project, commit, git
from relays import relay

from rulefold.servers.registry.administration import create_token
from rulefold.servers.registry.database import open_database

SERVERS = {sa.make_url(url).get_backend_name(): url for url in os.environ.get("RULEFOLD_TEST_DATABASES", "").split()}


@contextmanager
def new_database(kind, folder):
    if kind == "sqlite":
        yield f"sqlite:///{folder}/registry.db"
        return
    name = f"rulefold_{uuid.uuid4().hex}"
    admin = sa.create_engine(SERVERS[kind], isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    yield admin.url.set(drivername=kind, database=name).render_as_string(hide_password=False)
    despite_connections = "WITH (FORCE)" if kind == "postgresql" else ""
    with admin.connect() as connection:
        connection.exec_driver_sql(f"DROP DATABASE {name} {despite_connections}")


@pytest.fixture(scope="session", params=["sqlite", *SERVERS])
def database(request, tmp_path_factory):
    with new_database(request.param, tmp_path_factory.mktemp("registry")) as url:
        yield url


@pytest.fixture
def empty_database(database, tmp_path):
    """Another one of the same kind, without tables."""
    with new_database(sa.make_url(database).get_backend_name(), tmp_path) as url:
        yield url


class Server:
    """A server in a process of its own. It has a `url` once it is `ready`."""

    def __init__(self, database):
        command = [*COMMAND, "registry", "serve", "--db", database, "--port", "0"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def ready(self):
        self.url = re.match(r"Serving at (\S+);", self.process.stdout.readline())[1]
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="session")
def servers(database):
    """Two, which start at once on an empty database."""
    started = [Server(database), Server(database)]
    yield [server.ready() for server in started]
    for server in started:
        server.kill()


@pytest.fixture
def spare_server(database):
    """Starts servers that the test may kill."""
    started = []

    def start(on=database):
        server = Server(on)
        started.append(server)
        return server.ready()

    yield start
    for server in started:
        if server.process.poll() is None:
            server.kill()


@pytest.fixture(scope="session")
def engine(database, servers):
    opened = open_database(database)
    yield opened
    opened.dispose()


class Team:
    """A new workspace, with a token for each role."""

    def __init__(self, engine, url):
        self.name = f"w{uuid.uuid4().hex}"
        self.engine = engine
        self.url = url
        self.tokens = {
            role: create_token(engine, self.name, f"{role}-name", role, is_agent=role == "propose")
            for role in ("read", "propose", "approve")
        }
        self.http = httpx.Client(timeout=120, trust_env=False)

    def join(self, name, role="propose"):
        """Give a person a token, which goes by their name."""
        self.tokens[name] = create_token(self.engine, self.name, name, role, is_agent=False)

    def call(self, role, method, path, body=None, status=None, url=None, headers=None, **query):
        headers = {"Authorization": f"Bearer {self.tokens[role]}"} | (headers or {})
        content = None if body is None else json.dumps(body)
        reply = self.http.request(
            method,
            (url or self.url) + path,
            content=content,
            params=query,
            headers=headers | {"Content-Type": "application/json"},
        )
        assert status in (None, reply.status_code), reply.text
        return reply

    def propose(self, files, base=0, role="propose", status=202, **options):
        changes = [{"path": f"skills/{path}", "base": base, "content": in_base64(text)} for path, text in files.items()]
        proposal = {"changes": changes, "message": "A change"}
        return self.call(role, "POST", "/proposals", proposal, status, **options).json()

    def approve(self, proposal, status=200, **options):
        decision = {"approve": True, "reason": "Agreed"}
        return self.call("approve", "POST", f"/proposals/{proposal['id']}/decision", decision, status, **options).json()

    def reject(self, proposal, reason="Not agreed"):
        decision = {"approve": False, "reason": reason}
        return self.call("approve", "POST", f"/proposals/{proposal['id']}/decision", decision, 200).json()

    def roll_back(self, proposal, role="approve", status=200):
        return self.call(role, "POST", f"/proposals/{proposal['id']}/rollback", {"reason": "Undo"}, status).json()

    def publish(self, files):
        """Have files approved, whatever their versions are now."""
        versions = {file["path"]: file["version"] for file in self._sources()}
        changes = [
            {"path": f"skills/{path}", "base": versions.get(f"skills/{path}", 0), "content": in_base64(content)}
            for path, content in files.items()
        ]
        return self.approve(self.call("propose", "POST", "/proposals", {"changes": changes}, 202).json())

    def rules(self):
        """The approved files, as `Project.tree` gives a folder."""
        present = [file for file in self._sources() if file["content"] is not None]
        return {file["path"].removeprefix("skills/"): b64decode(file["content"]) for file in present}

    def proposal(self, proposal):
        return self.call("read", "GET", f"/proposals/{proposal['id']}", status=200).json()

    def open_ids(self):
        return [found["id"] for found in self.call("read", "GET", "/proposals").json() if found["status"] == "open"]

    def settings(self, url=None, timeout=20):
        return f'[registry]\nurl = "{url or self.url}"\nworkspace = "{self.name}"\ntimeout = {timeout}\n'

    def _sources(self):
        return self.call("read", "GET", "/rules/files", status=200).json()["files"]


def in_base64(content):
    if content is None:
        return None
    return b64encode(content if isinstance(content, bytes) else content.encode()).decode()


class Machine(Project):
    """One person's checkout of the project, with a home and a token of their own."""

    def __init__(self, folder, token):
        super().__init__(folder / "project")
        self.home = folder / "home"
        self.token = token

    @contextmanager
    def in_use(self):
        with pytest.MonkeyPatch.context() as there:
            there.chdir(self.root)
            there.setenv("HOME", str(self.home))
            there.setenv("RULEFOLD_TOKEN", self.token)
            yield

    def run(self, *arguments, **options):
        with self.in_use():
            return super().run(*arguments, **options)

    def git(self, *arguments):
        git("-C", self.root, *arguments)

    def commit(self):
        with self.in_use():
            commit()

    def push(self, *flags, status=0):
        return self.json("registry", "push", *flags, status=status)

    def propose(self, *flags):
        return self.push(*flags)["proposal"]

    def pull(self, *flags, status=0):
        return self.json("registry", "pull", *flags, status=status)

    def edit(self, path, old, new):
        file = self.root / "skills" / path
        assert old.encode() in file.read_bytes()
        file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


@pytest.fixture
def machine(project, team):
    """Makes a person's machine. It has pulled, unless it is a git clone of another."""

    def make(name, clone_of=None):
        team.join(name)
        made = Machine(project.root.parent / name, team.tokens[name])
        if clone_of:
            git("clone", clone_of.root, made.root)
        else:
            made.write("rulefold.toml", team.settings())
            made.pull()
        return made

    return make


@pytest.fixture
def new_team(engine, servers):
    teams = []

    def make():
        teams.append(Team(engine, servers[0].url))
        return teams[-1]

    yield make
    for team in teams:
        team.http.close()


@pytest.fixture
def team(new_team):
    return new_team()


@pytest.fixture
def cli(project, team, monkeypatch):
    """Runs a registry command with a role's token."""
    project.write("rulefold.toml", team.settings())

    def run(role, *arguments, status=0):
        monkeypatch.setenv("RULEFOLD_TOKEN", team.tokens[role])
        return project.json("registry", *arguments, status=status)

    return run


@pytest.fixture
def tls_proxy(team, tmp_path):
    """A proxy in front of the team's server. A client trusts it through its `authority_file`."""
    authority = trustme.CA()
    with relay(team.url, authority.issue_cert("127.0.0.1")) as proxy:
        proxy.authority_file = str(tmp_path / "authority.pem")
        authority.cert_pem.write_to_path(proxy.authority_file)
        yield proxy
