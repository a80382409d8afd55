"""How far the regression suite's pictures move on other instruction sets and another Mesa.

OTHER_PROGRAM may hold a command that runs another build, such as one in a newer distribution. It
must see the temporary folder. Emulated CPUs need valgrind and qemu-user.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import regression_suite
from running import PROGRAM
from tables import heading, line

# Embree takes its instruction set only from the text that makes its device.
EMBREE_SHIM = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
void *rtcNewDevice(const char *config) {
    char text[256];
    snprintf(text, sizeof text, "%s,verbose=1,isa=%s", config, getenv("EMBREE_ISA"));
    return ((void *(*)(const char *))dlsym(RTLD_NEXT, "rtcNewDevice"))(text);
}
"""
EMULATED_SIZE = ("width=160", "height=120")


@dataclass(frozen=True)
class Variant:
    name: str
    proof: str = ""
    """What its output or its record of origin must match, to show that it took effect."""
    variables: dict[str, str] = field(default_factory=dict)
    program: tuple[str, ...] = (str(PROGRAM),)
    flags: tuple[str, ...] = ()
    size: tuple[str, ...] = ()


def variants(folder: Path) -> list[Variant]:
    shim = str(folder / "shim.so")
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", shim]
    subprocess.run(compiler, input=EMBREE_SHIM, text=True, check=True)
    found = [
        Variant("Our kernels on SSE2", flags=("--kernels", "portable")),
        Variant(
            "glibc without AVX2 and FMA",
            variables={"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX512F"},
        ),
        Variant("llvmpipe on 128-bit vectors", "128 bits", {"LP_NATIVE_VECTOR_WIDTH": "128"}),
    ]
    for isa in "sse4.1", "sse2":
        variables = {"GALLIUM_OVERRIDE_CPU_CAPS": isa, "GALLIUM_DUMP_CPU": "1"}
        found.append(Variant(f"llvmpipe on {isa.upper()}", "has_avx = 0", variables))
    for isa in "avx2", "sse2":
        variables = {"LD_PRELOAD": shim, "EMBREE_ISA": isa}
        found.append(Variant(f"Embree on {isa.upper()}", rf"{isa.upper()} +\(supported", variables))
    if other := os.environ.get("OTHER_PROGRAM"):
        found.append(Variant("OTHER_PROGRAM", program=tuple(shlex.split(other))))
    # Not qemu for AVX2: in 7.2 its gathers ignore an index in register 4.
    for cpu, bits, emulator in (
        ("Haswell", 256, ("valgrind", "--quiet", "--tool=none")),
        ("Nehalem", 128, ("qemu-x86_64", "-cpu", "Nehalem")),
    ):
        if shutil.which(emulator[0]):
            name, program = f"Emulated {cpu}, 160x120", (*emulator, str(PROGRAM))
            found.append(Variant(name, f"{bits} bits", program=program, size=EMULATED_SIZE))
    return found


def render_suite(folder: Path, variant: Variant) -> Path:
    scenes = regression_suite.scenes()
    if variant.size:  # The importer's child process cannot start under valgrind.
        scenes = {name: scene for name, scene in scenes.items() if ".obj" not in json.dumps(scene)}
    regression_suite.write(folder, scenes)
    command = [*variant.program, "check", str(folder), "--update", "-o", str(folder / "out")]
    # A shader that was compiled for this CPU would hide the difference.
    variables = os.environ | variant.variables | {"MESA_SHADER_CACHE_DISABLE": "true"}
    run = subprocess.run(
        [*command, *variant.flags, *variant.size], env=variables, capture_output=True, text=True
    )
    if run.returncode:
        raise RuntimeError(f"{variant.name}: {run.stdout}{run.stderr}")
    origin = (folder / "baselines/origin.json").read_text()
    if not re.search(variant.proof, run.stdout + run.stderr + origin):
        raise RuntimeError(f"{variant.name} did not take effect")
    return folder / "baselines"


def report(name: str, native: Path, other: Path) -> bool:
    """Whether every image passes the default verdict."""
    found, same_bytes = [], 0
    for path in native.rglob("*.png"):
        twin = other / path.relative_to(native)
        same_bytes += path.read_bytes() == twin.read_bytes()
        run = subprocess.run([PROGRAM, "compare", path, twin], capture_output=True)
        found.append(json.loads(run.stdout))

    def worst(kind: str, key: str) -> str:
        return str(max(each[key] for each in found if each["kind"] == kind))

    passed = sum(each["match"] for each in found)
    row = line(
        name,
        f"{passed} of {len(found)}",
        str(sum(each["differing_pixels"] == 0 for each in found)),
        str(same_bytes),
        *(
            worst("picture", key)
            for key in ("differing_pixels", "outliers", "largest_spot", "max_error")
        ),
        worst("depth", "max_error"),
        worst("label", "differing_pixels"),
    )
    print(row, flush=True)
    return passed == len(found)


def main() -> str | None:
    counts = "Images that pass", "Same pixels", "Same bytes"
    worst = "Differing pixels", "Outliers", "Largest spot", "Largest error"
    print("The last six columns give the worst image.\n")
    print(heading("Variant", *counts, *worst, "Depth error, mm", "Wrong labels"), flush=True)
    natives: dict[tuple[str, ...], Path] = {}
    passes = True
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        for index, variant in enumerate(variants(root)):
            if variant.size not in natives:
                native = Variant("Native", size=variant.size)
                natives[variant.size] = render_suite(root / f"native-{index}", native)
            other = render_suite(root / str(index), variant)
            passes &= report(variant.name, natives[variant.size], other)
    return None if passes else "The default verdict failed a variant."


if __name__ == "__main__":
    sys.exit(main())
