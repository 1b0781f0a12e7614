"""CSV files as facts and as cases, as people save and type them."""

import csv
import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import cprbn
from cprbn.cli.main import main
from tests.support.running import in_this_process

WET = "0.2::rain. 0.5::hose(a,b). wet :- rain. wet :- hose(a,b). query(rain)."
PATHS = "path(X,Y) :- edge(X,Y). path(X,Z) :- edge(X,Y), path(Y,Z). query(path(_,_))."


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wet.cpl").write_text(WET)
    Path("paths.cpl").write_text(PATHS)


@pytest.fixture
def _quick():
    with in_this_process():
        yield


quick = pytest.mark.usefixtures("_quick")


def saved(text, name="cases.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@quick
@pytest.mark.parametrize(
    "text",
    [
        'wet,"hose(a,b)"\ntrue,false\ntrue,\n,\n',
        "\ufeffwet;hose(a,b)\r\nTRUE;No\r\n \r\nyes;\r\n;",
        "\nwet\those(a, b)\t\n1\t0\t\nY\t\t\n\t\t\n\n",
        'wet, "~hose(a,b)"\n"T", 1.0\n True , \n,\n',
    ],
)
def test_cases_as_people_save_them(text):
    found = cprbn.load("wet.cpl").query_cases(saved(text))
    assert [case["rain"] for case in found] == pytest.approx([1, 1 / 3, 0.2])


@quick
def test_one_column_keeps_its_empty_cells():
    found = cprbn.load("wet.cpl").query_cases(saved('"hose(a,b)"\nyes\n\nno\n'), "wet")
    assert [case["wet"] for case in found] == pytest.approx([1, 0.6, 0.2])


@quick
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wet,rain\n1,0\n0,maybe\n", "cases.csv:3:3: row 2, column rain: 'maybe' is neither"),
        ("wet,hose(a,b)\n1,0\n", "(?s)cases.csv:2:1: this row has 2 cells.*double quotes"),
        ("wet\n1\n0\n1,0\n", "cases.csv:4:1: this row has 2 cells"),
        ("wet,rain\n1,0\n1,0,1\n", "cases.csv:3:1: this row has 3 cells"),
        ("wet,wet\n1,0\n", "column 2: wet is also column 1"),
        (",wet\n0,1\n", "column 1: the heading must be an atom"),
        ("wet,snow\n1,\n", "cases.csv, column 2.*snow"),
        ("wet\n1\n".encode("utf-16-le"), "not UTF-8"),
        ("", "no header row"),
    ],
)
def test_a_fault_in_cases(text, cause):
    with pytest.raises(cprbn.InputError, match=cause):
        cprbn.load("wet.cpl").query_cases(saved(text))


