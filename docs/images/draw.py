"""Redraw report.png from the example crawl. It needs the development packages, and Chromium on the PATH."""

import io
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import unstencil
from unstencil.api.results import write_folder
from unstencil.report import open_output

HERE = Path(__file__).resolve().parent


def screenshot(report: Path, chromium: str) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1180, "height": 776}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.locator("tbody a").first.click()
        page.frame_locator("iframe").locator("[data-label=price]").click()
        page.mouse.move(0, 0)
        return page.screenshot()


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or sys.exit("Chromium is not installed.")
    with TemporaryDirectory() as folder, unstencil.extract(HERE.parents[1] / "examples" / "crawl") as result:
        write_folder(result, open_output(Path(folder)))
        picture = Image.open(io.BytesIO(screenshot(Path(folder, "report.html"), chromium)))
    picture.convert("RGB").quantize(method=Image.Quantize.MEDIANCUT).save(HERE / "report.png", optimize=True)


if __name__ == "__main__":
    main()
