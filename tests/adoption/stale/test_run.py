import json

import pytest
from helpers import commit, git

from rulefold.adoption.stale.run import flag_stale_references
from rulefold.base.diagnostics import Report
from rulefold.files.project_files import ProjectFiles

FILES = {
    ".gitignore": "/secrets/\n*.pem.txt\n",
    ".github/workflows/run-checks.yml": "",
    "Makefile": "FLAGS := -q\n.PHONY: lint\nlint tidy: deps\n\techo done: yes\n",
    "config/keys.yml.example": "",
    "config/hosts.example.yml": "",
    "docs/Setup.md": "",
    "docs/two words.md": "",
    "justfile": "alias b := bake\n@bake size='big':\n  echo\n",
    "package.json": {"scripts": {"test": "x"}, "devDependencies": {"lint-staged": "1", "@changesets/cli": "1"}},
    "scripts/release.sh": "",
    "shop/.gitignore": "/src/schema/\n",
    "shop/package.json": {"name": "@acme/shop", "scripts": {"dev": "x"}},
    "shop/src/cart/total.ts": "",
}


@pytest.fixture
def check(project):
    """Writes an instruction file into a small repository, and gives the diagnostics."""
    for path, content in FILES.items():
        project.write(path, content)
    git("init")

    def run(text, file="AGENTS.md", also=()):
        project.write(file, text)
        report = Report()
        flag_stale_references(ProjectFiles(project.root), [file, *also], report)
        return report.diagnostics

    return run


def quoted(diagnostics):
    return [found.message.split("`")[1] for found in diagnostics]


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("Prices are in `shop/src/price.ts`.", "shop/src/price.ts"),
        ("Prices are in `cart/price.ts:12`.", "cart/price.ts:12"),
        ("Prices are in `shop/src/prices`.", "shop/src/prices"),
        ("Never edit `shop/legacy/`.", "shop/legacy/"),
        ("Coverage skips `shop/legacy/**`; don't add logic there.", "shop/legacy/**"),
        ("Styles are in `shop/**/*.scss`.", "shop/**/*.scss"),
        ("The `nightly-build.yml` workflow runs at two.", "nightly-build.yml"),
        ("Do not import it outside `shop/storage/`.", "shop/storage/"),
        ("Round with `src/cart/round`.", "src/cart/round"),
        ("Publish with `./publish.sh`.", "./publish.sh"),
        ("See `design.md`.", "design.md"),
        ("See `STYLE.md`.", "STYLE.md"),
        ("- `tools/` — what we run by hand", "tools/"),
        ("| Part | File |\n|---|---|\n| Tax | `shop/tax.ts` |", "shop/tax.ts"),
        ("Read [the guide](docs/guide.md#start).", "docs/guide.md#start"),
        ("Read [`guide.md`](docs/guide.md).", "docs/guide.md"),
        ("Read [the guide](mdc:docs/guide.md).", "mdc:docs/guide.md"),
        ("@docs/guide.md", "@docs/guide.md"),
        ("```sh\n./scripts/deploy.sh --now\n```", "./scripts/deploy.sh"),
        ("Run `uv run python scripts/seed.py`.", "scripts/seed.py"),
        ("Run `npm run bundle`.", "npm run bundle"),
        ("Run `pnpm test:unit`.", "pnpm test:unit"),
        ("Run `yarn typecheck`.", "yarn typecheck"),
        ("Run `pnpm --filter @acme/shop test`.", "pnpm --filter @acme/shop test"),
        ("Run `npm run test -w shop`.", "npm run test -w shop"),
        ("Run `cd shop && npm run test`.", "npm run test"),
        ("```console\n$ CI=1 make manual # slow\nmake finished\n```", "CI=1 make manual"),
        ("Run `pnpm publish-site`.", "pnpm publish-site"),
        ("Run `just serve`.", "just serve"),
    ],
)
def test_what_is_missing_is_quoted_as_written(check, text, reference):
    assert quoted(check(text)) == [reference]


