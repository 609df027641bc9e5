"""The page behind nginx, set up as the manual says."""

import re
from pathlib import Path

import trustme
from playwright.sync_api import expect

from tests.servers import free_port, running
from tests.web.browser import token_of, unlock

MANUAL = Path(__file__).parents[2] / "docs/explorer.md"


def nginx(folder, port, upstream):
    location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "tls.pem")
    temporary = "".join(
        f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {temporary}
            server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate tls.pem; ssl_certificate_key tls.pem;
                {location.replace("http://127.0.0.1:9753", upstream)}
            }}
        }}""")
    return running("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr", port=port)


def test_behind_a_tls_proxy_the_token_opens_the_page_and_a_dead_daemon_is_offline(browser, upset, tmp_path):
    port = free_port()
    with nginx(tmp_path, port, upset.url), browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(f"https://127.0.0.1:{port}/vigild/#stream=s&incident=1")
        expect(page.get_by_text("This page is locked")).to_be_visible()
        unlock(page, token_of(upset))
        expect(page.locator(".plot canvas").first).to_be_visible()
        page.locator(".detail").get_by_text("Name as fault").click()
        expect(page.locator(".labels summary")).to_contain_text("a low")
        upset.stop()
        expect(page.locator(".problem")).to_contain_text("The daemon is offline")
