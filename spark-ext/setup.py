"""Puts spark-tensor.jar into the wheel, and first has Maven build it if the sources are newer."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

HERE = Path(__file__).absolute().parent
JAR = HERE / "target" / "spark-tensor.jar"


class BuildWithJar(build_py):
    def run(self) -> None:
        super().run()
        sources = (
            path for module in (HERE, HERE.parent / "arrow-bridge") for path in module.glob("src/main/**/*.java")
        )
        if not JAR.exists() or any(path.stat().st_mtime > JAR.stat().st_mtime for path in sources):
            if not (maven := shutil.which("mvn")):
                raise SystemExit(
                    "building spark-tensor from its sources needs Maven and a JDK 17; or install its wheel"
                )
            options = ["-B", "-q", "-pl", "spark-ext", "-am", "-Dmaven.test.skip", "-Dlint.skip"]
            subprocess.run([maven, *options, "package"], cwd=HERE.parent, check=True)
        self.copy_file(str(JAR), str(Path(self.build_lib, "spark_tensor")))


setup(cmdclass={"build_py": BuildWithJar})
