"""Run every benchmark, or those named: `make bench ONLY="study density"`."""

import importlib
import pkgutil
import sys

import benchmarks

PREFIX = "bench_"
found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
for name in sys.argv[1:] or [n.removeprefix(PREFIX) for n in found if n.startswith(PREFIX)]:
    print(f"\n## {name}\n", flush=True)
    importlib.import_module(f"benchmarks.{PREFIX}{name}").main()
