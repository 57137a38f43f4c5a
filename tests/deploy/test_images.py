"""What can be known of the images without an engine to build them."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.rig.weights import ROOT


def test_every_dependency_is_pinned_within_its_range_and_there_is_one_opencv():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"^(\S+)==(\S+)$", (ROOT / "deploy/constraints.txt").read_text(), re.MULTILINE))
    extras = project["optional-dependencies"]
    for needed in map(Requirement, project["dependencies"] + extras["cpu"] + extras["models"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier
    assert [name for name in pins if name.startswith("opencv")] == ["opencv-python-headless"]


@pytest.mark.parametrize("name", ["Dockerfile", "Dockerfile.gpu"])
def test_no_image_runs_as_root_or_needs_a_file_that_the_context_leaves_out(name):
    text = (ROOT / "deploy" / name).read_text()
    stages = [stage for stage in text.split("\nFROM ") if "\nCMD " in stage]
    assert stages and all("\nUSER 10001\n" in stage for stage in stages)
    let_in = re.findall(r"^!(.+)$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert set(re.findall(r"deploy/\S+", text)) <= set(let_in)
    assert all((ROOT / path).exists() for path in let_in)
