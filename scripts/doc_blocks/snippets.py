"""Cuts one phase out of a source file."""

import re
import textwrap
from pathlib import Path


def phase(lines: list[str], words: str) -> list[str]:
    """From the comment that starts with `words` to the next blank line outside braces."""
    opening = re.compile(r"\s*///? " + re.escape(words))
    start = next((i for i, line in enumerate(lines) if opening.match(line)), None)
    if start is None:
        raise LookupError(f"no comment starts with {words!r}")
    depth = 0
    for end in range(start, len(lines)):
        code = lines[end].split("//")[0]
        depth += code.count("{") - code.count("}")
        if depth < 0 or (depth == 0 and not lines[end].strip()):
            return lines[start:end]
    return lines[start:]


def fenced(root: Path, file: str, words: str | None) -> str:
    lines = (root / file).read_text(encoding="utf-8").splitlines()
    try:
        code = textwrap.dedent("\n".join(lines if words is None else phase(lines, words)))
    except LookupError as error:
        raise LookupError(f"{file}: {error}") from None
    return f"```cpp\n// {file}\n{code}\n```\n"
