#!/usr/bin/env python3
"""Checks the GPU back end on this host, prints a table, and saves it as JSON. See docs/gpu.md.

Exits with 0 if all pass, with 1 if one does not, and with 2 if there is no GPU to check.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "jobs/src/test/conformance/cases"
FORMS = ("local", "column", "distributed")
# With these, floats too must have the CPU's bits.
EXACT = {"add", "sub", "mul", "div", "where", "gather", "index_select", "take", "masked_select", "sort", "shuffle"}
INJECTED = "spark.tensor.gpu.failEvery=7"
ELEMENTWISE_MIB = 3 * 500_000 * 256 * 4 / 2**20
RESIDENT_SCALE = 14  # 21.5 GB
LARGE_BLOCKS = ("--block", "65536,256")
VERDICTS = {True: "pass", False: "FAIL", None: ""}


class Row(NamedTuple):
    check: str
    found: str
    wanted: str
    passed: bool | None  # None for a figure without a target


class Run(NamedTuple):
    output: str
    metrics: dict[str, int]


def at_least(check: str, found: float, wanted: float) -> Row:
    return Row(check, f"{found:.2f}", f">= {wanted}", found >= wanted)


def figure(check: str, found: float) -> Row:
    return Row(check, f"{found:.2f}", "", None)


def none(check: str, found: int) -> Row:
    return Row(check, str(found), "0", found == 0)


def execute(command: list[str], allowed: tuple[int, ...] = (0,)) -> str:
    print("running", " ".join(command[:4]), "...", file=sys.stderr)
    process = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if process.returncode not in allowed or not process.stdout:
        raise RuntimeError(f"exit {process.returncode}")
    return process.stdout


class Checks:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch

    def launch(self, words: list[str], backend: str, *settings: str) -> Run:
        """Runs the command, and reads what Spark's CSV sink reported last."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        sink = "spark.metrics.conf.*.sink.csv"
        command = [str(ROOT / "jobs/bin/spark-tensor"), *words]
        for setting in (
            f"spark.tensor.backend={backend}",
            f"{sink}.class=org.apache.spark.metrics.sink.CsvSink",
            f"{sink}.directory={folder}",
            f"{sink}.period=3600",
            *self.options.conf,
            *settings,
        ):
            command += ["--conf", setting]
        output = execute(command, allowed=(0, 1) if words[0] == "verify" else (0,))
        files = folder.glob("*.sparktensor.*.csv")
        return Run(output, {file.name.split(".")[-2]: int(file.read_text().split(",")[-1]) for file in files})

    def verify(self, form: str, backend: str, *settings: str) -> tuple[Run, dict[str, Any]]:
        results = Path(tempfile.mkdtemp(dir=self.scratch)) / "results.jsonl"
        words = ["verify", *map(str, self.options.cases), "--form", form, "--results", str(results)]
        run = self.launch(words, backend, *settings)
        # Numbers stay text, so that -0.0 differs from 0.0.
        lines = (json.loads(line, parse_float=str, parse_constant=str) for line in results.read_text().splitlines())
        return run, {line["id"]: line for line in lines}

    def bench(self, words: list[str], backend: str, *settings: str) -> tuple[dict[str, Any], dict[str, int]]:
        run = self.launch(
            ["bench", *words, "--warm-only", "--json", "--python", self.options.python], backend, *settings
        )
        return {line["system"]: line for line in map(json.loads, run.output.splitlines())}, run.metrics

    def answers(self) -> Iterator[Row]:
        for form in FORMS:
            run, on_gpu = self.verify(form, "gpu")
            totals = run.output.splitlines()[-1]
            yield Row(f"verify, {form}", totals, "0 failed", totals.endswith(" 0 failed"))
            _, on_cpu = self.verify(form, "cpu")
            differing = [case for case, line in on_cpu.items() if is_exact(line) and line != on_gpu[case]]
            yield none(" ".join(["  exact results unlike the CPU's", *differing[:3]]), len(differing))
            if form != "local":
                yield at_least("  MB sent to the device", run.metrics["bytes_to_device"] / 1e6, 0.01)
                yield none("  fallbacks of sorts, scans and searches", run.metrics["fallback_line_too_long"])

    def memory(self) -> Iterator[Row]:
        _, undisturbed = self.verify("distributed", "gpu")
        run, disturbed = self.verify("distributed", "gpu", INJECTED)
        yield none("results that injected failures change", sum(disturbed[c] != undisturbed[c] for c in undisturbed))
        yield at_least("  failures", run.metrics["out_of_memory"], 1)
        yield none("  values left on the device", run.metrics["device_values"])

        words = ["elementwise", "--runs", "1"]
        roomy, _ = self.bench(words, "gpu")
        tight, metrics = self.bench(words, "gpu", INJECTED, f"spark.tensor.gpu.poolMiB={int(ELEMENTWISE_MIB / 4)}")
        found, wanted = tight["spark-tensor"]["error"], roomy["spark-tensor"]["error"]
        yield Row("error of a sum in a pool of a quarter", str(found), str(wanted), found == wanted)
        yield none("  values left on the device", metrics["device_values"])

    def kernel(self) -> Iterator[Row]:
        jars = [ROOT / "jobs/target/spark-tensor-jobs.jar", ROOT / "gpu-udf/target/spark-tensor-gpu.jar"]
        lists = [ROOT / "gpu-udf/target/gpu.classpath", ROOT / "jobs/target/spark.classpath"]
        classpath = os.pathsep.join([*map(str, jars), *(file.read_text().strip() for file in lists)])
        java = str(Path(os.environ["JAVA_HOME"], "bin/java")) if os.environ.get("JAVA_HOME") else "java"
        flags = ["-Xmx4g", "--add-modules=jdk.incubator.vector", "-cp"]
        ours = json.loads(execute([java, *flags, classpath, "io.sparktensor.gpu.KernelRate"]))
        yield at_least("fused kernel / device-to-device copy", ours["shareOfCopyRate"], 0.7)
        systems, _ = self.bench(["elementwise", "--peers"], "gpu")
        yield at_least("fused kernel / eager PyTorch", systems["pytorch-cuda"]["seconds"] / ours["seconds"], 1.5)

    def speed(self) -> Iterator[Row]:
        resident = ["--scale", str(RESIDENT_SCALE), *LARGE_BLOCKS]
        workloads = [
            (["elementwise", *resident], 10),
            (["special", *resident], 10),
            (["qr-r"], 3),
            (["cholesky", "--scale", "4"], 2),  # a side of 16384, as in the next
            (["matmul", "--scale", "16"], 2),
        ]
        for words, wanted in workloads:
            systems, _ = self.bench([*words, "--peers", "--runs", "3"], "gpu", "spark.tensor.gpu.cachePercent=80")
            gpu, cpu = systems["spark-tensor"]["seconds"], systems["spark-tensor-cpu"]["seconds"]
            yield at_least(f"{words[0]}: speed / our CPU path", cpu / gpu, wanted)
            yield figure("  speed / PyTorch on the GPU", systems["pytorch-cuda"]["seconds"] / gpu)
            uncached, _ = self.bench(words, "gpu", "spark.tensor.gpu.cachePercent=0")
            yield figure("  with transfers, speed / our CPU path", cpu / uncached["spark-tensor"]["seconds"])
            mixed, _ = self.bench(words, "mixed", "spark.tensor.gpu.cachePercent=80")
            yield figure("  speed of mixed / the better back end", min(gpu, cpu) / mixed["spark-tensor"]["seconds"])


