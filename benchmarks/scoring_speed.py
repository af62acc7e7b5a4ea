"""Scoring through Python, the command and a server, beside its peers in one run, and how far their numbers differ.

    python benchmarks/scoring_speed.py OUTPUTS

Run it in a temporary workspace built with `--features torchvision`: it uploads to that workspace's leaderboard.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from server_client import run_server, upload_zip, wait_for_result
from timing import DPD300, print_timing, time_call, time_process
lazy import scoring_peers

import dpd300
from dpd300.evaluation.scorer import Scorer
from dpd300.workspace import Workspace


def main(outputs: Path) -> None:
    scorer = Scorer(Workspace.resolve())
    command_seconds = time_process("dpd300 score", *DPD300, "score", outputs)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy_process:
        time_process("dpd300 score, beside a busy process", *DPD300, "score", outputs)
        busy_process.kill()
    with tempfile.TemporaryDirectory() as directory, run_server(Workspace.resolve().home) as server:
        dpd300.pack(outputs, zip_path := Path(directory, "outputs.zip"))
        wait_for_result(server, upload_zip(server, zip_path))
        upload_seconds, entry_id = time_call(lambda: upload_zip(server, zip_path))
        server_seconds, _ = time_call(lambda: wait_for_result(server, entry_id))
    print_timing("server: upload, check and store", upload_seconds)
    print_timing("server: from then until scored, with the leak check", server_seconds)
    dpd300.score(outputs)
    python_seconds, result = time_call(lambda: dpd300.score(outputs))
    print_timing("a second dpd300.score()", python_seconds)

    peers = {
        "torchmetrics": scoring_peers.make_torchmetrics_scorer(scorer, outputs),
        "scikit-image and pytorch-fid": lambda: scoring_peers.score_with_scikit_image_and_pytorch_fid(scorer, outputs),
    }
    for name, run_peer in peers.items():
        seconds, peer_slices = time_call(run_peer)
        speedups = f"{seconds / python_seconds:.1f}× Python's, {seconds / server_seconds:.1f}× the server's"
        print_timing(name, seconds, f"{speedups}, {seconds / command_seconds:.1f}× the command's")
        for metric in ("fid", *scoring_peers.PER_IMAGE_METRICS):
            differences = [
                abs(scores[metric] - (result["slices"][slice_name][metric] or 0))
                for slice_name, scores in peer_slices.items()
                if metric in scores
            ]
            print(f"  largest difference in {metric}: {max(differences):.1e}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
