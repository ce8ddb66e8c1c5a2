"""A lead works through the review pages, in a real browser, at a desk and on a phone."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from rulefold.servers.registry import tables
from rulefold.servers.registry.administration import revoke_tokens, self_approval

pytestmark = pytest.mark.browser

A = "web/rules/a.md"
TEXT = "---\ntitle: Close every file\n---\nAlways close a file, unless it is borrowed. See [the other](b.md).\n"
LONG = "--a-flag-that-goes-on-and-on" * 5
GUARDED = f"---\nguard: {{command: 'rm %s', deny: Ask., matches: 'rm %s {LONG}', passes: 'ls {LONG}'}}\n---\nCare.\n"


@pytest.fixture(params=[(1280, 800), (390, 844)], ids=["desktop", "phone"])
def visitor(request, page, team):
    """A browser that is not signed in, while P-1 is published."""
    team.publish({A: TEXT, "web/rules/b.md": "The other rule.\n"})
    page.set_viewport_size(dict(zip(("width", "height"), request.param, strict=True)))
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    return page


@pytest.fixture
def lead(visitor, team):
    visitor.goto(team.url)
    sign_in(visitor, team.tokens["approve"])
    return visitor


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    button(page, "Sign in").click()


def button(page, name):
    return page.get_by_role("button", name=name)


def go(page, team, address):
    """Every page must fit its window."""
    page.goto(f"{team.url}/review{address}")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def edit(team, old, new, **options):
    return team.propose({A: TEXT.replace(old, new)}, base=1, **options)


def test_an_overtaken_proposal_says_by_what_and_how_to_go_on(lead, team):
    first, second = edit(team, "Always", "First"), edit(team, "Always", "Second")
    go(lead, team, "/P-2")
    expect(lead.get_by_text("Also open on these files: P-3.")).to_be_in_viewport()
    team.approve(first)
    go(lead, team, "/P-3")
    notice = lead.locator(".callout", has_text="outdated")
    expect(notice).to_be_in_viewport(ratio=1)
    expect(notice.get_by_role("link", name="P-2")).to_have_attribute("href", "/review/P-2")
    expect(notice).to_contain_text("Ask propose-name to run rulefold registry push again")
    assert (button(lead, "Approve").count(), lead.get_by_text("It builds").count()) == (0, 0)
    lead.get_by_label("Reason").fill("Overtaken")
    button(lead, "Reject").click()
    expect(lead.get_by_text("Rejected by approve-name")).to_be_visible()
    assert team.proposal(second)["status"] == "rejected"


def test_a_refusal_comes_on_the_proposals_page_and_keeps_what_was_typed(lead, team):
    first = edit(team, "Always", "First")
    edit(team, "Always", "Second")
    go(lead, team, "/P-3")
    team.approve(first)
    lead.get_by_label("Reason").fill("A long thought")
    button(lead, "Approve").click()
    expect(lead.get_by_role("alert")).to_contain_text("P-3 is outdated")
    expect(lead.get_by_label("Reason")).to_have_value("A long thought")
    lead.goto(lead.url)
    expect(lead).to_have_url(f"{team.url}/review/P-3")


def test_ones_own_proposal_says_at_the_top_why_not_and_how_to_go_on(lead, team, engine):
    edit(team, "Always", "Mine\n" * 300, role="approve")
    go(lead, team, "/P-2")
    notice = lead.locator(".callout", has_text="your own proposal")
    expect(notice).to_be_in_viewport(ratio=1)
    expect(notice).to_contain_text(f"rulefold registry workspace --workspace {team.name} --self-approval")
    assert button(lead, "Approve").count() == 0

    self_approval(engine, team.name, is_allowed=True)
    lead.reload()
    lead.get_by_label("Reason").fill("I work alone")
    button(lead, "Approve").click()
    expect(lead.locator(".callout")).to_contain_text("Approved by approve-name, its own author")
    go(lead, team, "/log")
    expect(lead.get_by_role("listitem").first).to_contain_text("self-approved")


def test_an_author_withdraws_and_a_reader_has_no_button(visitor, team):
    edit(team, "Always", "Mine")
    go(visitor, team, "/P-2")
    sign_in(visitor, team.tokens["read"])
    expect(visitor.get_by_text("You cannot approve or reject")).to_be_in_viewport()
    assert visitor.locator("main button").count() == 0
    button(visitor, "Sign out").click()
    sign_in(visitor, team.tokens["propose"])
    visitor.get_by_role("link", name="P-2").click()
    button(visitor, "Withdraw").click()
    expect(visitor.get_by_text("Withdrawn by propose-name")).to_be_visible()


def test_ninety_files_are_a_list_with_the_decision_in_reach(lead, team):
    text = "".join(f"Sentence {number} says to wait thirty seconds.\n\n" for number in range(12))
    files = {f"many/rules/rule-{number:02}.md": text for number in range(90)}
    team.publish(files)
    team.propose({path: text.replace("thirty", "sixty") for path in files}, base=1)
    go(lead, team, "/P-3")
    assert lead.evaluate("document.documentElement.scrollHeight") < 5_000
    expect(lead.get_by_role("heading", name="90 files", level=2)).to_contain_text("+1080 −1080")
    assert (lead.locator("details.file").count(), lead.locator("details.file[open]").count()) == (90, 0)
    expect(button(lead, "Approve")).to_be_in_viewport(ratio=1)

    one = lead.locator("details.file", has_text="rule-45.md")
    expect(one.locator("summary")).to_contain_text("+12 −12")
    one.locator("summary").click()
    assert (set(one.locator("del").all_inner_texts()), set(one.locator("ins").all_inner_texts())) == (
        {"thirty"},
        {"sixty"},
    )
    expect(button(lead, "Approve")).to_be_in_viewport(ratio=1)
    lead.get_by_role("link", name="Unfold all").click()
    expect(lead.locator("details.file[open]")).to_have_count(90)


def test_a_long_file_has_a_page_of_its_own_and_hidden_characters_show(lead, team):
    team.propose({"web/assets/long #1.txt": "A line.\n" * 1_500 + "The\u202e end.\n"})
    go(lead, team, "/P-2?unfold=true")
    expect(lead.get_by_text("501 more lines")).to_be_visible()
    lead.get_by_role("link", name="Open this file by itself").click()
    expect(lead.get_by_text("The\\u202e end.")).to_be_visible()


def test_the_list_fits_and_has_dates_and_marks(lead, team):
    edit(team, "Always", "Too late")
    team.propose({"web/rules/c.md": "---\nrequiresSelected: b\n---\nBroken by the next."})
    changes = [{"path": f"skills/web/rules/{LONG}.md", "base": 0, "content": "eA=="}]
    team.call("propose", "POST", "/proposals", {"changes": changes, "message": LONG * 3}, 202)
    team.publish({A: "Another text.", "web/rules/b.md": None})
    team.proposal({"id": "P-3"})  # the list itself examines only as many as it has time for
    go(lead, team, "")
    assert lead.locator(".badge").all_inner_texts() == ["open", "failing", "outdated", "approved", "approved"]
    for row in lead.get_by_role("listitem").all():
        expect(row).to_contain_text(re.compile(r"\d+ \w{3} 20\d\d, \d\d:\d\d UTC"))
    go(lead, team, "/P-4")
    go(lead, team, "?status=approved")
    expect(lead.get_by_role("listitem")).to_have_count(2)


def test_the_results_of_guards_are_on_the_screen(lead, team):
    team.publish({"ops/rules/rm.md": GUARDED % ("-rf", "-rf")})
    team.propose({"ops/rules/rm.md": GUARDED % ("-fr", "-fr")}, base=1)
    go(lead, team, "/P-3")
    result = lead.get_by_text("deny → passes")
    result.scroll_into_view_if_needed()
    expect(result).to_be_in_viewport(ratio=0.99)


def test_a_guard_that_changed_without_an_example_to_show_it_is_not_passed_as_the_same(lead, team):
    team.publish({"ops/rules/rm.md": GUARDED % ("-rf", "-rf")})
    loosened = team.propose({"ops/rules/rm.md": GUARDED % ("-rf(?!.*prod)", "-rf")}, base=1)
    reworded = team.propose({"ops/rules/rm.md": (GUARDED % ("-rf", "-rf")).replace("Ask.", "Ask first.")}, base=1)
    go(lead, team, f"/{loosened['id']}")
    expect(lead.locator(".warn", has_text="A guard of ops/rm has changed, and no example shows")).to_be_visible()
    go(lead, team, f"/{reworded['id']}")
    expect(lead.locator(".pass", has_text="Each example is treated as before")).to_be_visible()


def test_a_link_leads_to_its_proposal_after_signing_in_and_from_another_site(visitor, team):
    edit(team, "Always", "Linked")
    go(visitor, team, "/P-2")
    sign_in(visitor, "rf_mistyped")
    expect(visitor.get_by_role("alert")).to_contain_text("unknown")
    sign_in(visitor, team.tokens["approve"])
    expect(visitor).to_have_url(f"{team.url}/review/P-2")

    chat = team.url.replace("127.0.0.1", "localhost") + "/chat"
    link = f"<a href='{team.url}/review/P-2'>Look</a>"
    visitor.route(chat, lambda route: route.fulfill(content_type="text/html", body=link))
    visitor.goto(chat)
    visitor.get_by_text("Look").click()
    expect(button(visitor, "Approve")).to_be_visible()


@pytest.mark.parametrize(
    ("address", "action"), [("/P-3", "Approve"), ("/P-3", "Reject"), ("/P-2/rollback", "Roll back")]
)
def test_a_double_click_does_it_once_and_is_not_refused(lead, team, address, action):
    team.approve(edit(team, "Always", "First"))
    team.propose({"web/rules/c.md": "New."})
    go(lead, team, address)

    def send_twice(route):  # whether a browser's first request goes out is a matter of timing
        route.fetch(max_redirects=0)
        route.continue_()

    lead.route(re.compile("/(decision|rollback)$"), send_twice)
    lead.get_by_label("Reason").fill("Sure")
    button(lead, action).dblclick()
    expect(lead.get_by_text(re.compile("(Approved|Rejected) by approve-name"))).to_be_visible()
    expect(lead.get_by_text("Sure", exact=True)).to_be_visible()
    assert lead.get_by_role("alert").count() == 0
    assert [entry["reason"] for entry in team.call("read", "GET", "/log").json()].count("Sure") == 1


def test_a_rejection_shows_who_and_why(lead, team):
    team.reject(edit(team, "Always", "Never"), "It must be closed")
    go(lead, team, "/P-2")
    expect(lead.locator(".callout")).to_contain_text(re.compile("Rejected by approve-name.*It must be closed", re.S))
    edit(team, "Always", "Never")
    go(lead, team, "/P-3")
    expect(lead.locator(".callout", has_text="brings back rejected changes")).to_contain_text("rejected in P-2")


def test_an_audit_that_could_not_run_has_not_found_nothing(lead, team):
    edit(team, "file\n---", "file")
    go(lead, team, "/P-2")
    expect(lead.get_by_text("The audit could not run").first).to_be_visible()
    assert "found nothing" not in lead.content()
    assert button(lead, "Approve").count() == 0


def test_the_cookie_is_not_the_token_and_ends_with_signing_out_on_every_server(lead, team, servers):
    expect(button(lead, "Sign out")).to_be_visible()
    [cookie] = lead.context.cookies()
    assert team.tokens["approve"] not in cookie["value"]

    def statuses():
        headers = {"Cookie": f"{cookie['name']}={cookie['value']}"}
        return [httpx.get(f"{server.url}/review", headers=headers, trust_env=False).status_code for server in servers]

    assert statuses() == [200, 200]
    button(lead, "Sign out").click()
    expect(lead.get_by_label("Token")).to_be_visible()
    assert statuses() == [401, 401]


@pytest.mark.parametrize("cause", ["time", "revocation"])
def test_an_ended_sign_in_decides_nothing_and_leads_back(lead, team, engine, cause):
    proposal = edit(team, "Always", "Late")
    go(lead, team, "/P-2")
    if cause == "time":
        ours = (
            tables.tokens.select().with_only_columns(tables.tokens.c.hash).where(tables.tokens.c.workspace == team.name)
        )
        with engine.begin() as connection:
            connection.execute(tables.sessions.update().where(tables.sessions.c.token.in_(ours)).values(expires="2000"))
    else:
        revoke_tokens(engine, team.name, "approve-name", "Lost")
    lead.get_by_label("Reason").fill("Fine")
    button(lead, "Approve").click()
    expect(lead.get_by_role("alert")).to_contain_text("Your sign-in has ended, so nothing was done")
    expect(lead.get_by_text("Fine", exact=True)).to_be_visible()
    assert team.proposal(proposal)["status"] == "open"
    team.join("again", "approve")
    sign_in(lead, team.tokens["again"])
    expect(lead).to_have_url(f"{team.url}/review/P-2")


def test_a_lead_finds_a_rule_reads_its_history_and_rolls_a_change_back(lead, team):
    team.approve(edit(team, ", unless it is borrowed", ""))
    go(lead, team, "/rules")
    expect(lead.get_by_role("link", name="Close every file")).to_be_visible()
    lead.get_by_role("searchbox").fill("ALWAYS close")
    button(lead, "Search").click()
    expect(lead.get_by_role("listitem")).to_contain_text("Always close a file.")
    lead.get_by_role("link", name="Close every file").click()
    expect(lead.get_by_role("link", name="the other")).to_have_attribute("href", "/review/docs/skills/web/rules/b.md")
    lead.get_by_role("link", name="Version 2").click()
    expect(lead.locator("del")).to_have_text(", unless it is borrowed")

    lead.get_by_role("link", name="P-2").click()
    button(lead, "Roll back").click()
    expect(lead.locator("ins")).to_have_text(", unless it is borrowed")
    lead.get_by_label("Reason").fill("We need the exception")
    button(lead, "Roll back").click()
    expect(lead.get_by_role("heading", level=1)).to_have_text("P-3 Roll back P-2: We need the exception")
    assert team.rules()[A] == TEXT.encode()
    go(lead, team, "/P-2")
    assert button(lead, "Roll back").count() == 0
    expect(lead.get_by_text("This is no longer in force")).to_be_in_viewport()
    go(lead, team, "")
    assert lead.locator(".badge").all_inner_texts() == ["approved", "rolled back", "approved"]
    go(lead, team, "/log")
    expect(lead.get_by_role("listitem").first).to_contain_text("P-3 approved: Roll back P-2: We need the exception")
    assert lead.locator(".badge").all_inner_texts() == ["at once"]


def test_a_rollback_shows_what_it_would_delete_before_it_does(lead, team):
    team.publish({f"many/rules/rule-{number}.md": "A rule.\n" for number in range(30)})
    go(lead, team, "/P-2/rollback")
    notice = lead.get_by_text("This changes 30 files, and deletes 30 of them.")
    expect(notice).to_be_in_viewport(ratio=1)
    assert len(team.rules()) == 32

    lead.get_by_label("Reason").fill("A long thought")
    team.publish({"many/rules/rule-1.md": "Changed meanwhile.\n"})
    button(lead, "Roll back").click()
    expect(lead.get_by_role("alert")).to_contain_text("P-3 changed the same part")
    expect(lead.get_by_text("A long thought")).to_be_visible()


def test_a_search_puts_titles_first_and_marks_the_words(lead, team):
    team.publish({"web/rules/z.md": "---\ntitle: Give back what is Borrowed (C++)\n---\nSoon.\n"})
    go(lead, team, "/rules?q=borrowed")
    assert lead.locator(".entry a").all_inner_texts() == ["Give back what is Borrowed (C++)", "Close every file"]
    assert set(lead.locator("mark").all_inner_texts()) == {"Borrowed", "borrowed"}
    go(lead, team, "/rules?q=(c%2B%2B")
    assert set(lead.locator("mark").all_inner_texts()) == {"(C++"}


def test_what_people_wrote_stays_text_on_every_page(lead, team):
    markup = '<img src=x onerror="alert(1)">'
    team.join(markup)
    rule = f"---\ntitle: '{markup}'\nappliesWhen: '{markup}'\n---\n{markup} [a](javascript:alert(1))\n"
    team.approve(team.propose({"web/rules/c.md": rule}, role=markup))
    team.propose({"web/rules/c.md": "Overtaken."}, base=1, role=markup)
    team.reject(team.propose({A: markup}, base=1), markup)
    team.publish({"web/rules/c.md": f"{rule}More."})
    document = "/docs/skills/web/rules/c.md"
    for address in ("", "/P-2", "/P-3", "/P-4", "/P-5/rollback", "/rules", f"/rules?q={markup}", document, "/log"):
        go(lead, team, address)
        assert markup in lead.text_content("main"), address
        assert lead.locator("img, script, a[href^=javascript]").count() == 0


def test_the_pages_work_behind_a_tls_proxy(page, team, tls_proxy):
    team.propose({A: TEXT})
    page = page.context.browser.new_page(ignore_https_errors=True)
    page.goto(f"{tls_proxy.url}/review/P-1")
    sign_in(page, team.tokens["approve"])
    page.get_by_label("Reason").fill("Fine")
    button(page, "Approve").click()
    expect(page.get_by_text("Approved by approve-name")).to_be_visible()
    assert page.url == f"{tls_proxy.url}/review/P-1"
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
