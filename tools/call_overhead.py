#!/usr/bin/env python3
"""Measures what a repeated summary-only call of the Python package costs beyond its transport.

usage: call_overhead.py CONFIG.ini [DEVICE]
"""

import sys
import time

import numpy as np
import tetmc


def main() -> None:
    job, mesh = tetmc.read_job(sys.argv[1]), tetmc.Mesh.load(sys.argv[1])
    device = sys.argv[2] if len(sys.argv) > 2 else "auto"
    rows = []
    for mua in np.linspace(0.01, 0.02, 101):
        began = time.perf_counter()
        changes = {f"region.{min(mesh.regions)}.mua": mua}
        summary = tetmc.run(job, mesh, set=changes, photons=1e3, summary_only=True, device=device).summary
        rows.append((time.perf_counter() - began, summary["seconds"]["transport"]))
    whole, transport = 1e3 * np.array(rows).T
    beyond = (whole - transport)[1:]
    print(f"{len(mesh.tets):,} tets on {summary['device_name']}; the first call takes {whole[0]:.0f} ms")
    print(f"transport: median {np.median(transport):.2f} ms")
    print(f"beyond it: median {np.median(beyond):.2f} ms, most {beyond.max():.2f} ms, of {len(beyond)} calls")


if __name__ == "__main__":
    main()
