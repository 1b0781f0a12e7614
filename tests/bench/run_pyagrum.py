"""Answer a network, written as JSON, by pyAgrum's default exact inference."""

import json
import sys
from pathlib import Path

import pyagrum as gum


def main() -> None:
    nodes, observed, asked = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    network = gum.BayesNet()
    for name in nodes:
        network.add(gum.LabelizedVariable(name, "", 2))
    for name, (parents, chances) in nodes.items():
        for parent in reversed(parents):  # a table's first variable runs fastest
            network.addArc(parent, name)
        network.cpt(name).fillWith([p for chance in chances for p in (1 - chance, chance)])
    inference = gum.LazyPropagation(network)
    inference.setEvidence(dict.fromkeys(observed, 1))
    inference.setTargets(set(asked))
    print(json.dumps({"marginals": {name: inference.posterior(name)[1] for name in asked}}))


if __name__ == "__main__":
    main()
