import ast
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import leakcore
from leakcore.ui.widgets.text import plain, without_options

MARKUP = st.sampled_from([*"*_`[]()<>!#&;|~\\-:@\n a1.", "![](x)", "<b>", "&amp;", "    ", "www.", "->"])


@given(st.lists(MARKUP).map("".join).filter(str.strip))
def test_any_text_is_parsed_as_that_text_alone(words):
    opening, inline, _ = MarkdownIt().enable(["table", "strikethrough"]).parse(plain(words))
    assert opening.type == "paragraph_open"
    assert [part.type for part in inline.children] == ["text"]
    assert inline.children[0].content.replace("\u2060", "") == " ".join(words.split())


def messages(node):
    """Each string in the code, with "x" for whatever an f-string fills in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    else:
        for child in ast.iter_child_nodes(node):
            yield from messages(child)


@pytest.mark.slow
def test_no_sentence_of_a_reader_names_a_command_option_on_a_page():
    root = Path(leakcore.__file__).parent
    files = [file for part in ("tables", "geo", "wells", "water") for file in (root / part).rglob("*.py")]
    said = [words for file in files for words in messages(ast.parse(file.read_text("utf-8")))]
    advice = [words for words in said if re.search(r"[ (]--(map|crs|encoding)", words)]
    assert advice
    assert [words for words in map(without_options, advice) if re.search("--(map|crs|encoding)", words)] == []