@quick
@pytest.mark.parametrize("title", ["", "Report,\n,\n", "In May\n\n", "Report\nMay\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_title_and_utf_16_change_nothing(title, encoding):
    found = cprbn.load("wet.cpl").query_cases(
        saved(f"{title}wet,rain\n1,0\n,1\n".encode(encoding)), "rain"
    )
    assert [case["rain"] for case in found] == [0, 1]


def test_a_decimal_comma(tmp_path):
    (tmp_path / "m.cpl").write_text("heavy(X) :- weight(X, W), W > 2.4. query(heavy(_)).")
    (tmp_path / "weight.csv").write_text("name;kg;probability\na;2,5;0,125\nb;2,25;1\n")
    assert dict(cprbn.load(tmp_path / "m.cpl", tmp_path / "weight.csv").query()) == {
        "heavy(a)": pytest.approx(0.125)
    }


@quick
def test_categorical_columns():
    text = """domain d = {a}; values colour = {red, green, no}; colour([d]x) = SOFTMAX 0, 0, 0;
        r() = (colour(a) = red : 0.9, 0.1);"""
    model = cprbn.parse(text, "rbn")
    found = model.query_cases(saved("colour(a),colour(a)=green\nred,\nno,\n,no\n"), "r()")
    assert [case["r()"] for case in found] == pytest.approx([0.9, 0.1, 0.5])
    with pytest.raises(cprbn.InputError, match=r"row 2, column colour.a.: 'blue' is not one"):
        model.query_cases([{"colour(a)": "red"}, {"colour(a)": "blue"}])


def test_an_impossible_row_does_not_lose_the_others():
    line = ["run", "wet.cpl", "--cases", saved("wet,rain\n1,0\n0,1\n1,0\n")]
    run = CliRunner().invoke(main, [*line, "--format", "json"])
    assert run.exit_code == 1
    assert "cases.csv:3:1: row 2: the evidence is impossible" in run.stderr
    first, second, third = json.loads(run.stdout)["cases"]
    assert first["marginals"] == third["marginals"] == {"rain": 0}
    assert second == {"error": "row 2: the evidence is impossible"}
    lines = CliRunner().invoke(main, [*line, "--format", "csv", "--jobs", "2"]).stdout.splitlines()
    assert lines[::2] == ["rain,log P(evidence),why unanswered", f",,{second['error']}"]


def test_an_impossible_row_on_stock_problog():
    found = cprbn.load("wet.cpl").query_cases([{"wet": 0, "rain": 1}, {}], engine="problog")
    assert [case and case["rain"] for case in found] == pytest.approx([None, 0.2])


def test_cases_on_an_executor():
    rows = [{"wet": True}, {"wet": False}, {}, {"rain": True, "wet": False}]
    with ThreadPoolExecutor(2) as pool:
        found = cprbn.load("wet.cpl").query_cases(rows, engine="native", executor=pool)
    assert [case and case["rain"] for case in found] == pytest.approx([1 / 3, 0, 0.2, None])


@quick
def test_an_atom_is_never_a_formula():
    run = CliRunner().invoke(
        main,
        [
            "run",
            saved("0.5::a. -a.", "m.pl"),
            "-q",
            "-a",
            "--cases",
            saved("a\n1\n"),
            "--format",
            "csv",
        ],
    )
    assert run.stdout.startswith("'-")


@quick
@pytest.mark.parametrize(
    "text",
    [
        "from,to,probability\n1,New York,0.5\nNew York,007,.4\n",
        '\ufeffProbability;from;to\r\n5e-1;1;"New York"\r\n\r\n0.40; New York ;007\r\n;;\r\n',
    ],
)
def test_facts(text):
    found = cprbn.load("paths.cpl", saved(text, "edge.csv")).query()
    expected = {"path(1,'New York')": 0.5, "path('New York','007')": 0.4, "path(1,'007')": 0.2}
    assert dict(found) == pytest.approx(expected)


@quick
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\nx;1,500\ny;,25\n", {"x,1.5": 1, "y,0.25": 1}),
        ("a;b\nx;1.500\ny;0.25\n", {"x,1.5": 1, "y,0.25": 1}),
        ("a,b\nx,1.500\n", {"x,1.5": 1}),
        ("a,b\nx,123 456\ny,1.2.3\n", {"x,'123 456'": 1, "y,'1.2.3'": 1}),
        ("a;b;probability\nu;v;1,000\nw;x;12,5 %\ny;z;50%\n", {"u,v": 1, "w,x": 0.125, "y,z": 0.5}),
        (";;\n;Edges;\n;;\n;a;b\n;x;y\n", {"x,y": 1}),
        ("a,b\n\nu,v\n\nx,y\n", {"u,v": 1, "x,y": 1}),
        ("a,b\nx,Lie\u0300ge\n", {"x,'Liège'": 1}),
    ],
)
def test_facts_as_spreadsheets_save_them(text, expected):
    found = cprbn.load("paths.cpl", saved(text, "edge.csv")).query("edge(_,_)")
    assert dict(found) == pytest.approx({f"edge({pair})": p for pair, p in expected.items()})


@quick
def test_a_doubled_carriage_return_adds_no_cases():
    assert len(cprbn.load("wet.cpl").query_cases(saved("wet\r\r\nyes\r\r\nno\r\r\n"))) == 2


@quick
def test_an_accent_apart_from_its_letter_names_the_same_atom():
    model = cprbn.load(saved("cafe\u0301:0.5. open :- café. query(open).", "m.cpl"))
    assert model.query_cases(saved("cafe\u0301\nyes\n"))[0]["open"] == 1


