"""The files of a new pack."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from .lower import Output
from .problems import GeneratorError
from .render import template_names
from .schema import check_namespace


def scaffold(folder: Path, namespace: str | None) -> Iterator[Output]:
    """One file for each template in new/. The namespace is by default made of the folder's name."""
    if folder.exists() and any(not path.name.startswith(".git") for path in folder.iterdir()):
        raise GeneratorError(f"{folder}: is not empty; name a new folder")
    if namespace is None:
        namespace = re.sub(r"[-. _]+", "_", folder.resolve().name).strip("_")
    try:
        check_namespace(namespace)
    except GeneratorError as error:
        raise GeneratorError(f"{error}; choose another with --pack") from None
    if namespace in sys.stdlib_module_names:
        problem = f"Python's own module '{namespace}' would hide the pack"
        raise GeneratorError(f"oploom-gen: {problem}; choose another name with --pack")
    for template in template_names("new/"):
        path = template.removeprefix("new/").removesuffix(".j2").replace("gitignore", ".gitignore")
        if not (folder / path).exists():
            yield Output(path, template, {"pack": namespace})


def namespace_beside(schema: Path) -> str | None:
    """The namespace that the CMakeLists.txt in the schema's folder gives its one pack, if any."""
    lists = schema.with_name("CMakeLists.txt")
    text = lists.read_text("utf-8", errors="replace") if lists.is_file() else ""
    names = re.findall(r"(?m)^\s*oploom_add_pack\(\s*(\w+)", text)
    return names[0] if len(names) == 1 else None
