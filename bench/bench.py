"""Runs the reference strategy in zqagent and in four other backtesters.

    bench/install-peers.sh
    python3 bench/bench.py speed      # whole-process time and memory, and scaling
    python3 bench/bench.py tune       # a search of 500 settings beside vectorbt, and scaling
    python3 bench/bench.py agreement  # round trips and profit beside freqtrade's
    python3 bench/bench.py release --binary FILE  # time beside an earlier zqagent

Each prints a Markdown table, and exits with status 1 if a target is missed.
"""
from __future__ import annotations

import argparse
import csv
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "bin" / "zqagent"
PEERS = {"NautilusTrader": "nautilus", "freqtrade": "freqtrade", "backtrader": "backtrader"}
FILES = ["eth", "btc", "link", "uni"]

SPEEDUP_MIN = 30
STRATEGY_SPEEDUP_MIN = 35
STRATEGY_SLOWDOWN_MAX = 1.25
RELEASE_SLOWDOWN_MAX = 1.10
MEMORY_MIB_MAX = 100
SEARCH_SPEEDUP_MIN = 5
SEARCH_MEMORY_MIB_MAX = 200
SCALING_MAX = 11
TRADES_APART_PCT_MAX = 6
PROFIT_APART_MAX = 0.05
# zqagent's runs are short, so each round has several, to steady its median.
OWN_RUNS_PER_ROUND = 7
RELEASE_PAIRS = 100
PULLBACK = {"ZQ_STRATEGY": "pullback"}
AS_A_FILE = "zqagent, with the strategy `pullback`"
# The costs and the wallet of sweep_vectorbt.py.
VECTORBT_COSTS = {"ZQ_BACKTEST_FEE_PCT": "0.125", "ZQ_BACKTEST_SLIPPAGE_PCT": "0", "ZQ_BACKTEST_GAS_USD": "0", "ZQ_BACKTEST_POOL_DEPTH_USD": "0", "ZQ_DRY_RUN_WALLET": "10000"}
# freqtrade takes profit at 4.5% after both fees, and lets no trade start in the
# candle in which one timed out, as if it had been held an hour longer.
FREQTRADE_RULES = {
    "ZQ_TRADING_TAKE_PROFIT_PCT": f"{100 * (1.045 * 1.00125 / 0.99875 - 1):.4f}",
    "ZQ_TRADING_MAX_HOLD": "25h",
}


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    output: str


def run(command: list[str | Path], env: dict[str, str] | None = None) -> Run:
    """Times one whole process."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=out, stderr=err, env=env)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode:
            sys.exit(f"{command[0]} failed:\n{err.read()[-2000:]}")
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), out.read())


def own(candles: Path, settings: dict[str, str] | None = None, binary: Path = BINARY) -> Run:
    config = ROOT / "configs" / "reference.yaml"
    return run([binary, "backtest", "--json", "--config", config, "--candles", f"WETH={candles}"], settings or {})


def search(strategy: Path, candles: Path) -> Run:
    return run([BINARY, "tune", "--json", "--objective=profit", "--strategy", strategy, "--candles", f"WETH={candles}"], VECTORBT_COSTS)


def peer(name: str, scripts: Path, candles: Path, task: str = "backtest") -> Run:
    python = ROOT / ".tools" / "peers" / name / "bin" / "python"
    if not python.exists():
        sys.exit(f"{name} is not installed; run bench/install-peers.sh")
    return run([python, scripts / f"{task}_{name}.py", candles], {**os.environ, "COLUMNS": "200"})


def freqtrade_total(output: str) -> tuple[int, float]:
    """Returns the round trips and their mean profit in percent, from the TOTAL row."""
    row = re.search(r"TOTAL\W+(\d+)\s*\W\s*-?[\d.]+\s*\W\s*(-?[\d.]+)", output)
    if not row:
        sys.exit(f"freqtrade printed no TOTAL row:\n{output[-2000:]}")
    return int(row[1]), float(row[2]) / int(row[1])  # a stake is 100, so dollars are percent


def round_trips(name: str, output: str) -> int:
    if name.startswith("zqagent"):
        return int(json.loads(output)["total_trades"])
    return freqtrade_total(output)[0] if name == "freqtrade" else int(output.split()[0])


def median_seconds(runs: list[Run]) -> float:
    return statistics.median(r.seconds for r in runs)


def repeat(source: Path, target: Path, times: int) -> None:
    """Writes a file's candles end to end, each copy later than the one before."""
    with source.open() as file:
        header, *rows = csv.reader(file)
    opens = [datetime.fromisoformat(row[0]) for row in rows]
    span = opens[-1] - opens[0] + timedelta(hours=1)
    with target.open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(header)
        for copy in range(times):
            out.writerows([f"{at + copy * span:%Y-%m-%dT%H:%M:%SZ}", *row[1:]] for at, row in zip(opens, rows))


