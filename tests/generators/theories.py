"""Theories that several tests ask about."""

import random

from tests.support.paths import PROGRAMS

TWO = "0.5::p(1). 0.4::p(2). "


SHOPPING = """
shops(john):0.2. shops(mary):0.9.
bought(spaghetti):0.5 ; bought(steak):0.5 :- shops(john).
bought(spaghetti):0.3 ; bought(fish):0.7 :- shops(mary).
"""
# Dense enough that no engine takes it.
NETWORK = """
node(X) :- between(1, 30, X).
0.04::edge(X, Y) :- node(X), node(Y), X \\= Y.
reach(1). reach(Y) :- reach(X), edge(X, Y).
query(reach(30)).
"""


JOINT = {
    "heads beside the evidence": SHOPPING + "evidence(bought(spaghetti)).",
    "a denied head": SHOPPING + "evidence(bought(fish), false).",
    "a loop": """
        0.2::s(X) :- between(1,4,X). 0.4::s(Y) :- s(X), between(1,4,Y), abs(X-Y) =:= 1.
        0.3::s(1); 0.5::t :- s(4). 0.7::seen :- s(2). 0.5::after :- s(3), \\+t.
        evidence(seen). evidence(s(4), true).""",
    "aggregates": """
        0.4::up(X) :- between(1,5,X). total(S) :- aggregate_all(sum(X), up(X), S).
        top(M) :- aggregate_all(max(X), up(X), M). high :- total(S), S > 6. evidence(high).""",
}


THEORIES = {
    **{
        path.stem: path.read_text("utf-8")
        for path in PROGRAMS.glob("*.cpl")
        if path.stem != "epidemic"  # a million people, for lifting
    },
    "aggregates": """
        v(a,2):0.2. v(b,-3):0.5 ; v(b,1):0.25. v(c,2):0.7. v(d,1).
        sum(S) :- aggregate_all(sum(W), v(_,W), S).
        top(M) :- aggregate_all(max(W), v(_,W), M).
        many :- aggregate_all(count, v(_,_), N), N >= 3. evidence(many).""",
    "wide or": """
        cause(X):0.1 :- between(1, 40, X).
        effect:0.3 :- cause(_).
        evidence(effect). evidence(cause(7), false).""",
    "long body": "".join(f"c{k}:0.9. " for k in range(30))
    + f"a:0.5 ; b:0.25 :- {', '.join(f'c{k}' for k in range(29))}, \\+c29. evidence(a, false).",
    "many heads": " ; ".join(f"face({k}):1/40" for k in range(40))
    + ". face(1):0.3 ; face(1):0.2 ; face(2):0.1. low :- face(X), X < 9. evidence(low).",
    "loop with several heads": """
        a:0.3. b:0.2. c:0.1.
        b:0.5 ; c:0.4 :- a. a:0.6 ; d:0.3 :- b, c. c :- d. evidence(c).""",
    "loop through negation": """
        s:0.4. p:0.7 :- s, \\+q. q:0.6 :- \\+s, \\+p. q:0.1. evidence(q, false).""",
    "inhibition": "a:0.8. b:0.5. 0.6::\\+a :- b. evidence(a).",
    "settled atoms and goals": """
        fact. a:0.5. b:0.2. never :- \\+fact.
        query(fact). query(never). query((a ; b)). evidence(fact). evidence(b, false).""",
    "awkward names": r"""
        '<b>&amp;"x\\':0.5. p("日本", 'é'):0.3 ; p("中国", e):0.1 ; node:0.2 ; none:0.1
            :- '<b>&amp;"x\\'.
        p(a):0.1. p_a:0.2. 'C1':0.3. '':0.4. p(-1):0.5. p(1):1e-30. '*/ }\n':0.6. table :- node.
        evidence(p("日本", 'é'), false).""",
}


def diagnosis(seed, positives=8, causes=30, links=8, leak=0.01, layers=2):
    """A noisy-or network. A third layer ties the causes together."""
    rng = random.Random(seed)
    lines = ["0.3::risk(0). 0.6::risk(1). query(d(_))."]
    for d in range(causes):
        lines.append(f"{rng.uniform(0.002, 0.1):.4f}::d({d}).")
        lines += [f"0.1::d({d}) :- risk({d % 2})."] * (layers > 2)
    for f in range(2 * positives):
        lines += [f"{leak}::f({f}). evidence(f({f}), {str(f < positives).lower()})."]
        for d in rng.sample(range(causes), links):
            lines.append(f"{rng.uniform(0.05, 0.8):.3f}::f({f}) :- d({d}).")
    return "\n".join(lines) + "\n"


def grid(side):
    return f"""
        at(X) :- between(1, {side}, X). reach(1,1). query(reach({side},{side})).
        0.8::reach(X,Y) :- at(X), P is X-1, reach(P,Y).
        0.8::reach(X,Y) :- at(Y), P is Y-1, reach(X,P).
    """
