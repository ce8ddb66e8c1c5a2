"""Take docs/site.png: the front page of the example handbooks' site, beside a rule's page on a phone."""

import shutil
import subprocess
import sys
import tempfile
from base64 import b64encode
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

REPOSITORY = Path(__file__).parent.parent
_HEIGHT = 660
_DESKTOP_WIDTH = 1180
_PHONE_WIDTH = 360
_GAP = 20
_FLAGS = ["--disable-background-networking", "--disable-lcd-text"]  # text without coloured edges makes a smaller file
_FRAME = "border-radius: 12px; outline: 1px solid #8c959f; outline-offset: -1px"


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("Chromium must be on the PATH.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run([sys.executable, "-m", "rulefold", "site", "--to", folder], cwd=REPOSITORY, check=True)
        browser = playwright.chromium.launch(executable_path=chromium, args=_FLAGS)
        desktop = browser.new_page(viewport={"width": _DESKTOP_WIDTH, "height": _HEIGHT})
        desktop.goto(Path(folder, "index.html").as_uri())
        for title in ("React", "State"):
            desktop.locator("#contents").get_by_text(title, exact=True).click()
        desktop.mouse.move(0, 0)

        phone = browser.new_page(viewport={"width": _PHONE_WIDTH, "height": _HEIGHT}, color_scheme="dark")
        phone.goto(Path(folder, "react/rules/state-no-mutation.html").as_uri())
        phone.locator(".label").first.evaluate("label => label.scrollIntoView()")
        _save_side_by_side(browser, [desktop.screenshot(), phone.screenshot()])


def _save_side_by_side(browser: Browser, pictures: list[bytes]) -> None:
    images = [f'<img style="{_FRAME}" src="data:image/png;base64,{b64encode(data).decode()}">' for data in pictures]
    page = browser.new_page(viewport={"width": _DESKTOP_WIDTH + _GAP + _PHONE_WIDTH, "height": _HEIGHT})
    page.set_content(f'<body style="display: flex; gap: {_GAP}px; margin: 0">{"".join(images)}')
    page.screenshot(path=REPOSITORY / "docs/site.png", omit_background=True)


if __name__ == "__main__":
    main()
