"""Puts the stores and launches of Kokkos sources behind planted.hpp. Lines keep their numbers."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.\w*|[^'\\\n])'"""
    r"|^[ \t]*#(?:\\\n|[^\n])*",
    re.DOTALL | re.MULTILINE,
)
DEVICE_CODE = re.compile(r"\bKOKKOS_(?:(?:CLASS_)?LAMBDA|(?:(?:FORCE)?INLINE_)?FUNCTION)\b")
# How often a back end calls a reducer's members is its own affair.
NOT_PLANTED = re.compile(r"\bconstexpr\b|\b(?:join|init)\s*\(")
LAUNCH = re.compile(r"(?:::)?(?:\bKokkos::)?\bparallel_(?:for|reduce|scan)\s*\(")
STATEMENT_START = re.compile(r"(?:[;{})]|(?<!:):(?!:)|\belse\b)\s*(?=[A-Za-z_*])")
# These three read a statement whose brackets have been emptied.
ASSIGNMENT = re.compile(r"(\*?\w+(?:\s*(?:\(\s*\)|\[\s*\]|\.\w+|->\w+))*)\s*[-+*/]?=(?!=)([^,]+)")
ATOMIC = re.compile(r"(?:Kokkos::)?atomic_(?:fetch_)?(?:add|sub)\s*\((\s*)\)\s*")
KEYWORD = re.compile(r"(?:if|for|while|switch|return|else|do|auto)\b")
REFERENCE_PARAMETER = re.compile(r"[\w>]\s*&\s*(\w+)\s*(?=[,)])")
SUBSCRIPT = re.compile(r"\b(\w+)\s*[(\[]((?:[\w\s+*-]+,)*)([\w\s+*-]+)[)\]]")
NOT_AN_ARRAY = re.compile(r"sizeof|alignof|decltype|double|float|int|\w+_t")

Edit = tuple[int, str]  # an offset, and what to insert there


def blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def top_level(code: str, start: int, stops: str) -> str:
    """From `start` up to one of `stops` or an unmatched bracket, with the brackets emptied."""
    depth, kept = 0, []
    for at in range(start, len(code)):
        depth -= code[at] in ")]}"
        if depth < 0 or (depth == 0 and code[at] in stops):
            break
        kept.append(code[at] if depth == 0 else " ")
        depth += code[at] in "([{"
    return "".join(kept)


def device_bodies(code: str) -> Iterator[tuple[int, int, int]]:
    """Where each outermost lambda or function begins, where its body does, and where both end."""
    end = 0
    for marker in DEVICE_CODE.finditer(code):
        brace = marker.end() + len(top_level(code, marker.end(), "{;"))
        if marker.start() >= end and code[brace : brace + 1] == "{":
            end = brace + 1 + len(top_level(code, brace + 1, ""))
            yield marker.start(), brace, end


def stores(code: str, begin: int, brace: int, end: int) -> Iterator[tuple[int, str, int, int]]:
    """Where each store begins, its target, and the span of its value."""
    references = REFERENCE_PARAMETER.findall(code, begin, end)
    for boundary in STATEMENT_START.finditer(code, brace, end):
        start = boundary.end()
        outline = top_level(code, start, ";")
        if KEYWORD.match(outline) or code[start + len(outline)] != ";":
            continue
        if atomic := ATOMIC.fullmatch(outline):
            first, last = start + atomic.start(1), start + atomic.end(1)
            comma = first + len(top_level(code, first, ","))
            yield start, f"*({code[first:comma].strip()})", comma + 1, last
        elif found := ASSIGNMENT.fullmatch(outline):
            target = code[start : start + found.end(1)]
            is_local = re.fullmatch(r"[\w.]+", target) and target.split(".")[0] not in references
            # A list in braces or a null pointer loses its meaning as an argument.
            if not is_local and not re.match(r"\s*(?:\{|(?:0|NULL)\s*$)", found[2]):
                yield start, target, start + found.start(2), start + found.end(2)


def subscripts(code: str, start: int, end: int) -> list[re.Match[str]]:
    """The innermost ones whose indices vary, and can be evaluated twice."""
    return [
        found
        for found in SUBSCRIPT.finditer(code, start, end)
        if re.search(r"\b[A-Za-z_]", found[2] + found[3])
        and not re.search(r"\+\+|--", found[0])
        and not NOT_AN_ARRAY.fullmatch(found[1])
    ]


def one_line(text: str) -> str:
    return " ".join(text.split())


def rewrite(text: str, file: str, found: dict[str, list[dict[str, Any]]]) -> str:
    """Adds to the sites and kernels in `found`, whose places there are their numbers."""
    code = NOT_CODE.sub(blanked, text)
    edits: list[Edit] = []

    def number(group: str, start: int, end: int) -> int:
        line = text.count("\n", 0, start) + 1
        found[group].append({"file": file, "line": line, "text": one_line(text[start:end])})
        return len(found[group]) - 1

    bodies = list(device_bodies(code))
    for begin, brace, end in bodies:
        if NOT_PLANTED.search(code, begin, brace):
            continue
        in_body = list(stores(code, begin, brace, end))
        written = {name for store in in_body for name in re.findall(r"(\w+)\s*[(\[]", store[1])}
        for start, target, first, last in in_body:
            if re.search(r"\n\s*#", text[start:last]):
                continue
            site = number("sites", start, code.index(";", last))
            cell = next((one_line(s[2] + s[3]) for s in subscripts(code, start, last)), "")
            call = f"planted::value<decltype({one_line(target)})>({site}, planted::cell({cell}),"
            edits.append((first, f" {call}"))
            # The neighbour is read, and from an array that the body leaves alone, or it would race.
            reads = [s for s in subscripts(code, first, last) if s[1] not in written]
            for read in [s for s in reads if re.search(r"\b[A-Za-z_]", s[3])][:1]:
                edits += [(read.start(3), f"planted::index({site}, "), (read.end(3), ")")]
            edits.append((last, ")"))
    for launch in LAUNCH.finditer(code):
        start = launch.start()
        is_statement = re.search(r"(?:[;{}):]|\belse)$", code[:start].rstrip()[-5:])
        if is_statement and not any(begin < start < end for begin, _, end in bodies):
            label_end = launch.end() + len(top_level(code, launch.end(), ","))
            edits.append((start, f"planted::Launch{{{number('kernels', start, label_end)}}}, "))
    for offset, insertion in reversed(sorted(edits, key=lambda edit: edit[0])):
        text = text[:offset] + insertion + text[offset:]
    return text


def plant(sources: list[Path], folder: Path) -> dict[str, list[dict[str, Any]]]:
    """Rewrites the sources, and writes planted.hpp and planted.json in `folder`."""
    texts = {source: source.read_text("latin-1") for source in sources}
    if again := [str(source) for source, text in texts.items() if "planted::" in text]:
        raise SystemExit(f"{again[0]} is planted already: start from a fresh copy")
    found: dict[str, list[dict[str, Any]]] = {"sites": [], "kernels": []}
    header = folder / "planted.hpp"
    for source, text in texts.items():
        if (planted := rewrite(text, str(source), found)) != text:
            include = f'#include "{os.path.relpath(header, source.parent)}"\n#line 1\n'
            source.write_text(include + planted, "latin-1")
    count = f"#define PLANTED_SITES {len(found['sites'])}\n"
    header.write_text(count + Path(__file__).with_name(header.name).read_text())
    (folder / "planted.json").write_text(json.dumps(found, indent=1) + "\n")
    return found
