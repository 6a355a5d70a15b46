"""The C files form layers: no file depends, however indirectly, on one that depends on it."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

NATIVE = Path(__file__).parents[2] / "native"

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
DEFINITION = re.compile(r"^(\w[^;{}=\n]*?)\b(\w+)\((?:[^(){};]|\([^()]*\))*\)\s*\{", re.MULTILINE)
CALL_OR_DECLARATION = re.compile(r"(?<!\.)(?<!->)\b(\w+)\(")


def module_of(path):
    """A header and the source file of the same name count as one."""
    return f"{path.parent.name}/{path.stem}"


def dependencies(root):
    """Map each module to those that it includes, or whose functions it calls or declares."""
    code = {path: COMMENT.sub("", path.read_text()) for path in sorted(root.glob("*/*.[ch]"))}
    definitions = {path: {name: head for head, name in DEFINITION.findall(text)} for path, text in code.items()}

    def is_visible(name, definer, user):
        if definer.suffix == ".h":
            return definer.parent == user.parent
        return "static" not in definitions[definer][name]

    graph = {module_of(path): set() for path in code}
    for path, text in code.items():
        used = {(root if "/" in name else path.parent) / name for name in INCLUDE.findall(text)}
        if path.name != "api.h":  # It declares the top of its folder, and the types that all of it uses.
            names = set(CALL_OR_DECLARATION.findall(text)) - definitions[path].keys()
            used |= {file for file in code for name in names & definitions[file].keys() if is_visible(name, file, path)}
        graph[module_of(path)] |= set(map(module_of, used)) - {module_of(path)}
    return graph


def find_circle(root):
    try:
        TopologicalSorter(dependencies(root)).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def test_no_native_files_depend_on_each_other_in_a_circle():
    assert " -> ".join(find_circle(NATIVE)) == ""


def test_calls_through_an_api_header_are_seen():
    assert "loong/check" in dependencies(NATIVE)["loong/find"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"a.h": '#include "b.h"', "b.h": '#include "game/a.h"'}, id="includes"),
        pytest.param({"a.c": "void f(void) { g(); }", "b.c": "int *g(int a,\n  int b)\n{\n    f();\n}"}, id="calls"),
        pytest.param({"a.h": "void g(void);", "b.c": '#include "a.h"\nvoid g(void) {}'}, id="a shared header"),
        pytest.param(
            {"a.h": "static void g(void);", "b.h": '#include "a.h"\nstatic __attribute__((cold)) void g(void) {}'},
            id="a forward declaration",
        ),
    ],
)
def test_a_circle_is_found(tmp_path, files):
    (tmp_path / "game").mkdir()
    for name, text in files.items():
        (tmp_path / "game" / name).write_text(text)

    assert set(find_circle(tmp_path)) == {"game/a", "game/b"}