@pytest.mark.parametrize(
    "text",
    [
        "See `cart/total.ts`, `cart/total`, `cart/total.js`, `src/cart/` and `shop/src/cart/total.ts::sum`.",
        "See `shop/**/*.ts`, `docs/*.txt` and [this](docs/two%20words.md).",
        "The `run-checks.yml` workflow reads `config/keys.yml` and `config/hosts.yml`.",
        "Keys are in `secrets/prod.json` and `docs/key.pem.txt`, and types in `src/schema/types.ts`.",
        "It starts at `shop/dist/main.js`, and reads `shop/.env`.",
        "One file for each topic, e.g. `docs/billing.md`.",
        "Use `docs/<topic>.md`, `docs/{topic}.md`, `shop/src/MyWidget.ts` or `docs/path/to/page.md`.",
        "## Examples\n\n- `docs/billing.md`",
        "Create `docs/plan.md` first. Later, read `docs/plan.md` again.",
        "Do not add `shop/src/index.ts`.",
        "Read `docs/notes.md` if it exists.",
        "Drafts are in `docs/drafts/` only while they are reviewed.",
        "`shop/src/api.ts` was removed.",
        "See `https://example.com/docs/a.md`, `example.com/docs/a.md`, `/docs/a.json` and [issues](../../issues).",
        "Use `@acme/ui`, `left-pad/index.js`, `application/json`, `origin/main`, `Node.js` and `response.json`.",
        "Push to the branch `docs/typos`. The lint rule `shop/no-floats` is on.",
        "Ask @maria or @acme/owners.",
        "See `docs/api.md` in the server repo, `../server/docs/api.md` and `~/docs/api.md`.",
        "```python\nopen('docs/gone.md')\n```\n\n<!-- `docs/gone.md` -->",
        "```sh\ngit clone https://example.com/tool\ncd tool\nmake all\n```",
        "Run `npm run test`, `pnpm dev`, `pnpm -F shop dev`, `yarn workspace @acme/shop dev` and `make tidy`.",
        "Run `pnpm install`, `pnpm tsc`, `yarn lint-staged`, `npm run <script>` and `npm run docs --if-present`.",
        "Run `pnpm changeset`, `pnpm outdated`, `make docs` and `cd shop && pnpm -w test`.",
        "```\nmake sure that it works\ndocker run \\\n  ./inside/start.sh\n```",
        "The server answers `docs/list`.",
        "Run `just bake`, `just b`, `make -f other.mk all` and `pnpm --filter unknown build`.",
    ],
)
def test_look_alikes_are_left_alone(check, text):
    assert not check(text)


def test_a_reference_is_reported_once_at_its_true_line(check, project):
    text = (
        "\ufeff---\r\npaths: [`docs/a.md`\r\n---\r\n\r\nFirst,\r\nsee `docs/gone.md`.\r\n\r\n`docs/gone.md` again.\r\n"
    )
    found = check(text + "```sh\r\nls\r\nmake manual\r\n```\r\n")
    assert [(each.code, each.severity, each.line) for each in found] == [
        ("stale-reference", "warning", 6),
        ("stale-reference", "warning", 11),
    ]
    assert found[0].file == (project.root / "AGENTS.md").as_posix()


def test_the_hint_names_what_may_be_meant(check):
    other_case, moved = check("See `docs/setup.md`.\n\nSee `shop/total.ts`.")
    assert "letter case: `docs/Setup.md`" in other_case.hint
    assert "`shop/src/cart/total.ts`" in moved.hint


def test_a_file_with_a_folders_name_does_not_excuse_what_is_below_it(check, project):
    project.write("shop/docs.ts", "")
    assert quoted(check("See `docs/gone.md`.")) == ["docs/gone.md"]


def test_paths_start_at_the_file_or_any_folder_above_it(check):
    text = "See [a](../../docs/Setup.md), `./cart/total.ts`, `scripts/release.sh` and [b](../../docs/gone.md)."
    assert quoted(check(text, "shop/src/AGENTS.md")) == ["../../docs/gone.md"]


def test_another_file_may_say_that_a_folder_comes_and_goes(check, project):
    project.write("shop/AGENTS.md", "The tool writes to `docs/drafts/`.")
    assert check("Tidy `docs/drafts/`.")
    assert not check("Tidy `docs/drafts/`.", also=["shop/AGENTS.md"])


def test_submodules_and_symlinks_are_not_judged_and_hide_nothing_else(check, project):
    commit()
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib/engine")
    (project.root / "docs/shared").symlink_to(project.root.parent)
    (project.root / "docs/private").symlink_to(project.root.parent)
    project.write("docs/.gitignore", "private\n")
    text = "See `lib/engine/a.c`, `docs/private/`, `docs/shared/a.md`, `docs/key.pem.txt` and `docs/gone.md`."
    assert quoted(check(text)) == ["docs/gone.md"]


@pytest.mark.parametrize(
    ("manifest", "content", "command"),
    [
        ("Makefile", "include rules.mk\n", "make manual"),
        ("Makefile", "%:\n\techo\n", "make manual"),
        ("Makefile", "$(PARTS): deps\n", "make manual"),
        ("docs/Makefile", "%:\n\techo\n", "make manual"),
        ("justfile", "import 'more.just'\n", "just docs"),
        ("package.json", "{broken", "npm run docs"),
        ("package.json", b"\xff\xfe\xff", "npm run docs"),
        ("shop/package.json", json.dumps([]), "npm run docs"),
    ],
)
def test_a_manifest_that_cannot_be_read_in_full_proves_nothing(check, project, manifest, content, command):
    assert check(f"Run `{command}`.")
    project.write(manifest, content)
    assert not check(f"Run `{command}`.")


def test_a_project_needs_no_git(project):
    project.write("docs/here.md", "")
    project.write("AGENTS.md", "See `docs/here.md` and `docs/gone.md`, and run `make manual`.")
    report = Report()
    flag_stale_references(ProjectFiles(project.root), ["AGENTS.md", "absent.md"], report)
    assert quoted(report.diagnostics) == ["docs/gone.md"]