def is_exact(line: dict[str, Any]) -> bool:
    return line["id"].rsplit("-", 1)[0] in EXACT or "float" not in json.dumps(line.get("outputs"))


def main() -> int:
    parts = ["answers", "memory", "kernel", "speed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=["answers", "kernel"])
    parser.add_argument("--report", type=Path, default=Path("gpu-report.json"), help="where the findings are saved")
    parser.add_argument("--cases", nargs="+", type=Path, default=sorted(CASES.glob("*.jsonl")))
    parser.add_argument("--python", default=sys.executable, help="a Python that has PyTorch with CUDA")
    parser.add_argument("--conf", action="append", default=[], metavar="KEY=VALUE", help="a setting for every run")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        checks = Checks(options, Path(scratch))
        try:
            host = checks.launch(["doctor"], "gpu").output
        except RuntimeError:
            print("check_gpu: the GPU back end cannot run; spark-tensor doctor says why", file=sys.stderr)
            return 2
        print(host)
        for part in options.only:
            try:
                for row in getattr(checks, part)():
                    rows.append(row)
            except (RuntimeError, OSError, KeyError, ValueError) as failure:
                rows.append(Row(f"the rest of '{part}'", repr(failure), "a result", False))
    options.report.write_text(json.dumps({"host": host, "checks": [row._asdict() for row in rows]}, indent=1))
    width = max(len(row.check) for row in rows)
    print(f"{'check':{width}}  {'found':>24}  {'wanted':>24}")
    for row in rows:
        print(f"{row.check:{width}}  {row.found:>24}  {row.wanted:>24}  {VERDICTS[row.passed]}")
    return 1 if any(row.passed is False for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
