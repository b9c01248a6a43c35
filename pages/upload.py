"""One place for any file: say what it holds, show how it was read, and offer what can be done with it."""

import streamlit as st

from leakcore.ui import any_file
from leakcore.ui.widgets import text

text.heading("Upload a file", "Bring it as you have it. You see how it was read before anything is kept.")
first, second = st.columns(2)
file = first.file_uploader("Wells, test results, water samples, a map layer or a model", key="upload.file")
if file is None:
    any_file.show_start()
elif kind := any_file.confirm_kind(file):
    any_file.take(kind, file, second)