def check(met: bool, text: str) -> bool:
    print(f"- {'Met' if met else 'MISSED'}: {text}")
    return met


def print_load() -> None:
    print(f"\nLoad average: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores.\n")


def release(data: Path, binary: Path) -> bool:
    candles = data / "eth-usd-1h.csv"
    pairs = [(own(candles), own(candles, binary=binary)) for _ in range(RELEASE_PAIRS)]
    print("|Binary|Seconds|CPU seconds|\n|-|-|-|")
    for name, its in zip(["This one", binary.name], zip(*pairs)):
        print(f"|{name}|{median_seconds(list(its)):.3f}|{statistics.median(r.cpu_seconds for r in its):.3f}|")
    wall = statistics.median(new.seconds / old.seconds for new, old in pairs)
    cpu = statistics.median(new.cpu_seconds / old.cpu_seconds for new, old in pairs)
    print_load()
    return check(max(wall, cpu) <= RELEASE_SLOWDOWN_MAX, f"{wall:.2f} times as long, and {cpu:.2f} times the CPU (at most {RELEASE_SLOWDOWN_MAX})")


def speed(data: Path, scripts: Path, rounds: int) -> bool:
    candles = data / "eth-usd-1h.csv"
    runs: dict[str, list[Run]] = {name: [] for name in ["zqagent", AS_A_FILE, *PEERS]}
    for _ in range(rounds):  # in turns, so that a busy spell slows them all
        for _ in range(OWN_RUNS_PER_ROUND):
            runs["zqagent"].append(own(candles))
            runs[AS_A_FILE].append(own(candles, PULLBACK))
        for title, name in PEERS.items():
            runs[title].append(peer(name, scripts, candles))
    ours = median_seconds(runs["zqagent"])
    print("|Backtester|Round trips|Seconds|Times zqagent's|Peak MiB|\n|-|-|-|-|-|")
    for name, its in runs.items():
        seconds = median_seconds(its)
        print(f"|{name}|{round_trips(name, its[0].output):,}|{seconds:.3f}|{seconds / ours:.3g}|{max(r.peak_mib for r in its):.0f}|")

    with tempfile.TemporaryDirectory() as folder:
        tenfold = Path(folder) / "tenfold.csv"
        repeat(candles, tenfold, 10)
        pairs = [(own(candles), own(tenfold)) for _ in range(OWN_RUNS_PER_ROUND)]
    scaling = statistics.median(long.seconds / short.seconds for short, long in pairs)
    speedup = min(median_seconds(runs[name]) for name in PEERS) / ours
    peak = max(r.peak_mib for r in runs["zqagent"])
    as_a_file = statistics.median(file.seconds / rule.seconds for rule, file in zip(runs["zqagent"], runs[AS_A_FILE]))
    file_speedup = median_seconds(runs["NautilusTrader"]) / median_seconds(runs[AS_A_FILE])
    print_load()
    return all([
        check(speedup >= SPEEDUP_MIN, f"{speedup:.0f} times as fast as the fastest peer (at least {SPEEDUP_MIN})"),
        check(as_a_file <= STRATEGY_SLOWDOWN_MAX, f"pullback takes {as_a_file:.2f} times as long as the built-in rule (at most {STRATEGY_SLOWDOWN_MAX})"),
        check(file_speedup >= STRATEGY_SPEEDUP_MIN, f"pullback is {file_speedup:.0f} times as fast as NautilusTrader (at least {STRATEGY_SPEEDUP_MIN})"),
        check(peak < MEMORY_MIB_MAX, f"{peak:.0f} MiB (under {MEMORY_MIB_MAX})"),
        check(scaling <= SCALING_MAX, f"ten times the candles take {scaling:.1f} times as long (at most {SCALING_MAX})"),
    ])


def print_search(name: str, runs: list[Run], best: str) -> None:
    print(f"|{name}|{median_seconds(runs):.2f}|{statistics.median(r.cpu_seconds for r in runs):.2f}|{max(r.peak_mib for r in runs):.0f}|{best}|")


def own_best(result: Run) -> str:
    report = json.loads(result.output)
    values, best = ", ".join(f"{report['best'][name]:g}" for name in ("fast", "slow", "rsi_max")), report["in_sample"]
    return f"({values}): {best['total_trades']} trades, {best['total_profit']:.2f}"


