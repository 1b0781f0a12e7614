"""What happened, the derivatives, and why an atom cannot hold."""

import json
import math
import os
from collections import Counter
from unittest.mock import patch

import pytest
from pytest import approx

import cprbn
from cprbn.limits import Limits
from cprbn.plan.causal.order import causal_order
from cprbn.plan.causal.sweep import sweep
from cprbn.plan.planner import Plan, make_plan
from cprbn.tasks.explanation.explain import explain
from cprbn.tasks.likelihood import Likelihood
from cprbn.tasks.prepare import prepare
from tests.generators.outcomes import FAMILIES, agrees, choices, examples, forced, world
from tests.oracles.terms import NOT, write
from tests.oracles.well_founded import Grounding
from tests.support.command import cprbn as command
from tests.support.running import posed

EXAMPLES = int(os.environ.get("CPRBN_EXAMPLES", "16"))


def swept(theory, asked, evidence, method, limits):
    """A plan that takes the sweep, which a small theory would do without."""
    if (plan := make_plan(theory, asked, evidence, method, limits)) is None:
        return None
    order = causal_order(theory, plan.loops, asked, {abs(b): b > 0 for b in evidence})
    return Plan(asked, [], [], {}, cprbn.LimitError(""), order, sweep(order, asked, math.inf))


def has_equal_heads(ground):
    """If all the heads of an event are one atom, they are explained as one outcome."""
    heads = Counter(event for event, _ in {(rule.event, rule.head) for rule in ground.rules})
    return any(heads[event] == 1 and len(shares) > 2 for event, shares in ground.events.items())


def enumerated(ground, case, every, goal):
    """The answer, and for each head of each event: its line, atom, `happened` and derivative."""
    events = ground.events
    total, slopes, happened = Counter(), Counter(), Counter()
    for chosen, chance, (_, true, _) in every:
        if not agrees(case, true):
            continue
        holds = goal in true
        total.update({"given": chance, "holding": chance * holds})
        for event, k in chosen.items():
            others = math.prod([events[e][j] for e, j in chosen.items() if e != event])
            slopes.update({("given", event, k): others, ("holding", event, k): others * holds})
        fired = {
            (rule.event, rule.outcome)
            for rule in ground.rules
            if rule.positive <= true and true.isdisjoint(rule.negative)
        }
        happened.update(dict.fromkeys(fired & chosen.items(), chance * holds))
    if not total["holding"]:
        return 0, []
    answer, rows = total["holding"] / total["given"], []
    for head, event, k in {(r.head, r.event, r.outcome) for r in ground.rules if r.event}:
        rest = len(events[event]) - 1
        given, holding = (slopes[w, event, k] - slopes[w, event, rest] for w in total)
        name = "against " * (head[0] == NOT) + write(head[1])
        derivative = (holding - answer * given) / total["given"]
        shares = [float(happened[event, k] / total["holding"]), float(derivative)]
        rows.append((f"test:{event[0] + 2}", name, shares))
    return answer, rows


@pytest.mark.parametrize("planner", [make_plan, swept])
@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_agrees_with_enumeration(family, planner):
    compared = 0
    for (case, text, atoms), rng in examples(family, EXAMPLES):
        if has_equal_heads(Grounding(case)):
            continue
        goal = rng.choice(atoms)
        do = [(rng.choice(atoms), rng.random() < 0.5)] * (rng.random() < 0.2)
        ground = Grounding(case._replace(do=do))
        every = [(c, chance, world(ground, c)) for c, chance in choices(ground.events)]
        if any(found.undefined for _, chance, found in every if chance):
            continue
        program = posed(text.replace("query(", "asked(") + f" query({write(goal)}).", do=forced(do))
        answer, rows = enumerated(ground, case, every, goal)
        with patch("cprbn.tasks.likelihood.make_plan", planner):
            try:
                (found,) = explain(program, Limits()).values()
            except cprbn.InputError:
                assert not any(chance and agrees(case, w.true) for _, chance, w in every), text
                continue
        note = (text, goal, do)
        assert found.probability == approx(float(answer)), note
        assert bool(found.failures) == (not answer), note
        given = [
            (o.source, o.atom.removeprefix("for "), approx([o.happened, o.derivative], abs=1e-10))
            for o in found.outcomes
            if o.derivative is not None
        ]
        assert [row for row in given if row not in rows] == [], (note, rows)
        if not any(found.undefined for _, _, found in every):
            assert len(given) == len(found.outcomes), note
            missing = [row for row in rows if row[2][1] and row not in given]
            assert [row for row in missing if row[0] not in found.withheld] == [], note
        compared += len(given)
    assert compared >= EXAMPLES / 2


def outcomes(text, query, **options):
    found = cprbn.parse(text).explain(query, **options)[query]
    return {o.atom: (o.happened, o.derivative) for o in found.outcomes}, found.withheld