@quick
def test_a_table_with_no_rows_defines_its_predicate():
    assert cprbn.load("paths.cpl", saved("a,b\n", "edge.csv")).query("path(a,b)")["path(a,b)"] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,probability\nx,y,50\n", "edge.csv:2:5: row 1, column probability: '50' is not"),
        ("a;b\nx;1,500\n", "row 1, column b: the comma in 1,500 is ambiguous"),
        ("a;b\nx;1.500\n", "(?s)the point in 1.500 is ambiguous.*Write 1500 or 1.5000"),
        ("a\tb\nx\t1.500\ny\t2,5\n", "row 1, column b: the point in 1.500 is ambiguous"),
        *(
            (f"a;b\nx;7\ny;{shown}\n", "row 2, column b: .* stands among numbers")
            for shown in ("1 500", "1\xa0500,5", "1'500", "1.500.000", "−5", "１２")
        ),
        ("Edges, May\n\na,b\nx,y\n", "may be a title"),
        ("a;b\nDoe, J;Roe, R\nRoe, R;Roe, R\n" + "Doe, J;Doe, J\n" * 9, "two separators"),
        ("weight, kg\tto\n41\tSmith, John\n", "two separators"),
        ("a,b\nx,\n", "row 1, column b: this cell is empty"),
        ("1,2\n2,3\n", "1 is not a heading"),
        ("Edges\n\nname\nx\n", "may be a title"),
    ],
)
def test_a_fault_in_facts(text, cause):
    with pytest.raises(cprbn.InputError, match=cause):
        cprbn.load("paths.cpl", saved(text, "edge.csv"))


@quick
def test_input_relations_and_observations_of_a_network():
    model = saved("s(x) = 0.5; r(x) = 0.8 * rich(x) * s(x); query r(_);", "m.rbn")
    rich = saved("name;is\nann;Yes\nbob;no\n", "rich.csv")
    found = cprbn.load(model, rich, saved("name\tseen\nann\t1\n", "s.csv")).query()
    assert dict(found) == pytest.approx({"r(ann)": 0.8, "r(bob)": 0})


@quick
@pytest.mark.parametrize(
    "atom", ["-a", "'-a'", "'=a'(b)", "-p('X')", "p('x;=1+1;y')", "p('x;\"@a;-1')", "p('x;''=1')"]
)
def test_sampled_worlds_hold_no_formula_and_read_back_as_cases(atom):
    saved(f"0.5::({atom}). 0.5::'+'. 0.5::zz.", "odd.cpl")
    text = CliRunner().invoke(main, ["sample", "odd.cpl", "--format", "csv"]).stdout
    for separator in ",;\t":
        cells = [cell for row in csv.reader(text.splitlines(), delimiter=separator) for cell in row]
        assert not any(cell.lstrip('"').startswith(tuple("=+-@")) for cell in cells)
    found = cprbn.load("odd.cpl").query_cases(saved(text))
    assert [case.log_evidence for case in found] == pytest.approx([math.log(1 / 8)] * 10)


@quick
@pytest.mark.parametrize(
    ("name", "text", "defined"),
    [
        ("EDGE.CSV", "a,b\nx,y\n", "'EDGE'/2"),
        ("edge (1).csv", "a,b\nx,y\n", "'edge (1)'/2"),
        ("edge.csv", "a,b,p\nx,y,0.5\n", "edge/3"),
    ],
)
def test_a_table_that_misses_its_predicate_says_what_it_defines(name, text, defined):
    with pytest.raises(cprbn.InputError, match="edge/2 has no clauses") as caught:
        cprbn.load("paths.cpl", saved(text, name)).query()
    assert f"{name} defines {defined}." in caught.value.advice
    assert "dynamic" not in caught.value.advice


@pytest.mark.parametrize("method", ["query_cases", "learn"])
@pytest.mark.parametrize("text", ["id,wet\n1,yes\n", "id,wet\n1,yes\n2,no\n"])
def test_a_column_that_is_no_atom_is_to_be_left_out(method, text):
    model = cprbn.parse("t(_)::wet." if method == "learn" else WET)
    with pytest.raises(cprbn.InputError, match="Leave out any other") as caught:
        getattr(model, method)(saved(text))
    assert "dynamic" not in caught.value.advice


def test_so_is_one_that_is_no_relation():
    with pytest.raises(cprbn.InputError, match="Leave out any other"):
        cprbn.parse("wet() = 0.5;", "rbn").query_cases([{"id": 1, "wet": True}])
