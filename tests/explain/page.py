"""Checks that a report is well nested and self-contained, and prints its text.

Usage: page.py FILE
"""

import sys
from html.parser import HTMLParser
from pathlib import Path

TAGS = (
    "html head meta title style body main header footer section div p h1 h2 h3 b br span code pre "
    "dl dt dd ol li table tr th td details summary svg rect line circle text"
)


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = []
        self.text = []

    def handle_starttag(self, tag, attrs):
        assert tag in TAGS.split(), tag
        for name, value in attrs:
            assert name not in ("src", "href", "style"), name
            assert not name.startswith("on"), name
            assert value.strip("-%") not in ("nan", "inf"), (tag, name)
        if tag not in ("meta", "br"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag, tag

    def handle_data(self, data):
        if self.open[-1:] == ["style"]:
            assert "url(" not in data
            assert "@import" not in data
        else:
            self.text.append(data)


page = Page()
page.feed(Path(sys.argv[1]).read_text(encoding="utf-8"))
assert not page.open, page.open
print("".join(page.text))
