"""Times fuseopt beside cp and other optimizers, and holds it to its goals. A full run rewrites docs/speed.md."""

import argparse
import os
import re
import sys
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import chart
import workloads
from measure import Command, Cost, run_once, side_by_side
from peers import PEERS
from sites import count_sites

ROOT = Path(__file__).resolve().parents[2]
PAGE, CHART = ROOT / "docs/speed.md", ROOT / "docs/speed.svg"
FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def seconds(cost: Cost) -> str:
    return cost.failure.split(":")[0] or f"{cost.seconds:.3g} s"


def table(*rows: tuple[str, ...]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def copying(*paths: Path) -> Command:
    return lambda folder: ["cp", "--reflink=never", *paths, folder]


def optimizing(program: Path, model: Path) -> Command:
    return lambda folder: [program, model, "-o", folder / "out.onnx", "--target", "ort"]


def peer(name: str, model: Path) -> Command:
    return lambda folder: [sys.executable, Path(__file__).with_name("peers.py"), name, model, folder / "out.onnx"]


@dataclass
class Benchmark:
    programs: Path
    work: Path
    repeats: int
    peers: list[str]
    peer_limit: float
    costs: dict[str, dict[str, Cost]] = field(default_factory=dict)
    tools: list[tuple[str, ...]] = field(default_factory=list)
    targets: list[tuple[str, ...]] = field(default_factory=list)

    def fuseopt(self, model: Path) -> Command:
        return optimizing(self.programs / "fuseopt", model)

    def time(self, *commands: Command) -> list[Cost]:
        return side_by_side(commands, self.work, self.repeats)

    def target(self, work: str, measured: str, goal: str, met: bool) -> None:
        self.targets.append((work, measured, goal, "met" if met else "**missed**"))

    def time_ratio(self, work: str, cost: Cost, base: Cost, of: str, most: float) -> None:
        ratio = cost.seconds / base.seconds
        measured = f"{seconds(cost)}, {ratio:.2f} times {of} ({seconds(base)})"
        self.target(work, measured, f"at most {most:g} times", ratio <= most)

    def compare_tools(self, name: str) -> tuple[Path, dict[str, Cost]]:
        model = workloads.export(self.work, name)
        label, sites = f"{name} ({megabytes(model.stat().st_size)})", count_sites(model)
        costs = self.costs[label] = {}
        fused: dict[str, str] = {}
        for tool in ["fuseopt", *self.peers]:
            print(f"{tool} on {name}", file=sys.stderr)

            def inspect(folder: Path, tool: str = tool) -> None:
                fused[tool] = f"{sites - count_sites(folder / 'out.onnx')} of {sites}"

            command = self.fuseopt(model) if tool == "fuseopt" else peer(tool, model)
            costs[tool] = run_once(command, self.work, self.peer_limit, inspect)
            if costs[tool].failure:
                print(f"  {costs[tool].failure}", file=sys.stderr)
        copy, costs["fuseopt"] = self.time(copying(model), self.fuseopt(model))
        costs = self.costs[label] = {"cp": copy, **costs}
        for tool, cost in costs.items():
            memory = "" if cost.failure else megabytes(cost.memory)
            self.tools.append((label if tool == "cp" else "", tool, seconds(cost), memory, fused.get(tool, "")))
        return model, costs

    def heavy(self, name: str, most_time: float, most_memory: float) -> None:
        model, costs = self.compare_tools(name)
        self.time_ratio(f"{name}: time", costs["fuseopt"], costs["cp"], "`cp`", most_time)
        memory = costs["fuseopt"].memory
        measured = f"{megabytes(memory)}, {memory / model.stat().st_size:.0%} of the file"
        self.target(f"{name}: memory", measured, f"at most {megabytes(most_memory)}", memory <= most_memory)

    def deep(self) -> None:
        _, costs = self.compare_tools("llama_deep")
        if times := [(costs[name].seconds, name) for name in self.peers if not costs[name].failure]:
            ratio = min(times)[0] / costs["fuseopt"].seconds
            measured = f"{seconds(costs['fuseopt'])}, {ratio:.0f} times as fast as {min(times)[1]}"
            self.target("llama_deep: time", measured, "at least 50 times the fastest peer", ratio >= 50)

    def scaling(self, nodes: int) -> None:
        small, large = self.time(*(self.fuseopt(workloads.with_nodes(self.work, n)) for n in (nodes // 10, nodes)))
        self.time_ratio(f"{nodes:,} nodes: time", large, small, f"that of {nodes // 10:,}", 13)
        ratio = large.memory / small.memory
        measured = f"{megabytes(large.memory)}, {ratio:.2f} times that of {nodes // 10:,}"
        self.target(f"{nodes:,} nodes: memory", measured, "at most 11 times", ratio <= 11)

    def external(self, gigabytes: int) -> None:
        model, work = workloads.with_gigabytes(self.work, gigabytes), f"{gigabytes} GB with external data"
        copy, cost = self.time(copying(model, model.with_suffix(".data")), self.fuseopt(model))
        self.time_ratio(f"{work}: time", cost, copy, "`cp`", 2)
        self.target(f"{work}: memory", megabytes(cost.memory), "under 300 MB", cost.memory < 300e6)

    def idle_rules(self) -> None:
        rules, program = workloads.idle_rules(self.work, 1000), self.work / "idleopt"
        built = run_once(lambda _: [self.programs / "fusec", "build", rules, "-o", program], self.work, limit=600)
        if built.failure:
            raise SystemExit(f"fusec build {built.failure}")
        model = workloads.export(self.work, "llama_deep")
        base, cost, compiler = self.time(
            self.fuseopt(model), optimizing(program, model), lambda to: [self.programs / "fusec", rules, "-o", to]
        )
        self.time_ratio("1,000 idle rules: llama_deep", cost, base, "that without them", 1.5)
        measured = f"{seconds(compiler)}; `fusec build`, with the C compiler, {seconds(built)}"
        self.target("1,000 idle rules: `fusec`", measured, "under 1 s", compiler.seconds < 1)

    def conditions(self) -> str:
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        packages = dict.fromkeys("onnxruntime" if name.startswith("ort") else name for name in self.peers)
        return (
            f"Measured on {processor[1] if processor else os.uname().machine}, {os.cpu_count()} cores, "
            f"{memory / 2**30:.0f} GiB. `fuseopt` and `cp`: the median of {self.repeats} runs.\n"
            f"Peers, one run each: {', '.join(f'{name} {version(name)}' for name in packages) or 'none'}."
        )

    def figures(self) -> str:
        targets = table(("Work", "Measured", "Goal", ""), *self.targets)
        tools = table(("Model", "Tool", "Time", "Peak memory", "Sites fused"), *self.tools)
        return f"\n{targets}\n\n{tools}\n\n{self.conditions()}\n\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The exit status is 1 if a goal is missed.")
    parser.add_argument("--quick", action="store_true", help="smaller inputs, fewer runs, one peer; writes no docs")
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="run only these peers, or none")
    parser.add_argument("--peer-limit", type=float, default=60, metavar="SECONDS", help="for each run (60)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build tree to measure")
    parser.add_argument("--work", type=Path, default=ROOT / "build-bench", help="for the inputs; needs 13 GB")
    args = parser.parse_args()
    peers = args.peers if args.peers is not None else ["ort-session"] if args.quick else list(PEERS)
    args.work.mkdir(parents=True, exist_ok=True)

    benchmark = Benchmark(args.build / "bin", args.work, 3 if args.quick else 5, peers, args.peer_limit)
    benchmark.heavy("bert_base", 1.2, 20e6)
    benchmark.heavy("smollm_135m", 2, 40e6)
    benchmark.deep()
    benchmark.scaling(200_000 if args.quick else 2_000_000)
    benchmark.external(1 if args.quick else 5)
    benchmark.idle_rules()

    figures = benchmark.figures()
    print(figures)
    if not args.quick:
        PAGE.write_text(FIGURES.sub(lambda _: figures, PAGE.read_text()))
        chart.draw(benchmark.costs, CHART)
    return int(any(row[-1] != "met" for row in benchmark.targets))


if __name__ == "__main__":
    sys.exit(main())
