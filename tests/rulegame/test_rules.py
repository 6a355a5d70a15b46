import pytest
from hypothesis import given
from hypothesis import strategies as st

from emlin.rulegame import codes
from emlin.rulegame.board import CELLS, COLORS, SHAPES, Piece
from emlin.rulegame.episode import Episode
from emlin.rulegame.findings import InvalidFiles
from emlin.rulegame.rules import parse_rules
from tests.rulegame.plans import board

#  6  .  0  .  .  .  1
#  4  .  .  2  .  .  .
#  1  3  .  .  .  4  .
BOARD = board("red star 32", "blue square 36", "red circle 21", "blue star 1", "yellow circle 5")
ALL = [0, 1, 2, 3]


def allowed(rule, *moves):
    episode = Episode.start(parse_rules(rule), BOARD)
    for piece, bucket in moves:
        assert episode.judge_by_id(piece, bucket) == codes.ACCEPTED
        episode = episode.after_move(episode.cell_of[piece], bucket)
    return {piece.id: episode.buckets_for(piece) for piece in episode.movable()}


@pytest.mark.parametrize(
    ("rule", "movable"),
    [
        ("()", [0, 1, 2, 3, 4]),
        ("(*,STAR,*,*,*)", [0, 3]),
        ('(*,["star",Circle],red,*,*)', [0, 2]),
        ("(pos:T)", [0, 1]),
        ("(pos:B)", [3, 4]),
        ("(pos:[L,R])", [1, 3]),
        ("(pos:L1)", [0]),
        ("(pos:L2)", [1]),
        ("(pos:L3)", [1]),
        ("(pos:L4)", [3]),
        ("(pos:NearestObject)", [1, 3]),
        ("(pos:Farthest)", [2]),
        ("(pos:[21,B])", [2, 3, 4]),
        ("(pos:T, pos:R)", [1]),
        ("(shape:circle, pos:T)", []),
        ("(shape:circle, postpos:T)", [2]),
        ("(bucket:(Nearby==2), postpos:L1)", [4]),
        ("ORDER T=[7,[5,21],32]\n(pos:T)", [2, 4]),
        ("Order Elsewhere=[2]\n(pos:Elsewhere)", [0, 1, 2, 3, 4]),
        ("0 ()\n(count:0) (color:yellow)", [4]),
        ("(-1,(star),*,[[1],R],*)", [3]),
        ('(code:this.color=="RED")', [0, 2]),
        ("# a comment\r\n\r\n * ( color : blue ) # another\r\n", [1, 3]),
    ],
)
def test_an_atom_passes_these_pieces(rule, movable):
    assert list(allowed(rule)) == movable


@pytest.mark.parametrize(
    ("expression", "buckets"),
    [
        ("p+1", [2]),
        ("[pc, ps]", [1]),
        ("pc", []),
        ("[!pc*3, pc]", [3]),
        ("[Nearby, Remotest]", [0, 2]),
        ("!0", []),
        ("-1", [3]),
        ("1+2*3", [3]),
        ("8-2-1", [1]),
        ("[0,1]+[0,2]", ALL),
        ("-7/2", [1]),
        ("-7%3", [3]),
        ("[p/0, p%0]", []),
        ("[1,2]!=1", [1]),
        ("p>1", []),
        ("3==pc", [3]),
        ("pc==3", []),
        ('"a"<"b"', []),
        ("[P, nearby, unknown.name]", []),
        ("last.pos", [1]),
        ("q.shape.bucket+1", [2]),
        ("p.shape", [1]),
        ("this.bucket*!q.bucket", [0, 2, 3]),
        ("q.shape==last", [1]),
    ],
)
def test_an_expression_gives_these_buckets_for_the_red_star_after_the_blue_one(expression, buckets):
    assert allowed(f"1 ()\n(bucket:{expression}) (color:yellow)", (3, 1)).get(0, []) == buckets


def test_a_colour_field_may_be_an_expression():
    assert allowed("1 ()\n(color:last.color, bucket:p)", (0, 2)) == {2: [2]}


def test_acceptance_takes_one_from_every_atom_that_accepted():
    rule = "(1,*,*,*,[0,1]) (1,*,*,*,[1,2])\n(bucket:3)"

    assert allowed(rule, (0, 0))[1] == [1, 2]
    assert allowed(rule, (0, 1))[1] == [3]


def test_the_last_line_is_followed_by_the_first_with_fresh_counts():
    assert allowed("1 (bucket:0)\n2 (bucket:1)", (0, 0), (1, 1), (2, 1)) == {3: [0], 4: [0]}
    assert allowed("1 (count:1, bucket:2)", (0, 2))[1] == [2]


