"""The client: renders, and assets that are sent again when a server lacks them."""

import itertools
import json
from collections.abc import Mapping
from typing import Any, TypeVar

from .errors import OvercastError
from .replies import Asset, Frame, read_asset, read_frames
from .scenes import asking_for_arrays, objects_in, to_json, to_query
from .transport import Reply, Transport
from .uploads import Source, Upload, read_files, read_upload

Scene = Mapping[str, Any] | Source
Self = TypeVar("Self", bound="Client")

DEFAULT_OUTPUTS = ("color", "ao")
UPLOAD_ROUNDS = 2


class Client:
    """Talks to one server, or to replicas behind one URL. Threads may share it.

    `timeout` is the seconds that the connection may stay silent, `retries` is how often a 503 is
    tried again, and `headers` go with every request.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        timeout: float = 130,
        retries: int = 3,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._transport = Transport(url, timeout, retries, headers or {})
        self._uploads: dict[str, Upload] = {}
        # In a fixed rhythm, a round-robin balancer could give every upload to the same replica.
        self._upload_repeats = itertools.cycle((1, 2, 3))

    def render(
        self, scene: Scene, /, *, files: Mapping[str, Source] | None = None, **options: Any
    ) -> Frame:
        """Renders a scene, or a file given by its path or content, through one camera.

        `files` are side files by relative path. `options` override the scene's, key by key.
        """
        frames = self._render(scene, files, options)
        if "" not in frames:
            raise ValueError("this scene has named cameras; call render_cameras")
        return frames[""]

    def render_cameras(
        self, scene: Scene, /, *, files: Mapping[str, Source] | None = None, **options: Any
    ) -> dict[str, Frame]:
        """As `render`, for a scene or options with `cameras`. Returns the frames by name."""
        frames = self._render(scene, files, options)
        if "" in frames:
            raise ValueError('this scene has no "cameras"; add them, or call render')
        return frames

    def upload(self, model: Source, /, *, files: Mapping[str, Source] | None = None) -> Asset:
        """Stores a glTF or GLB on the server, and keeps its bytes to send again if need be."""
        upload, _ = read_upload(model, files)
        asset = self._store(upload)
        self._uploads[asset.id] = upload
        return asset

    def forget(self, asset: Asset) -> None:
        """Frees the bytes that `upload` kept. The server's copy stays until it is evicted."""
        self._uploads.pop(asset.id, None)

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
        self, scene: Scene, files: Mapping[str, Source] | None, options: dict[str, Any]
    ) -> dict[str, Frame]:
        if isinstance(scene, Mapping):
            upload = _scene_upload(scene, read_files(files))
        else:
            upload, document = read_upload(scene, files)
            # Only glTF has "asset" at the top.
            if document and "asset" not in document:
                upload = _scene_upload(document, upload.side_files)
            else:
                options = {"outputs": DEFAULT_OUTPUTS, **options}
        target = f"/v1/render?{to_query(asking_for_arrays(options))}"
        return read_frames(self._post_until_assets_are_held(target, upload))

    def _post_until_assets_are_held(self, target: str, scene: Upload) -> Reply:
        for _ in range(UPLOAD_ROUNDS):
            try:
                return self._transport.request("POST", target, scene.body())
            except OvercastError as error:
                if error.code != "unknown_asset" or not self._uploads.keys() >= set(error.ids):
                    raise
                missing = [self._uploads[asset_id] for asset_id in error.ids]
            repeats = next(self._upload_repeats)
            for upload in missing:
                for _ in range(repeats):
                    self._store(upload)
        # Uploads reach other replicas, or evict each other. One whole request needs neither.
        return self._transport.request("POST", target, self._with_assets_inside(scene).body())

    def _with_assets_inside(self, scene: Upload) -> Upload:
        document = json.loads(scene.content)
        side_files = dict(scene.side_files)
        for item in objects_in(document["objects"]):
            if upload := self._uploads.get(item.get("asset", "")):
                model = upload.moved_into(item.pop("asset").removeprefix("sha256:"))
                item["file"] = model.name.replace("%", "%25")
                side_files |= {model.name: model.content, **model.side_files}
        return Upload(scene.name, to_json(document).encode(), side_files)


def _scene_upload(scene: Mapping[str, Any], side_files: dict[str, bytes]) -> Upload:
    document = asking_for_arrays({"outputs": DEFAULT_OUTPUTS, **scene})
    return Upload("scene", to_json(document).encode(), side_files)
