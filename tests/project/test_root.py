import os
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from helpers import commit, git

COMMANDS = [
    "build",
    "check-generated",
    "lint",
    "measure",
    "audit HEAD",
    "index",
    "index --file pkg/a/query.sql",
    "pack web/sql",
    "suggest query",
    "graph",
    "explain",
    "explain web/sql",
    "explain pkg/a/query.sql",
    "sync --check",
    "stats --git",
]


@pytest.fixture
def shop(project):
    project.write("CLAUDE.md", "# Shop\n\nBe kind.\n")
    project.write("pkg/a/query.sql", "select 1")
    project.rule("web/sql", "Bind values.", appliesWhen="Writing a query.", paths="pkg/a/*.sql", load="lazy")
    project.rule("web/css", "Use tokens.", appliesWhen="Styling.", paths="*.css")
    return project


def in_folder(project, folder, *arguments, status=0):
    (project.root / folder).mkdir(parents=True, exist_ok=True)
    with chdir(project.root / folder):
        result = project.run(*arguments, status=status)
        assert Path.cwd() == (project.root / folder).resolve()
    return result.output


@pytest.mark.parametrize("folder", ["pkg/a", "skills/web/rules", "build", ".claude", ".claude/skills/web"])
def test_every_command_gives_the_same_answer_in_any_subfolder(shop, folder):
    shop.run("build")
    shop.run("sync", "--agent", "claude")
    commit()
    answers = {command: shop.run(*command.split()).output for command in COMMANDS}
    files = shop.tree().keys()
    assert {command: in_folder(shop, folder, *command.split()) for command in COMMANDS} == answers
    assert shop.tree().keys() == files


def test_sources_alone_mark_the_root(shop):
    in_folder(shop, "pkg/a", "build")
    assert (shop.root / "build/manifest.json").is_file()


def test_a_sync_alone_marks_the_root(shop):
    shop.run("sync", "--agent", "claude")
    shutil.rmtree(shop.root / "skills")
    assert "web/sql" in in_folder(shop, "pkg/a", "explain", "query.sql")


def test_without_any_rules_the_repository_is_the_project(shop):
    shutil.rmtree(shop.root / "skills")
    git("init")
    assert "CLAUDE.md: always on" in in_folder(shop, "pkg/a", "explain", "--agent", "claude")


def test_settings_are_relative_to_the_root_even_beside_their_sources(shop):
    shop.write("rulefold.toml", 'skills = "docs/skills"\nout = "layers"\n')
    os.renames(shop.root / "skills", shop.root / "docs/skills")
    assert "into layers" in in_folder(shop, "docs", "build")
    assert (shop.root / "layers/manifest.json").is_file()


@pytest.mark.parametrize(
    "typed", ["query.sql", "./new.sql", "../a/query.sql", "pkg/a/query.sql", "pkg/a/new.sql", None]
)
def test_a_file_is_named_from_the_working_folder_or_from_the_root(shop, typed):
    typed = typed or str(shop.root / "pkg/a/query.sql")
    index = in_folder(shop, "pkg/a", "index", "--file", typed)
    assert "Writing a query." in index
    assert "Styling." not in index


def test_a_path_in_a_flag_leads_where_it_was_typed(shop):
    in_folder(shop, "pkg/a", "build", "--skills", "../../skills", "--out", "layers")
    in_folder(shop, "pkg/a", "pack", "web/sql", "--receipt", "receipt.json", "--reason", "No styles change.")
    in_folder(shop, "pkg/a", "verify", "receipt.json", "--selection-only")
    in_folder(shop, "pkg/a", "sync", "--agent", "codex", "--project", ".")
    in_folder(shop, "pkg/b", "init")
    for path in ("a/layers/manifest.json", "a/receipt.json", "a/AGENTS.md", "b/rulefold.toml"):
        assert (shop.root / "pkg" / path).is_file()
    assert {path.name for path in shop.root.iterdir()} == {"CLAUDE.md", "pkg", "skills"}


@pytest.mark.parametrize("own_file", ["skills/own/rules/a.md", "skills/own/guide.md"])
def test_a_subfolder_with_its_own_sources_is_its_own_project(project, own_file):
    git("init")
    project.write(f"tools/{own_file}", "# Own\n\nDo it.\n")
    in_folder(project, "tools", "build")
    assert (project.root / "tools/build/own/SKILL.md").is_file()


