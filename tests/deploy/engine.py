"""Runs containers' commands as plain processes, for want of a container engine.

Each pod gets a loopback address and a folder. Only addresses and mounted paths are changed in what it is given.
"""

import os
import random
import re
import subprocess
from pathlib import Path

from emlin.platform.local.child import Child
from tests.deploy.files import image_environment

_MOUNTED = re.compile(r"(?<![\w.])/(?:etc|run|var/lib)/(?:nats|tls|emlin)\b")


class FakeEngine:
    def __init__(self, folder, image):
        self.folder, self.image = folder, image
        self.routes = {}  # What to put in place of each name of a server.
        self.containers = {}
        self._network, self._pods = f"127.{random.randrange(1, 255)}.{random.randrange(255)}", {}

    def address(self, pod):
        return self._pods.setdefault(pod, f"{self._network}.{len(self._pods) + 1}")

    def path(self, pod, inside):
        return self.folder / pod / inside.lstrip("/")

    def moved(self, pod, text):
        def outside(inside):
            path = self.path(pod, inside[0])
            return str(path) if path.exists() else "/dev/null/not-mounted"

        changes = self.routes | {"0.0.0.0": self.address(pod), "//127.0.0.1:": f"//{self.address(pod)}:"}
        text = re.sub("|".join(map(re.escape, changes)), lambda name: changes[name[0]], text)
        return _MOUNTED.sub(outside, text)

    def mount(self, pod, mounts):
        """By path: a file's text, or None for a folder."""
        for inside, text in mounts.items():
            self.path(pod, inside if text is None else str(Path(inside).parent)).mkdir(parents=True, exist_ok=True)
        for inside, text in mounts.items():
            if text is not None:
                self.path(pod, inside).write_text(self.moved(pod, text))

    def start(self, pod, name, command, environment):
        command, environment = self._prepared(pod, command, environment)
        child = Child(name, command, self.folder / f"{pod}.{name}.log", environment, cwd=self.folder)
        self.containers[pod, name] = child
        child.start()

    def run(self, pod, command, environment):
        command, environment = self._prepared(pod, command, environment)
        return subprocess.run(command, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=120)

    def logs(self):
        return "\n".join(path.read_text() for path in self.folder.glob("*.log"))

    def close(self):
        for child in reversed(self.containers.values()):
            child.stop(timeout=0)

    def _prepared(self, pod, command, environment):
        environment = {name: self.moved(pod, value) for name, value in (image_environment() | environment).items()}
        environment |= {"PATH": f"{self.image}{os.pathsep}{os.defpath}", "HOME": str(self.folder)}
        return [self.moved(pod, word) for word in command], environment
