"""Two people in two languages on one server."""

import re

from playwright.sync_api import expect

from tests.cli.commands import COMMAND

COMPOSED_ENTER = {"key": "Enter", "keyCode": 229, "bubbles": True, "cancelable": True}
REFUSAL = "async (api) => (await import(api)).post('nothing', {}).catch((error) => error.message)"


def test_each_person_has_their_own_language(app):
    app.start([*COMMAND, "--workshop", "--host", "127.0.0.1", "--port", str(app.port)])
    code, secret = (re.search(rf"\?{name}=(\S+)", app.log.read_text())[1] for name in ("code", "host"))
    host, asked = app.open("/_stcore/health"), []
    host.on("request", lambda request: asked.append(request.url))
    host.goto(f"{app.url}/?host={secret}&run=gone")
    phone = app.open(f"/?code={code}&run=gone", 390, 720, locale="zh-CN")
    expect(phone.get_by_role("button", name="English")).to_be_in_viewport(ratio=1)
    expect(phone.locator("html")).to_have_attribute("lang", "zh-Hans")
    name = phone.get_by_label("你的名字")
    name.fill("甲")
    expect(phone.get_by_text("按 Enter 提交")).to_be_visible()
    # The form would cancel a key that it took.
    press = "(box, key) => box.dispatchEvent(new KeyboardEvent('keydown', key))"
    assert name.evaluate(press, COMPOSED_ENTER)
    assert not name.evaluate(press, COMPOSED_ENTER | {"keyCode": 13})
    expect(phone.get_by_text("本实验室中没有这次运行")).to_be_visible()
    expect(host.get_by_text("That run is not in this lab.")).to_be_visible()
    expect(host.get_by_role("button", name="Next turn")).to_be_visible()
    api = next(url for url in asked if url.endswith("/shared/api.js"))
    assert [page.evaluate(REFUSAL, api) for page in (phone, host)] == [
        "没有这个接口。请刷新页面。",
        "There is no such route. Reload the page.",
    ]
    assert not [url for url in asked if "/messages/" in url]
    phone.wait_for_timeout(800)

    host.get_by_role("button", name="中文").click()
    expect(host.get_by_text("标注与分析").first).to_be_visible()
    expect(host.get_by_role("heading", name="《边城》的作者")).to_be_visible()
    host.get_by_role("button", name="运行到底").click()
    expect(host.get_by_role("article", name="第 1 轮").get_by_text("已录制")).to_be_visible()
    phone.get_by_role("button", name="English").click()
    expect(phone.get_by_role("button", name="中文")).to_be_visible()
    phone.goto(f"{app.url}/experiments")
    expect(phone.get_by_text("This page is the host's.")).to_be_visible()
    expect(phone.locator("html")).to_have_attribute("lang", "en")
