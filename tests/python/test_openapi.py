"""Schemathesis writes requests from our OpenAPI document, and holds the replies to it."""

import subprocess
import sys
from pathlib import Path

from running import serving

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)


def test_no_request_gives_a_5xx_or_departs_from_the_document(tmp_path):
    # Small limits keep each render far from the timeout, which is a 504.
    small = ("--max-image-side", "16", "width=8", "height=8", "bake.size=8", "--log", "errors")
    with serving(*small) as url:
        result = subprocess.run(
            [
                *(Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"),
                *("--checks", ",".join(CHECKS), "--seed", "1"),
                *("--phases", "fuzzing", "--max-examples", "10"),
                *("--suppress-health-check", "all"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
    print(result.stdout[-6000:])
    assert result.returncode == 0
    assert " passed" in result.stdout