def test_only_a_piece_on_the_board_makes_an_attempt():
    episode = Episode.start(parse_rules("(color:red, bucket:0)"), BOARD)

    answers = [episode.judge(*move) for move in [(2, 0), (36, 0), (32, 1), (32, None), (32, 0)]]
    second = episode.after_move(32, 0)
    last = second.after_move(21, 0)
    answers += [second.judge(21, 0), last.judge(1, 0)]

    assert answers == [3, 7, 4, 0, 0, 0, -4]
    assert (sum(code in codes.ATTEMPTS for code in answers), last.finish) == (5, codes.STALEMATE)


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("7", "expected an atom"),
        ("(*,*,*,0)", "an atom is"),
        ("(),()", "no comma"),
        ("(bucket:[])", "at least one"),
        ("(bucket:1, *)", "expected a key"),
        ("(*, shape:star,*,*,1)", "mixed"),
        ("(shape:star, shape:circle)", "twice"),
        ("(pos:*)", "leave pos out"),
        ("(pos:t)", "no order 't'"),
        ("(pos:0)", "no cell 0"),
        ("(bucket:-pc)", "minus sign"),
        ("(bucket:1<2<3)", "found '<'"),
        ('(shape:"star)', "never closed"),
        ("(bucket:last.color+1)", "applied to text"),
        ("(bucket:last*2)", "applied to a piece"),
        ("(code:last.pos.pos)", "not a piece"),
        ("Order X=[3]", "before the first rule line"),
        ("Order X=[3,[3]]", "twice"),
        ("(size:2)", "'size'.*level 5"),
        ("(bucket:p.size)", "'size'.*level 5"),
        ("(pos:[1..3])", "range.*level 5"),
        ("(bucket:" + "(" * 5000, "nested"),
        ("(shape:" + "[" * 5000, "nested"),
        ("(bucket:1" + "+1" * 5000 + ")", "nested"),
        ("(bucket:1" + "*[2,3,5,7]" * 9 + ")", "pairs"),
        ("(bucket:" + "9" * 5000 + ")", "digits"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_refused_with_its_file_line_and_reason(rule, reason):
    with pytest.raises(InvalidFiles, match=f"^r.txt, line 3: .*{reason}"):
        parse_rules(f"# first\n()\n{rule}\n", "r.txt")


def test_every_faulty_line_is_reported():
    with pytest.raises(InvalidFiles) as raised:
        parse_rules("Order A=[99]\n(pos:A)\n(\n()\n)")

    assert [finding.line for finding in raised.value.findings] == [1, 3, 5]


def test_a_separator_that_editors_do_not_show_as_one_does_not_end_a_comment():
    assert list(allowed("# not \N{LINE SEPARATOR}() \f() this\n(color:yellow)")) == [4]


WORDS = '( ) [ ] , : * ! - + / % == < . " # \n 0 3 37 p q pc this last Nearby T red pos code color bucket Order ='
expressions = st.recursive(
    st.sampled_from(["0", "-3", "p", "pc", "Nearby", "this.bucket", "q.color", "last.pos", "q.bucket.shape", '"RED"']),
    lambda inner: st.one_of(
        st.builds("!{}".format, inner),
        st.builds("[{},{}]".format, inner, inner),
        st.builds("({}{}{})".format, inner, st.sampled_from(["+", "-", "*", "/", "%", "==", "!=", "<"]), inner),
    ),
)
atoms = st.builds("(count:2, {}:{})".format, st.sampled_from(["bucket", "code", "color"]), expressions)
texts = st.text() | st.lists(st.sampled_from(WORDS.split(" "))).map(" ".join) | st.lists(atoms).map("\n".join)
boards = st.dictionaries(
    st.sampled_from(CELLS), st.tuples(st.sampled_from(SHAPES), st.sampled_from(COLORS)), max_size=8
)


@given(texts, boards, st.randoms())
def test_any_text_is_refused_or_else_can_be_played_to_an_end(text, pieces, rng):
    try:
        rules = parse_rules(text)
    except InvalidFiles as invalid:
        findings = invalid.findings
    else:
        findings, episode = (), Episode.start(rules, tuple(Piece(cell, *names, cell) for cell, names in pieces.items()))
        while not episode.finish:
            piece = rng.choice(episode.movable())
            bucket = rng.choice(episode.buckets_for(piece))
            assert episode.judge(piece.cell, bucket) == codes.ACCEPTED
            episode = episode.after_move(piece.cell, bucket)
        assert (episode.finish == codes.STALEMATE) == bool(episode.pieces)
    assert all(finding.line for finding in findings)
