"""What the tests of replays share."""

HOSTILE = "</script><img src=x onerror=alert(1)>"


def use_the_controls(page):
    def frame():
        return int(page.input_value("#scrub"))

    def picture():
        return page.evaluate("document.getElementById('stage').toDataURL()")

    start, last = picture(), int(page.get_attribute("#scrub", "max"))
    page.select_option("#speed", "4")
    page.dispatch_event("#play", "click")
    page.wait_for_function("document.getElementById('scrub').value > 0")
    page.dispatch_event("#back", "click")
    paused = frame()
    page.wait_for_timeout(60)
    assert frame() == paused
    page.fill("#scrub", str(last // 2))
    page.dispatch_event("#forward", "click")
    assert frame() == last // 2 + 1
    page.dispatch_event("#end", "click")
    assert picture() != start
    page.evaluate(  # Every stretch of the game can be drawn.
        """(last) => {
          const scrub = document.getElementById("scrub");
          for (let part = 0; part <= 40; part++) {
            scrub.value = Math.round((part * last) / 40);
            scrub.dispatchEvent(new Event("input"));
          }
        }""",
        last,
    )
