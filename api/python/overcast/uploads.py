"""A main file with its side files: finding them, and sending them as one body."""

import json
import os
import posixpath
import secrets
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from .scenes import objects_in
from .transport import Body

Source = bytes | str | os.PathLike[str]
"""A file's content, or its path."""


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    side_files: dict[str, bytes]

    def body(self) -> Body:
        if not self.side_files:
            return Body("application/octet-stream", [self.content])
        boundary = secrets.token_hex(16)
        # "./" keeps a side file that is called "scene" from passing for the main one.
        parts = [("scene", self.name, self.content)]
        parts += [("./" + name, name, content) for name, content in self.side_files.items()]
        pieces = []
        for part, name, content in parts:
            disposition = f'form-data; name="{_escape(part)}"; filename="{_escape(name)}"'
            head = f"\r\n--{boundary}\r\nContent-Disposition: {disposition}\r\n\r\n"
            pieces += [head.encode(), content]
        pieces.append(f"\r\n--{boundary}--\r\n".encode())
        return Body(f"multipart/form-data; boundary={boundary}", pieces)

    def moved_into(self, folder: str) -> "Upload":
        """Deep enough that no ".." leads out of the folder."""
        depth = 1 + max((name.count("../") for name in self.side_files), default=0)
        prefix = f"{folder}/" * depth
        side_files = {prefix + name: content for name, content in self.side_files.items()}
        return Upload(prefix + self.name, self.content, side_files)


def read_files(files: Mapping[str, Source] | None) -> dict[str, bytes]:
    return {
        posixpath.normpath(name): source if isinstance(source, bytes) else Path(source).read_bytes()
        for name, source in (files or {}).items()
    }


def read_upload(
    source: Source, files: Mapping[str, Source] | None
) -> tuple[Upload, dict[str, Any]]:
    """Also returns the main file's JSON. A path brings the side files that `files` lacks."""
    side_files = read_files(files)
    if isinstance(source, bytes):
        return Upload("scene", source, side_files), _parse(source)
    path = Path(source)
    content = path.read_bytes()
    document = _parse(content)
    _gather_side_files(path.parent, path.name, document, side_files)
    return Upload(path.name, content, side_files), document


def _parse(content: bytes) -> dict[str, Any]:
    """The JSON of a scene, glTF or GLB. Empty for anything else, which the server will explain."""
    try:
        if content.startswith(b"glTF"):
            (length,) = struct.unpack_from("<I", content, 12)
            content = content[20 : 20 + length]
        document = json.loads(content)
    except (ValueError, struct.error):
        return {}
    return document if isinstance(document, dict) else {}


def _gather_side_files(
    folder: Path, name: str, document: dict[str, Any], found: dict[str, bytes]
) -> None:
    for reference in _references(document):
        if not isinstance(reference, str) or reference.startswith("data:"):
            continue
        # URIs are percent-encoded, but many exporters write names as they are.
        for spelling in unquote(reference), reference:
            relative = spelling.replace("\\", "/")
            if urlsplit(relative).scheme or posixpath.isabs(relative):
                break
            side_name = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
            if side_name in found:
                break
            if os.path.isfile(folder / side_name):
                found[side_name] = (folder / side_name).read_bytes()
                if side_name.lower().endswith((".gltf", ".glb")):
                    _gather_side_files(folder, side_name, _parse(found[side_name]), found)
                break


def _references(document: dict[str, Any]) -> Iterator[object]:
    for entries in document.get("buffers"), document.get("images"):
        if isinstance(entries, list):
            yield from (entry.get("uri") for entry in entries if isinstance(entry, dict))
    for item in objects_in(document.get("objects")):
        yield item.get("file")
        if isinstance(material := item.get("material"), dict):
            yield material.get("texture")


def _escape(name: str) -> str:
    """As browsers do, for what would end the header early."""
    return name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")
