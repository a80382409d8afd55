"""A main file with its side files: finding them, and sending them as one body."""

import html
import json
import os
import posixpath
import re
import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .scenes import places_of_sources
from .transport import Body, multipart

Source = bytes | str | os.PathLike[str]
"""A file's content, or its path."""

UNNAMED = "scene"
MTL_OPTION = rb"-(?:imfchan|type)[ \t]+\w+|-\w+(?:[ \t]+(?:[-+.\d]+|on|off)(?=[ \t]))+"
# By a file's extension, what finds the names of its side files.
NAME_PATTERNS = {
    ".obj": rb"mtllib[ \t]+([^\r\n]+)",
    ".mtl": rb"(?im)^[ \t]*(?:map_\w+|bump|norm|disp|refl)[ \t]+(?:(?:%b)[ \t]+)*([^\r\n]+)"
    % MTL_OPTION,
    # 3ds Max puts "file://" or a backslash before relative paths.
    ".dae": rb"<init_from>\s*(?:<ref>)?(?:file://)?(?:\\(?=\.))?([^<]+)</",
}


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    side_files: dict[str, bytes]

    def body(self) -> Body:
        # The server knows some formats only by their names.
        if self.name == UNNAMED and not self.side_files:
            return Body("application/octet-stream", [self.content])
        # "./" keeps a side file that is called "scene" from passing for the main one.
        parts = [("scene", self.name, self.content)]
        parts += [("./" + name, name, content) for name, content in self.side_files.items()]
        return multipart(parts)

    def moved_into(self, folder: str) -> "Upload":
        """Deep enough that no ".." leads out of the folder."""
        depth = 1 + max((name.count("../") for name in self.side_files), default=0)
        prefix = f"{folder}/" * depth
        side_files = {prefix + name: content for name, content in self.side_files.items()}
        return Upload(prefix + self.name, self.content, side_files)


def read_files(files: Mapping[str, Source] | None) -> dict[str, bytes]:
    """A path brings the side files that `files` lacks."""
    sources = {posixpath.normpath(name): source for name, source in (files or {}).items()}
    found = {
        name: source if isinstance(source, bytes) else Path(source).read_bytes()
        for name, source in sources.items()
    }
    for name, source in sources.items():
        if not isinstance(source, bytes):
            _gather([Path(source).parent], name, _references(name, found[name]), found)
    return found


def read_upload(
    source: Source,
    filename: str | None,
    files: Mapping[str, Source] | None,
    options: Mapping[str, Any],
) -> tuple[Upload, dict[str, Any]]:
    """Also returns the main file's JSON. A path brings the files that it or `options` names."""
    side_files = read_files(files)
    if isinstance(source, bytes):
        return Upload(filename or UNNAMED, source, side_files), _parse(source)
    path = Path(source)
    name, content = filename or path.name, path.read_bytes()
    document = _parse(content)
    references = [*_references(name, content, document), *_json_references(options)]
    _gather([path.parent], name, references, side_files)
    return Upload(name, content, side_files), document


def _parse(content: bytes) -> dict[str, Any]:
    """The JSON of a scene, glTF or GLB. Empty for anything else."""
    try:
        if content.startswith(b"glTF"):
            (length,) = struct.unpack_from("<I", content, 12)
            content = content[20 : 20 + length]
        document = json.loads(content)
    except (ValueError, struct.error):
        return {}
    return document if isinstance(document, dict) else {}


def _gather(
    folders: list[Path], parent: str, references: Iterable[object], found: dict[str, bytes]
) -> None:
    """Adds what `references` name, under the names by which the server will look from `parent`."""
    for reference in references:
        if not isinstance(reference, str) or reference.startswith(("data:", "sha256:")):
            continue
        # URIs are percent-encoded, but many exporters write names as they are.
        for spelling in unquote(reference), reference:
            relative = spelling.replace("\\", "/")
            name = posixpath.normpath(posixpath.join(posixpath.dirname(parent), relative))
            if name in found:
                break
            if path := _find(folders, relative):
                found[name] = path.read_bytes()
                inner = _references(name, found[name])
                # The server seeks an MTL file's textures from the OBJ, but they may lie by either.
                if name.lower().endswith(".mtl"):
                    _gather([*folders, path.parent], parent, inner, found)
                else:
                    _gather([path.parent], name, inner, found)
                break


def _find(folders: list[Path], name: str) -> Path | None:
    """Exporters write paths of their own machine, in any case. No absolute one is followed."""
    base = posixpath.basename(name)
    spellings = [base] if re.match(r"/|\w+:", name) else [name, base]
    for path in (folder / spelling for spelling in spellings for folder in folders):
        if os.path.isfile(path):
            return path
        for other in sorted(path.parent.iterdir()) if os.path.isdir(path.parent) else ():
            if other.name.lower() == base.lower() and other.is_file():
                return other
    return None


def _references(name: str, content: bytes, parsed: dict[str, Any] | None = None) -> list[object]:
    extension = posixpath.splitext(name)[1].lower()
    if pattern := NAME_PATTERNS.get(extension):
        names = [text.strip().decode(errors="replace") for text in re.findall(pattern, content)]
        return [html.unescape(text) if extension == ".dae" else text for text in names]
    if parsed is None:
        parsed = _parse(content) if extension in (".gltf", ".glb") else {}
    return list(_json_references(parsed))


def _json_references(document: Mapping[str, Any]) -> Iterator[object]:
    for entries in document.get("buffers"), document.get("images"):
        if isinstance(entries, list):
            yield from (entry.get("uri") for entry in entries if isinstance(entry, dict))
    yield from (holder[key] for holder, key in places_of_sources(document))
