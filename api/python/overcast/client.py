"""The client: renders, and assets that are sent again when a server lacks them."""

import itertools
import json
import os
from collections.abc import Mapping
from typing import Any, TypeVar

from .comparing import Comparison, comparison_body, read_comparison
from .errors import OvercastError
from .replies import Asset, Frame, read_asset, read_frames
from .scenes import asking_for_arrays, places_of_sources, to_json, to_query
from .transport import Reply, Transport
from .uploads import UNNAMED, Source, Upload, read_files, read_upload

Scene = Mapping[str, Any] | Source
Files = Mapping[str, Source] | None
Self = TypeVar("Self", bound="Client")

DEFAULT_OUTPUTS = ("color", "ao")
UPLOAD_ROUNDS = 2


class Client:
    """Talks to one server, or to replicas behind one URL. Threads may share it.

    `timeout` is the seconds that the connection may stay silent, `retries` is how often a 503 is
    tried again, and `headers` go with every request. So does `token`, as a bearer token; it
    defaults to the variable OVERCAST_TOKEN.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        timeout: float = 130,
        retries: int = 3,
        headers: Mapping[str, str] | None = None,
        token: str | None = None,
    ) -> None:
        headers = dict(headers or {})
        token = (os.environ.get("OVERCAST_TOKEN", "") if token is None else token).strip()
        if token and "authorization" not in map(str.lower, headers):
            headers["Authorization"] = f"Bearer {token}"
        self._transport = Transport(url, timeout, retries, headers)
        self._uploads: dict[str, Upload] = {}
        # In a fixed rhythm, a round-robin balancer could give every upload to the same replica.
        self._upload_repeats = itertools.cycle((1, 2, 3))

    def render(
        self, scene: Scene, /, *, filename: str | None = None, files: Files = None, **options: Any
    ) -> Frame:
        """Renders a scene, or a file given by its path or content, through one camera.

        `filename` tells the format of OBJ, STL, PLY or DAE content. `files` are side files by
        relative path. `options` override the scene's, key by key.
        """
        frames = self._render(scene, filename, files, options)
        if "" not in frames:
            raise ValueError("this scene has named cameras; call render_cameras")
        return frames[""]

    def render_cameras(
        self, scene: Scene, /, *, filename: str | None = None, files: Files = None, **options: Any
    ) -> dict[str, Frame]:
        """As `render`, for a scene or options with `cameras`. Returns the frames by name."""
        frames = self._render(scene, filename, files, options)
        if "" in frames:
            raise ValueError('this scene has no "cameras"; add them, or call render')
        return frames

    def upload(self, file: Source, /, *, filename: str | None = None, files: Files = None) -> Asset:
        """Stores a model or picture on the server, and keeps its bytes to send again if need be."""
        upload, _ = read_upload(file, filename, files, {})
        asset = self._store(upload)
        self._uploads[asset.id] = upload
        return asset

    def forget(self, asset: Asset) -> None:
        """Frees the bytes that `upload` kept. The server's copy stays until it is evicted."""
        self._uploads.pop(asset.id, None)

    def compare(self, expected: Source, actual: Source, /, **thresholds: Any) -> Comparison:
        """Compares two PNG, JPEG or WebP files, given by their paths or contents."""
        target = f"/v1/compare?{to_query(json.loads(to_json(thresholds)))}"
        body = comparison_body(expected, actual)
        return read_comparison(self._transport.request("POST", target, body))

    def info(self) -> dict[str, Any]:
        """The server's version, device, defaults, limits and cache."""
        return dict(json.loads(bytes(self._transport.request("GET", "/v1/info").body)))

    def close(self) -> None:
        self._transport.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _store(self, upload: Upload) -> Asset:
        return read_asset(self._transport.request("POST", "/v1/assets", upload.body()))

    def _render(
        self, scene: Scene, filename: str | None, files: Files, options: dict[str, Any]
    ) -> dict[str, Frame]:
        options = json.loads(to_json(asking_for_arrays(options)))
        if isinstance(scene, Mapping):
            upload, is_scene_json = _scene_upload(scene, read_files(files)), True
        else:
            upload, document = read_upload(scene, filename, files, options)
            # Only glTF has "asset" at the top.
            if is_scene_json := bool(document) and "asset" not in document:
                upload = _scene_upload(document, upload.side_files)
            else:
                options = asking_for_arrays({"outputs": DEFAULT_OUTPUTS, **options})
        return read_frames(self._post_until_assets_are_held(upload, options, is_scene_json))

    def _post(self, scene: Upload, options: dict[str, Any]) -> Reply:
        return self._transport.request("POST", f"/v1/render?{to_query(options)}", scene.body())

    def _post_until_assets_are_held(
        self, scene: Upload, options: dict[str, Any], is_scene_json: bool
    ) -> Reply:
        for _ in range(UPLOAD_ROUNDS):
            try:
                return self._post(scene, options)
            except OvercastError as error:
                if error.code != "unknown_asset" or not self._uploads.keys() >= set(error.ids):
                    raise
                missing = [self._uploads[asset_id] for asset_id in error.ids]
            repeats = next(self._upload_repeats)
            for upload in missing:
                for _ in range(repeats):
                    self._store(upload)
        # Uploads reach other replicas, or evict each other. One whole request needs neither.
        content, side_files = scene.content, scene.side_files | self._assets_to_files(options)
        if is_scene_json:
            document = json.loads(content)
            side_files |= self._assets_to_files(document)
            content = to_json(document).encode()
        return self._post(Upload(scene.name, content, side_files), options)

    def _assets_to_files(self, document: dict[str, Any]) -> dict[str, bytes]:
        """Makes `document` name files in place of our assets, and returns those files."""
        files: dict[str, bytes] = {}
        for holder, key in list(places_of_sources(document)):
            if upload := self._uploads.get(str(holder[key])):
                moved = upload.moved_into(holder[key].removeprefix("sha256:"))
                if key == "asset":
                    del holder[key]
                holder["file" if key == "asset" else key] = moved.name.replace("%", "%25")
                files |= {moved.name: moved.content, **moved.side_files}
        return files


def _scene_upload(scene: Mapping[str, Any], side_files: dict[str, bytes]) -> Upload:
    document = asking_for_arrays({"outputs": DEFAULT_OUTPUTS, **scene})
    return Upload(UNNAMED, to_json(document).encode(), side_files)
