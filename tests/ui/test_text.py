from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Diagnostic
from leakcore.ui.widgets.text import plain, with_remedy

MARKUP = st.sampled_from([*"*_`[]()<>!#&;|~\\-:@\n a1.", "![](x)", "<b>", "&amp;", "    ", "www.", "->"])


@given(st.lists(MARKUP).map("".join).filter(str.strip))
def test_any_text_is_parsed_as_that_text_alone(words):
    opening, inline, _ = MarkdownIt().enable(["table", "strikethrough"]).parse(plain(words))
    assert opening.type == "paragraph_open"
    assert [part.type for part in inline.children] == ["text"]
    assert inline.children[0].content.replace("\u2060", "") == " ".join(words.split())


def test_a_page_words_the_remedy_of_a_diagnostic_and_leaves_other_text_alone():
    error = LeakcoreError(Diagnostic("No results.", "column", field="label"))
    assert with_remedy(error) == 'No results. Name the column under "Correct a column".'
    assert with_remedy('A well named "x (--crs)"') == 'A well named "x (--crs)"'
