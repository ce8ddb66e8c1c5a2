import shutil


def test_a_build_or_installed_skills_serve_without_sources(web):
    expected = web.run("pack", "W2").stdout
    web.run("build")
    web.run("sync", "--agent", "claude")
    for folder in ("skills", "build"):
        shutil.rmtree(folder)
        assert web.run("pack", "W2").stdout == expected
