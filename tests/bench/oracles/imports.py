"""Prints each import under the current folder as two files, found by Python's own parser and finder."""
import ast
import importlib.machinery
import importlib.util
import os
import pathlib


def find(name):
    places, spec = [os.getcwd()], None
    for part in name.split("."):
        spec = places and importlib.machinery.PathFinder.find_spec(part, list(places))
        if not spec:
            return None
        places = spec.submodule_search_locations
    return spec.origin and os.path.relpath(spec.origin)


for file in pathlib.Path().rglob("*.py"):
    for node in ast.walk(ast.parse(file.read_bytes())):
        found = []
        if isinstance(node, ast.Import):
            found = [find(alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), ".".join(file.parent.parts))
            found = [find(f"{module}.{alias.name}") or find(module) for alias in node.names]
        for target in filter(None, found):
            print(file, target)
