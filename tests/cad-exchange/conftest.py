"""The tests run against the source package with the reference applied, as the verifier does."""

import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from hypothesis import settings

from cadharness import documents

TASK = Path(__file__).parents[2] / "solutions/cad-exchange"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def task():
    return TASK


@pytest.fixture(scope="session")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree("/opt/cadquery/cadquery", folder / "cadquery")
    subprocess.run(["sh", TASK / "solution/solve.sh"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def cq(solved):
    sys.path.insert(0, str(solved))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import cadquery
    documents.set_up()
    return cadquery


@pytest.fixture(autouse=True)
def no_unexpected_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        warnings.simplefilter("ignore", DeprecationWarning)  # From upstream's use of pyparsing.
        yield


@pytest.fixture(params=["step", "xml", "xbf"])
def extension(request):
    return request.param


@pytest.fixture
def trip(cq, tmp_path, extension):
    def there_and_back(assembly, **options):
        assembly.export(tmp_path / f"model.{extension}", **options)
        return cq.Assembly.load(tmp_path / f"model.{extension}")

    return there_and_back


@pytest.fixture
def box(cq):
    return cq.Solid.makeBox(1, 2, 3)


@pytest.fixture
def pair(cq, box):
    assembly = cq.Assembly(name="pair").add(box, name="left", color=cq.Color("red"))
    return assembly.add(box, name="right", loc=cq.Location(5, 0, 0), color=cq.Color("blue"))
