import os
import re
import signal
import subprocess

from playwright.sync_api import expect

from tests.daemons import VIGILD, vigild
from tests.servers import running


def test_the_demo_tells_of_learning_a_new_state_its_diagnosis_and_its_return():
    result = vigild("demo", "--seconds", 0)
    assert (result.returncode, result.stderr) == (0, "")
    story = "Learned from 600 .*A new state.*Its diagnosis.*packet loss"
    story += ".*Its curves: http.*vigild label.*Known fault packet"
    assert re.search(story, result.stdout, re.DOTALL), result.stdout


def test_the_demo_s_page_shows_the_same_and_nothing_is_left_behind(page, tmp_path):
    options = {"stdout": subprocess.PIPE, "text": True, "env": os.environ | {"TMPDIR": str(tmp_path)}}
    with running(VIGILD, "demo", "--seconds", 0, "--stay", **options) as demo:
        page.goto(next(line for line in demo.stdout if line.startswith("http")).strip())
        next(line for line in demo.stdout if "That was all" in line)
        expect(page.locator("h1")).to_have_text("Fleet")
        expect(page.locator(".plot canvas").first).to_be_visible()
        page.get_by_title("lab/server").click()
        expect(page.locator(".diagnosis")).to_contain_text("Recognised from your label")
        expect(page.locator(".incidents .row strong")).to_have_text(["packet loss"] * 2)
        page.locator(".incidents .row").last.click()
        expect(page.locator(".diagnosis")).to_contain_text("Suggested by a signature")
        demo.send_signal(signal.SIGHUP)
        assert demo.wait(30) == 0
    assert not list(tmp_path.iterdir())
