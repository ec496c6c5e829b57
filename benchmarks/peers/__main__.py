"""Install the peers, measure each product in turn, and print the comparison."""

import argparse
import sys
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.peers import phases
from benchmarks.peers.mlflow_peer import MLflow
from benchmarks.peers.peer import Peer
from benchmarks.peers.phoenix_peer import Phoenix
from benchmarks.peers.prefect_peer import Prefect
from benchmarks.peers.signalbox_peer import Signalbox
from benchmarks.peers.targets import comparison
from benchmarks.postgres import own_postgres
from benchmarks.results import DEFAULT_WORK, keep, kept_in
from benchmarks.timing import Figures

PEERS: dict[str, type[Peer]] = {each.name: each for each in (Signalbox, Phoenix, MLflow, Prefect)}
# Seeding comes first, so that no cold start includes compiling bytecode.
USUAL = (phases.seed, phases.reads, phases.writes, phases.latencies, phases.footprint)
PHASES = {phase.__name__: phase for phase in (*USUAL, phases.crash)}
# All the servers are up and take a round each, so that a slow minute slows them all alike.
IN_TURNS = (phases.reads, phases.writes)
REPEATED = (*IN_TURNS, phases.footprint)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="for venvs and databases")
    parser.add_argument("--python", default=sys.executable, help="for the peers; a path or version")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--phases", nargs="+", choices=PHASES, default=[p.__name__ for p in USUAL])
    parser.add_argument("--rounds", type=int, default=5, help="of each read and write")
    parser.add_argument("--starts", type=int, default=3, help="for cold start and memory")
    parser.add_argument("--append", action="store_true", help="keep the last run's figures")
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    results = work / "peers.jsonl"
    if not options.append:
        results.unlink(missing_ok=True)
    with own_postgres(work) as port:
        peers = [PEERS[name](work, port) for name in options.peers]
        for peer in peers:
            peer.install(options.python)
        for phase in (PHASES[name] for name in options.phases):
            rounds = {"rounds": options.starts if phase is phases.footprint else options.rounds}
            given = rounds if phase in REPEATED else {}
            each = [_labelled(peer, phase(peer, **given)) for peer in peers]
            for figures in _in_turns(each) if phase in IN_TURNS else chain(*each):
                keep(results, figures)
    print(comparison(kept_in(results)))


def _labelled(peer: Peer, results: phases.Results) -> Iterator[Figures]:
    return ({"peer": peer.name, "measure": measure} | figures for measure, figures in results)


def _in_turns(each: list[Iterator[Figures]]) -> Iterator[Figures]:
    return (figures for turn in zip_longest(*each) for figures in turn if figures)


if __name__ == "__main__":
    main()