def test_a_folder_of_code_that_is_called_skills_marks_nothing(shop):
    shop.write("pkg/skills/fireball.ts", "export {}")
    shop.write("pkg/skills/README.md", "The game's skills.")
    assert in_folder(shop, "pkg", "index") == shop.run("index").output


def test_the_search_ends_at_the_top_of_a_repository(shop):
    git("init", "pkg/a")
    assert "no-sources" in in_folder(shop, "pkg/a", "build", status=1)


def test_the_home_folder_is_never_taken_for_the_project(shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.root))
    git("init")
    assert "no-sources" in in_folder(shop, "pkg/a", "sync", status=1)
    assert not (shop.root / ".claude").exists()


def test_faulty_settings_are_reported_from_a_subfolder(shop):
    shop.write("rulefold.toml", "\nskils = 1\n")
    assert in_folder(shop, "pkg/a", "build", status=1).startswith("rulefold.toml:2: bad-value")


@pytest.mark.parametrize("decoy", ["skills/combat/rules/hit.ts", "skills/AGENTS.md", "skills/combat/metadata.json"])
def test_code_that_is_laid_out_like_skills_marks_nothing(shop, decoy):
    shop.write(f"pkg/{decoy}", "{}")
    assert in_folder(shop, "pkg", "index") == shop.run("index").output


def test_settings_win_over_a_package_that_ships_skills_until_it_has_its_own_build(shop):
    shop.write("pkg/skills/own/rules/a.md", "# Own\n\nDo it.\n")
    in_folder(shop, "pkg", "build")
    shop.write("rulefold.toml", "")
    assert "# own" in in_folder(shop, "pkg/a", "index")
    shutil.rmtree(shop.root / "pkg/build")
    assert in_folder(shop, "pkg/a", "index") == shop.run("index").output


def test_a_loose_handbook_marks_the_root_from_below(project):
    project.write("skills/own/guide.md", "# Own\n\nDo it.\n")
    in_folder(project, "src", "build")
    assert (project.root / "build/own/SKILL.md").is_file()


def test_a_clone_named_skills_does_not_make_its_parent_a_project(shop):
    git("init", "skills")
    assert "no-sources" in in_folder(shop, "pkg", "sync", status=1)


def test_a_first_sync_from_a_subfolder_says_where_it_went(shop):
    assert f"The project is {shop.root}." in in_folder(shop, "pkg/a", "sync")
    assert "The project is" not in in_folder(shop, "pkg/a", "sync")


@pytest.mark.parametrize("typed", ["top.sql", "db/new.sql"])
def test_a_new_file_that_could_be_the_roots_keeps_the_rules_of_the_working_folder(shop, typed):
    shop.write("top.sql", "")
    shop.write("db/old.sql", "")
    shop.rule("web/sql", appliesWhen="Writing a query.", paths="pkg/a/**")
    assert "Writing a query." in in_folder(shop, "pkg/a", "index", "--file", typed)
    assert "Writing a query." not in in_folder(shop, "pkg/a", "index", "--file", "db/old.sql")


def test_a_file_may_be_named_through_a_symlink_to_the_project(shop, tmp_path):
    (tmp_path / "link").symlink_to(shop.root)
    assert "Writing a query." in shop.run("index", "--file", tmp_path / "link/pkg/a/new.sql").output


@pytest.mark.parametrize("command", ["check-generated", "measure"])
def test_the_repair_command_works_where_the_user_stands(shop, command):
    assert "`rulefold build --out layers`" in in_folder(shop, "pkg", command, "--out", "layers", status=1)


def test_sources_from_elsewhere_are_installed_where_the_user_stands(shop, tmp_path):
    shutil.copytree(shop.root / "skills", tmp_path / "elsewhere")
    in_folder(shop, "pkg/a", "sync", "--agent", "codex", "--skills", tmp_path / "elsewhere")
    assert (shop.root / "pkg/a/AGENTS.md").is_file()
    assert not (shop.root / "AGENTS.md").exists()


def test_a_submodule_without_rules_belongs_to_the_project_around_it(shop):
    shop.write("rulefold.toml", "")
    shop.write("pkg/.git", "gitdir: ../.git/modules/pkg\n")
    assert (
        in_folder(shop, "pkg/a", "index", "--file", "query.sql")
        == shop.run("index", "--file", "pkg/a/query.sql").output
    )