def test_chances_of_0_and_1_have_derivatives():
    found = outcomes("1.0::a. 0.0::b. 0.4::c. q :- a, c. q :- b.", "q")
    assert found == ({"a": approx((1, 0.4)), "c": approx((1, 1)), "b": approx((0, 0.6))}, [])


def test_a_computed_0_or_1_is_withheld():
    found = outcomes("w(1.0). 0.4::c.\nP::a :- w(P).\nq :- a, c.", "q")
    assert found == ({"c": approx((1, 1))}, ["<text>:2"])


def test_no_derivative_is_given_towards_an_undefined_world():
    text = "0.5::x; 0.5::y. a :- \\+x, \\+y, \\+a. a :- x."
    assert outcomes(text, "a")[0] == {"x": (approx(1), None), "y": (0, None)}


def test_a_long_chain_of_evidence_does_not_underflow():
    text = "0.5::h. n(N) :- between(1,400,N). 0.01::s(N) :- n(N), h. 0.01::s(N) :- n(N), \\+h."
    found, _ = outcomes(text, "h", evidence=[f"s({n})" for n in range(1, 401)])
    assert found["h"] == approx((1, 1))


def test_a_derivative_that_overflows_is_withheld_alone():
    text = "0.5::c. 0.0::z. h :- c, z. n(N) :- between(1,400,N). s(N) :- n(N), h."
    text += " 0.01::s(N) :- n(N). q :- \\+h."
    found, _ = outcomes(text, "q", evidence=[f"s({n})" for n in range(1, 401)])
    assert (found["c"], found["z"]) == (approx((0.5, 0)), (0, None))


def test_one_plan_takes_other_chances():
    prepared = prepare(posed("0.5::a. 0.5::b. 0.5::c :- a, \\+b. evidence(c). query(c)."))
    theory = prepared.stratified.theory
    chance = {"a": 0.2, "b": 0.3, "c": 1.0}
    given = [chance[theory.names[event.heads[0]]] for event in theory.events]
    found = Likelihood(theory, prepared.literals(), Limits())([(p, 1 - p) for p in given])
    assert found.log_evidence == approx(math.log(0.14))
    slopes = {theory.names[e.heads[0]]: s[0] - s[1] for e, s in zip(theory.events, found.slopes)}
    assert slopes == approx({"a": 5, "b": -1 / 0.7, "c": 1})


FAILURES = {
    "no rule": ("p(1). q :- p(2).", ["p(2) cannot hold", "no rule can cause it"]),
    "a test": ("p(1). q :- X > 1, p(X).", ["X>1 cannot hold together with the goals before it"]),
    "exclusive heads": (
        "0.5::a; 0.5::b. q :- a, b.",
        ["b cannot hold together with the goals before it"],
    ),
    "evidence": ("0.5::a. q :- \\+a. evidence(a).", ["\\+a cannot hold"]),
    "a pattern": (
        "p(X) :- member(X,[]). q :- p(_).",
        ["p(_) cannot hold", "member(X,[]) cannot hold"],
    ),
    "a loop": ("q :- a. a :- q.", ["a cannot hold", "q cannot hold"]),
    "inhibition": ("q. \\+q.", ["a condition cannot hold"]),
    "chance 0": ("0.0::q.", ["its chance is 0"]),
    "observed": ("0.5::q. evidence(q,false).", ["the evidence excludes it"]),
}


@pytest.mark.parametrize(("text", "reasons"), FAILURES.values(), ids=FAILURES)
def test_why_an_atom_cannot_hold(text, reasons):
    found = cprbn.parse(text).explain("q")["q"]
    assert (found.probability, [failure.reason for failure in found.failures]) == (0, reasons)


def test_helpers_are_named_by_the_atom_that_they_feed():
    program = posed("0.5::coin. 0.5::other. a :- coin, \\+other. query(a).")
    found = explain(program._replace(unlisted={("coin", 0), ("other", 0)}), Limits())["a"]
    assert [outcome.atom for outcome in found.outcomes] == ["for a", "against a"]


def test_json_and_csv(tmp_path):
    path = tmp_path / "m.cpl"
    path.write_text("-a:0.5.\nb :- fail.")
    found = json.loads(command("explain", path, "--format", "json").stdout)["explanations"]
    assert found["-a"]["outcomes"] == [
        {
            "atom": "-a",
            "happened": 1,
            "derivative": approx(1),
            "chance": 0.5,
            "source": f"{path}:1",
            "event": "-a:0.5.",
        }
    ]
    rows = command("explain", path, "-q", "-a", "-q", "b", "--format", "csv").stdout.splitlines()
    assert rows[1:] == [
        f"'-a,0.5,'-a,1.0,1.0,0.5,{path}:1,'-a:0.5.,",
        f"b,0.0,b,,,,{path}:2,,fail cannot hold",
    ]
