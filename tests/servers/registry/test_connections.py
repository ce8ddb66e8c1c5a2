"""Clients behind proxies, and hooks while the server is down or slow."""

import os

import pytest
from relays import relay

GUARDED = "---\nguard: {command: rm -rf, deny: %s, matches: rm -rf a, passes: rm a}\n---\nTake care.\n"
RULE = "ops/rules/files.md"


@pytest.fixture
def bob(team, machine, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    team.publish({RULE: GUARDED % "OLD-WORDS"})
    made = machine("bob")
    made.run("sync", "--agent", "claude", "--hooks")
    return made


def connect(machine, team, url, timeout=20):
    machine.write("rulefold.toml", team.settings(url, timeout))
    machine.run("sync")


def removal(machine):
    reply = machine.hook("PreToolUse", tool_name="Bash", tool_input={"command": "rm -rf x"})
    return reply["hookSpecificOutput"]["permissionDecisionReason"], reply.get("systemMessage", "")


def test_everything_works_through_a_tls_proxy_whose_certificate_is_trusted(team, bob, tls_proxy, monkeypatch):
    connect(bob, team, tls_proxy.url)
    [error] = bob.errors("registry", "pull")
    assert "certificate verify failed" in error["message"]
    assert tls_proxy.seen == []

    monkeypatch.setenv("SSL_CERT_FILE", tls_proxy.authority_file)
    bob.edit(RULE, "OLD-WORDS", "NEW-WORDS")
    team.approve(bob.propose())
    for _ in ("whole", "unchanged"):
        reason, notice = removal(bob)
        assert ("NEW-WORDS" in reason, notice) == (True, "")


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "https_proxy"])
def test_https_proxy_is_honoured_and_never_sees_the_token(team, bob, tls_proxy, monkeypatch, variable):
    monkeypatch.setenv("SSL_CERT_FILE", tls_proxy.authority_file)
    connect(bob, team, tls_proxy.url)
    with relay(tls_proxy.url) as proxy:
        monkeypatch.setenv(variable, proxy.url.replace("://", "://bob:p%40ss@"))
        bob.pull()
        after_the_pull = len(proxy.seen)
        assert removal(bob)[1] == ""
        assert len(proxy.seen) > after_the_pull > 0
        assert {line.split()[0] for line, _ in proxy.seen} == {"CONNECT"}
        assert {headers["proxy-authorization"] for _, headers in proxy.seen} == {"Basic Ym9iOnBAc3M="}
        assert bob.token not in str(proxy.seen)

    assert "through the proxy" in bob.errors("registry", "pull")[0]["message"]
    monkeypatch.setenv("NO_PROXY", "example.invalid,127.0.0.1")
    bob.pull()


def test_plain_http_to_this_machine_takes_no_proxy(team, bob, monkeypatch):
    with relay(team.url) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        bob.pull()
    assert proxy.seen == []


def test_the_token_never_follows_a_redirect(team, bob):
    with relay(team.url) as elsewhere, relay(elsewhere.url, redirects=True) as redirecting:
        connect(bob, team, redirecting.url)
        [error] = bob.errors("registry", "pull")
        assert f"redirects to {elsewhere.url}" in error["message"]
        assert "answered 307" in removal(bob)[1]
    assert (len(redirecting.seen), elsewhere.seen) == (2, [])


@pytest.mark.parametrize(("trouble", "told"), [("down", "cannot be reached"), ("slow", "did not answer in time")])
def test_without_an_answer_the_hook_has_the_rules_of_the_last_pull(team, bob, trouble, told):
    with relay(team.url) as way:
        connect(bob, team, way.url)
        assert "OLD-WORDS" in removal(bob)[0]
        team.publish({RULE: GUARDED % "NEW-WORDS"})
        bob.pull()
        bob.edit(RULE, "NEW-WORDS", "NOT-APPROVED")
        connect(bob, team, way.url, timeout=0.5 if trouble == "slow" else 20)
        if trouble == "slow":
            way.is_open.clear()
        else:
            way.shutdown()
            way.server_close()

        reason, notice = removal(bob)
        assert "NEW-WORDS" in reason
        assert told in notice
        assert "local copy of version 2" in notice


def test_two_servers_share_one_copys_proposals(team, bob, servers):
    bob.edit(RULE, "OLD-WORDS", "NEW-WORDS")
    first = bob.propose()
    bob.edit(RULE, "NEW-WORDS", "NEWER-WORDS")
    update = bob.propose("--url", servers[1].url)
    assert update["replaces"] == first["id"]
    team.approve(update)
    assert bob.pull("--url", servers[1].url)["edited"] == []
    assert "NEWER-WORDS" in removal(bob)[0]
