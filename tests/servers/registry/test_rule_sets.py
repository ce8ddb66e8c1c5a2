import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx


def test_the_etag_on_both_servers(team, servers):
    team.approve(team.propose({"a/rules/a.md": "One."}))
    first = team.call("read", "GET", "/rules", status=200)
    assert first.headers["etag"] == f'"{hashlib.sha256(first.content).hexdigest()}"'
    again = {"url": servers[1].url, "headers": {"If-None-Match": first.headers["etag"]}}
    team.call("read", "GET", "/rules", status=304, **again)
    team.approve(team.propose({"a/rules/a.md": "Two."}, base=1))
    assert team.call("read", "GET", "/rules", status=200, **again).json()["version"] == 2


def test_twenty_writers_and_a_server_that_is_killed(team, servers, spare_server):
    doomed = spare_server()
    acknowledged, published, seen = [], [], []
    team.approve(team.propose({"a/rules/left.md": "Mark 1.", "a/rules/right.md": "Mark 1."}))
    team.call("propose", "PUT", "/docs/notes/shared", {"text": "", "base": 0}, 200)
    busy, done = threading.Event(), threading.Event()

    def change_both_rules(text, url):
        base = team.call("read", "GET", "/docs/skills/a/rules/left.md").json()["version"]
        files = dict.fromkeys(["a/rules/left.md", "a/rules/right.md"], text)
        proposal = team.propose(files, base, status=None, url=url)
        if "id" not in proposal:
            return
        decided = team.approve(proposal, status=None, url=url)
        if decided.get("status") == "approved":
            published.append((base + 1, text))

    def write_note(path, text, url):
        base = team.call("read", "GET", path).json().get("version", 0)
        reply = team.call("propose", "PUT", path, {"text": text, "base": base}, url=url)
        assert reply.status_code in (200, 409), reply.text
        if reply.is_success:
            acknowledged.append((path, reply.json()["version"], text))
        if len(acknowledged) > 40:
            busy.set()

    def write(number):
        for turn in range(12):
            url = doomed.url if (number + turn) % 2 else servers[0].url
            try:
                if number < 3:
                    change_both_rules(f"Mark {number}.{turn}.", url)
                elif turn % 3 == 0:
                    write_note("/docs/notes/shared", f"{number}.{turn}", url)
                else:
                    write_note(f"/docs/notes/{number}-{turn}", f"{number}.{turn}", url)
            except httpx.TransportError:
                assert url == doomed.url

    def read():
        while not done.is_set():
            pages = team.call("read", "GET", "/rules", status=200, url=servers[1].url).json()["pages"]
            seen.append({pages[f"a/rules/{side}.md"].split("\n")[2] for side in ("left", "right")})

    with ThreadPoolExecutor(21) as pool:
        reader = pool.submit(read)
        writers = [pool.submit(write, number) for number in range(20)]
        was_busy = busy.wait(120)
        doomed.kill()
        errors = [writer.exception() for writer in writers]
        done.set()
        reader.result()
    assert was_busy
    assert errors == [None] * 20
    assert published
    assert {len(marks) for marks in seen} == {1}
    rules = [(f"/docs/skills/a/rules/{side}.md", *mark) for mark in published for side in ("left", "right")]
    for path, version, text in acknowledged + rules:
        assert team.call("read", "GET", path, version=version).json()["text"] == text


def test_rules_are_published_in_the_format_that_every_client_reads(team):
    team.approve(team.propose({"a/rules/a.md": "---\nintent: deploy\n---\nOne."}))
    published = team.call("read", "GET", "/rules", status=200).json()
    assert published["format"] == 1
    assert published["intents"] == [[["deploy"], "a", ["a/a"]]]
