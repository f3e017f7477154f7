from html.parser import HTMLParser

import pytest


class Document(HTMLParser):
    """What a browser would make of a report: its tags, and its text in and outside of the plots."""

    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes, self.prose, self.drawn = source, [], [], [], []
        self._inside = set()
        self.feed(source)
        self.text = " ".join(self.prose)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes
        self._inside.add(tag)

    def handle_endtag(self, tag):
        self._inside.discard(tag)

    def handle_data(self, data):
        if data.strip() and "style" not in self._inside:
            (self.drawn if "svg" in self._inside else self.prose).append(data.strip())


@pytest.fixture(scope="session")
def parse():
    return Document


@pytest.fixture(scope="session")
def report(api):
    def render(route, /, format="html", **body):
        reply = api.send(route, body, format)
        assert reply.status == 200, reply.body
        return Document(reply.body.decode()) if format == "html" else reply.body.decode()

    return render


@pytest.fixture(scope="session")
def cancer(example):
    columns = example("breast_cancer")
    models = {name: columns[name] for name in ("logistic", "forest", "tree")}
    return {"y_true": columns["y_true"], "models": models, "metric": "accuracy"}
