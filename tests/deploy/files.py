"""Reading the deployment's files."""

import shlex
import subprocess
from pathlib import Path

import yaml
from docker.utils.build import exclude_paths

ROOT = Path(__file__).parents[2]
K8S = ROOT / "deploy/k8s"


def stages():
    """The Dockerfile, as a list of (instruction, rest) for each stage."""
    found = []
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        if line and not line.startswith("#"):
            instruction, _, rest = line.partition(" ")
            if instruction == "FROM":
                found.append([])
            found[-1].append((instruction, rest))
    return found


def image_environment():
    return dict(rest.split("=", 1) for instruction, rest in stages()[-1] if instruction == "ENV")


def build_context():
    """The paths that .dockerignore lets through."""
    return exclude_paths(str(ROOT), (ROOT / ".dockerignore").read_text().splitlines())


def copied(rest):
    *sources, target = shlex.split(rest)
    return sources, target


def files_in(stage):
    """The text of each file that a stage copies from the clone, by its path in the image."""
    copies = [copied(rest) for instruction, rest in stage if instruction == "COPY" and not rest.startswith("--from")]
    return {folder + Path(file).name: (ROOT / file).read_text() for files, folder in copies for file in files}


def objects(text):
    return [item for document in yaml.safe_load_all(text) for item in document.get("items", [document])]


def values_of(key, tree):
    """At any depth."""
    if isinstance(tree, dict):
        if key in tree:
            yield tree[key]
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from values_of(key, branch)


def new_passwords(path):
    subprocess.run(["sh", ROOT / "scripts/passwords.sh", path], check=True)
    return dict(line.split("=", 1) for line in path.read_text().splitlines())


def certify(folder, name):
    """Writes tls.crt and tls.key for a name such as DNS:host or IP:address, and the ca.crt that signed them."""
    folder.mkdir(parents=True, exist_ok=True)
    new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1"]
    authority = "-subj /CN=authority -keyout ca.key -out ca.crt -addext keyUsage=keyCertSign"
    server = "-subj /CN=nats -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE"
    for options in (authority, f"{server} -addext subjectAltName={name}"):
        subprocess.run([*new, *options.split()], cwd=folder, check=True, capture_output=True)
    return folder / "ca.crt"
