import os
import re
import shutil
import subprocess
import venv

import pytest

from emlin.platform.local.binaries import find_nats
from emlin.platform.settings import Settings
from tests.deploy.files import ROOT, build_context, copied, stages

PACKAGES = {
    "docker-compose": "docker-compose>=2.30",
    "etcd": "etcd",
    "kube-apiserver": "kubernetes-server>=1.30",
    "kubectl": "kubernetes-client>=1.30",
    "psql": "postgresql>=15",
}


@pytest.fixture(scope="session")
def tool():
    """Finds a program, after getting it from conda-forge if this machine lacks it."""
    prefix = Settings().servers / "deploy-tools"

    def find(name):
        return shutil.which(name, path=f"{prefix}/bin{os.pathsep}{os.environ['PATH']}")

    if not all(map(find, PACKAGES)):  # All of them then, so that kubectl matches its server.
        assert shutil.which("micromamba"), f"install micromamba, or else {', '.join(PACKAGES)}"
        verb = "install" if prefix.exists() else "create"
        subprocess.run(["micromamba", verb, "-y", "-p", prefix, "-c", "conda-forge", *PACKAGES.values()], check=True)
    return find


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    """The folder of programs that the Dockerfile's build stage makes, when its steps are run in an empty folder."""
    root, context = tmp_path_factory.mktemp("image"), build_context()
    venv.create(root / "python", with_pip=True, symlinks=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment["PATH"] = f"{root}/python/bin{os.pathsep}{os.defpath}"
    for instruction, rest in stages()[0]:
        if instruction == "WORKDIR":
            (folder := root / rest.lstrip("/")).mkdir()
        elif instruction == "RUN":
            subprocess.run(re.sub(r"(?<= )/", f"{root}/", rest), shell=True, cwd=folder, env=environment, check=True)
        elif instruction == "COPY":
            sources, target = copied(rest)
            for source in sources:
                for path in (ROOT / each for each in context if f"{each}/".startswith(f"{source}/")):
                    if path.is_file():
                        copy = (
                            folder / target / (path.name if path == ROOT / source else path.relative_to(ROOT / source))
                        )
                        copy.parent.mkdir(parents=True, exist_ok=True)
                        shutil.copy(path, copy)
                        copy.chmod(0o600)  # As in a clone that was made under umask 077.
    for left_behind in (folder, root / "wheels", root / "python"):
        shutil.rmtree(left_behind)
    (root / "opt/emlin/bin/nats-server").symlink_to(find_nats(Settings()))
    return root / "opt/emlin/bin"
