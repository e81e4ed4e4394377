"""Starts servers from a process that has imported the libraries already, which saves each test about two seconds."""

import multiprocessing
import os
import runpy
import sys
from contextlib import contextmanager
from types import ModuleType

import pytest

from tests.support import listening, wait_for

_LIBRARIES = """streamlit streamlit.web.cli uvicorn starlette.applications sqlalchemy sqlalchemy.dialects.sqlite
    pydantic jinja2 numpy pandas PIL.Image plotly.graph_objects plotly.subplots requests typer openai"""
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(_LIBRARIES.split())


def _run(module, arguments, log, environment):
    os.environ.clear()
    os.environ.update(environment)
    with log.open("ab") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)


@contextmanager
def serving_forked(module, arguments, port, log, environment):
    """As `serving`, for `python -m module`."""
    process = _CONTEXT.Process(target=_run, args=(module, arguments, log, environment))
    # The child would run the main module again, and Streamlit's AppTest leaves a page's script in its place.
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", ModuleType("__main__"))
        process.start()
    try:
        wait_for(lambda: not process.is_alive() or listening(port))
        assert process.is_alive(), log.read_text()
        yield process
    finally:
        process.terminate()
        process.join(10)
        process.kill()
        process.join()