def tune(data: Path, scripts: Path, rounds: int) -> bool:
    candles, sweep = data / "eth-usd-1h.csv", scripts / "sweep.yaml"
    ours, theirs, wide, long = (list[Run]() for _ in range(4))
    with tempfile.TemporaryDirectory() as folder:
        wider, tenfold = Path(folder) / "wider.yaml", Path(folder) / "tenfold.csv"
        wider.write_text(sweep.read_text().replace("min: 50, max: 70, step: 5", "min: 50, max: 74.5, step: 0.5"))
        repeat(candles, tenfold, 10)
        for _ in range(rounds):  # in turns, so that a busy spell slows them all
            ours += [search(sweep, candles) for _ in range(OWN_RUNS_PER_ROUND // 2)]
            theirs.append(peer("vectorbt", scripts, candles, "sweep"))
            ours += [search(sweep, candles) for _ in range(OWN_RUNS_PER_ROUND // 2)]
            wide.append(search(wider, candles))
            long.append(search(sweep, tenfold))
    if [json.loads(runs[0].output)["settings_tried"] for runs in (ours, wide)] != [500, 5000]:
        sys.exit(f"{sweep} is not the search of 500 settings that this expects")
    print("|Search|Seconds|CPU seconds|Peak MiB|Best setting|\n|-|-|-|-|-|")
    print_search("vectorbt", theirs, theirs[0].output.split("best ")[1].strip())
    for name, runs in {"zqagent": ours, "zqagent, 5,000 settings": wide, "zqagent, ten times the candles": long}.items():
        print_search(name, runs, own_best(runs[0]))
    speedup, by_settings, by_candles = (median_seconds(runs) / median_seconds(ours) for runs in (theirs, wide, long))
    peak = max(r.peak_mib for r in ours)
    print_load()
    return all([
        check(speedup >= SEARCH_SPEEDUP_MIN, f"{speedup:.1f} times as fast as vectorbt (at least {SEARCH_SPEEDUP_MIN})"),
        check(peak < SEARCH_MEMORY_MIB_MAX, f"{peak:.0f} MiB (under {SEARCH_MEMORY_MIB_MAX})"),
        check(by_settings <= SCALING_MAX, f"ten times the settings take {by_settings:.1f} times as long (at most {SCALING_MAX})"),
        check(by_candles <= SCALING_MAX, f"ten times the candles take {by_candles:.1f} times as long (at most {SCALING_MAX})"),
    ])


def agreement(data: Path, scripts: Path) -> bool:
    print("|File|freqtrade: trades|mean %|zqagent: trades|mean %|Apart|With freqtrade's two rules: trades|mean %|Apart|\n|-|-|-|-|-|-|-|-|-|")
    met = True
    for name in FILES:
        candles = data / f"{name}-usd-1h.csv"
        trades, mean = freqtrade_total(peer("freqtrade", scripts, candles).output)
        ours, alike = json.loads(own(candles).output), json.loads(own(candles, FREQTRADE_RULES).output)
        apart, alike_apart = (100 * (report["total_trades"] / trades - 1) for report in (ours, alike))
        print(f"|{name.upper()}|{trades:,}|{mean:.3f}|{ours['total_trades']:,}|{ours['avg_profit_pct']:.3f}|{apart:+.1f}%"
              f"|{alike['total_trades']:,}|{alike['avg_profit_pct']:.3f}|{alike_apart:+.1f}%|", flush=True)
        met = met and abs(apart) <= TRADES_APART_PCT_MAX and abs(ours["avg_profit_pct"] - mean) <= PROFIT_APART_MAX
    print()
    return check(met, f"round trips within {TRADES_APART_PCT_MAX}% and mean profit within {PROFIT_APART_MAX} points")


def main() -> None:
    shared = ROOT.parent / "shared"
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["speed", "tune", "agreement", "release"])
    parser.add_argument("--data", type=Path, default=shared / "data" / "clean", help="the folder of NAME-usd-1h.csv files")
    parser.add_argument("--scripts", type=Path, default=shared / "peers", help="the folder of the peers' scripts, and sweep.yaml")
    parser.add_argument("--rounds", type=int, default=3, help="how often each peer is timed")
    parser.add_argument("--binary", type=Path, help="for release: an earlier zqagent, made with go build")
    args = parser.parse_args()
    if args.what == "release" and not args.binary:
        parser.error("release needs --binary")
    subprocess.run(["go", "build", "-o", BINARY, "./cmd/zqagent"], cwd=ROOT, check=True)
    benchmarks: dict[str, Callable[[], bool]] = {
        "speed": lambda: speed(args.data, args.scripts, args.rounds),
        "tune": lambda: tune(args.data, args.scripts, args.rounds),
        "agreement": lambda: agreement(args.data, args.scripts),
        "release": lambda: release(args.data, args.binary),
    }
    sys.exit(0 if benchmarks[args.what]() else 1)


if __name__ == "__main__":
    main()
