"""Pairs of small models whose verdict is known. Each is a signature and two bodies, in ONNX's text syntax."""

import pytest
from harness import parse

pytestmark = pytest.mark.opens_sessions
SAME, DIFFERS, NO_VERDICT = 0, 1, 2

X = "(float[B,4] x) => (float[B,4] y)"
HALF = "(float16[B,4] x) => (float16[B,4] y)"
CONSTANTS = """int64 zero = {0}, int64 one = {1}, int64[1] first = {0}, int64[1] second = {1}, int64[1] last = {-1},
    float f0 = {0}, float f1 = {1}, float percent = {1.01}, float lowest = {-3.4028235e38}, float big = {1e4},
    float huge = {1e6}, float[6] table = {3, 1, 4, 1.5, 9, 2.6}"""
PLACES = "n = Shape<start=1, end=2>(x) end = Squeeze(n) places = Range(zero, end, one)"
CANCELS = "s = Add(x, big) y = Sub(s, big)"
SCORES = "t = Transpose<perm=[0,2,1]>(x) s = MatMul(x, t)"
ATTEND = "w = Softmax(m) y = MatMul(w, x)"
FILL = "f = Cast<to=1>(mask) u = Unsqueeze(f, second) h = Sub(f1, u) fill = Mul(h, lowest) m = Add(s, fill)"
ATTENTION = "(float[B,S,4] x, int64[B,S] mask) => (float[B,S,4] y)"
LOOKUP = "(int64[B,S] ids) => (float[B,S] y)"
STEPS = "q, s, z = DynamicQuantizeLinear(a) y = DequantizeLinear(q, s, z)"


def k(value, kind="float"):
    return f"k = Constant<value = {kind} {{{value}}}>()"


def masked(shape, kind="float", name="mask", data="B,S,4"):
    signature = f"(float[{data}] x, {kind}{shape and f'[{shape}]'} {name}) => (float[{data}] y)"
    return signature, f"f = Cast<to=1>({name}) y = Mul(x, f)", "y = Identity(x)"


def cut_to(name, kind="int64", data="B,S"):
    signature = f"(float[{data}] x, {kind}[B] {name}) => (float[{data}] y)"
    lengths = f"c = Cast<to=7>({name}) l = Unsqueeze(c, second)"
    return signature, f"{PLACES} {lengths} m = Less(places, l) y = Where(m, x, f0)", "y = Identity(x)"


def clipped(kind, name, limit, shape="B,3,8,8"):
    signature = f"({kind}[{shape}] {name}) => (float[{shape}] y)"
    return (
        signature,
        f"y = Cast<to=1>({name})",
        f"f = Cast<to=1>({name}) {k(limit)} d = Sub(f, k) r = Relu(d) y = Sub(f, r)",
    )


WRONG = {
    "a mask with a last axis of 1": masked("B,S,1"),
    "a mask of rank 0": masked(""),
    "a mask of rank 1": masked("S", data="S"),
    "a mask of whole rows": masked("B,1,1", "int64"),
    "a mask of two elements": masked("2", "int32", data="B,2"),
    "a mask of rank 5": masked("B,1,1,S,1", "bool", data="B,2,2,S,4"),
    "a mask by another name": masked("B,S,1", "uint8", "keep"),
    "a switch": masked("", "bool", "use_cache_branch"),
    "a padding mask": masked("B,S,1", "bool", "key_padding_mask"),
    "a soft mask taken for a hard one": (*masked("B,S,1")[:2], "b = Cast<to=9>(mask) y = Where(b, x, f0)"),
    "holes in a mask": (
        "(float[B,S] x, int64[B,S] mask) => (float[B,S] y)",
        "f = Cast<to=1>(mask) y = Mul(x, f)",
        "a = CumSum(mask, one) b = CumSum<reverse=1>(mask, one) c = Min(a, b, one) f = Cast<to=1>(c) y = Mul(x, f)",
    ),
    "a wholly masked row": (
        ATTENTION,
        f"{SCORES} {FILL} {ATTEND}",
        f"{SCORES} {FILL} w = Softmax(m) v = Mul(w, u) y = MatMul(v, x)",
    ),
    "an additive mask that is ignored": (
        "(float[B,S,4] x, float[B,1,S] attn_mask) => (float[B,S,4] y)",
        f"{SCORES} m = Add(s, attn_mask) {ATTEND}",
        f"{SCORES} m = Identity(s) {ATTEND}",
    ),
    "a bias taken for a mask": (
        "(float[B,S,4] x, float[B,S,S] mask) => (float[B,S,4] y)",
        f"{SCORES} m = Add(s, mask) {ATTEND}",
        f"{SCORES} {k(-100)} o = Less(mask, k) f = Where(o, mask, f0) m = Add(s, f) {ATTEND}",
    ),
    "lengths": cut_to("seq_len"),
    "lengths of a fixed axis": cut_to("lengths", "int32", "B,50"),
    "lengths of the past": cut_to("past_length"),
    "lengths by another name": cut_to("count"),
    "positions": (
        "(float[B,S] x, int64[B,S] position_ids) => (float[B,S] y)",
        "f = Cast<to=1>(position_ids) y = Add(x, f)",
        f"{PLACES} f = Cast<to=1>(places) y = Add(x, f)",
    ),
    "positions taken to be consecutive": (
        "(float[B,S] x, int64[B,S] position_ids) => (float[B,S] y)",
        "f = Cast<to=1>(position_ids) y = Add(x, f)",
        f"{PLACES} o = Slice(position_ids, first, second, second) p = Add(o, places) f = Cast<to=1>(p) y = Add(x, f)",
    ),
    "bright pixels": clipped("uint8", "image", 250),
    "pixels in int32": clipped("int32", "pixels", 200),
    "pixels in float": clipped("float", "pixel_values", 100),
    "loud samples": clipped("int16", "audio", 20000, "B,S"),
    "large token types": clipped("int64", "token_type_ids", 1, "B,S"),
    "late steps": clipped("int64", "timestep", 900, "B"),
    "negative bytes": ("(int8[B,4] x) => (float[B,4] y)", "y = Cast<to=1>(x)", "f = Cast<to=1>(x) y = Abs(f)"),
    "int64 through int32": (
        "(int64[B,4] x) => (int64[B,4] y)",
        "y = Identity(x)",
        "i = Cast<to=6>(x) y = Cast<to=7>(i)",
    ),
    "the sign of a remainder": (
        "(int64[B,4] x) => (int64[B,4] y)",
        f"{k(7, 'int64')} y = Mod(x, k)",
        f"{k(7, 'int64')} d = Div(x, k) m = Mul(d, k) y = Sub(x, m)",
    ),
    "one special id": (
        LOOKUP,
        f"{k(50256, 'int64')} e = Equal(ids, k) f = Cast<to=1>(ids) y = Where(e, f0, f)",
        "y = Cast<to=1>(ids)",
    ),
    "the last row of a table": (
        LOOKUP,
        "y = Gather(table, ids)",
        f"{k(4, 'int64')} i = Min(ids, k) y = Gather(table, i)",
    ),
    "negative ids": (LOOKUP, "y = Gather(table, ids)", "i = Abs(ids) y = Gather(table, i)"),
    "a threshold's edge": (
        X,
        f"{k(2.5)} c = Less(x, k) y = Where(c, x, f0)",
        f"{k(2.5)} c = LessOrEqual(x, k) y = Where(c, x, f0)",
    ),
    "Relu for Relu6": (X, f"{k(6)} y = Clip(x, f0, k)", "y = Relu(x)"),
    "three switches": (
        "(float[4] x, bool a, bool b, bool c) => (float[4] y)",
        "n = Not(b) d = And(a, n) e = And(d, c) y = Where(e, f0, x)",
        "y = Identity(x)",
    ),
    "a branch": (
        "(float[B,4] x, bool flag) => (float[B,4] y)",
        "y = If(flag) <then_branch = a () => (float[B,4] t) { t = Neg(x) },"
        " else_branch = b () => (float[B,4] e) { e = Abs(x) }>",
        "y = Abs(x)",
    ),
    "a norm's epsilon": (
        X,
        f"{k('1, 1, 1, 1', 'float[4]')} y = LayerNormalization<epsilon=1e-12>(x, k)",
        f"{k('1, 1, 1, 1', 'float[4]')} y = LayerNormalization<epsilon=1e-6>(x, k)",
    ),
    "a long sequence": (
        "(float[B,S] x) => (float[B,S] y)",
        "y = Identity(x)",
        f"{PLACES} {k(128, 'int64')} m = Less(places, k) y = Where(m, x, f0)",
    ),
    "two dimensions taken for one": (
        "(float[B,H,W] x) => (float[] y)",
        "s = Shape<start=2>(x) f = Cast<to=1>(s) y = Mul(x, f)",
        "s = Shape<start=1, end=2>(x) f = Cast<to=1>(s) y = Mul(x, f)",
    ),
    "1% beside a half constant": (
        "(float[B,4] x) => (float[B,4] y, float[B,4] z)",
        "y = Relu(x) h = Cast<to=10>(x) s = Mul(h, h) z = Cast<to=1>(s)",
        f"{k(1.002)} r = Relu(x) y = Mul(r, k) h = Cast<to=10>(x) s = Mul(h, h) z = Cast<to=1>(s)",
    ),
    "weights that are only stored in half": (
        X,
        "h = Constant<value = float16 {16384}>() w = Cast<to=1>(h) y = Mul(x, w)",
        f"{k(2.004)} y = Mul(x, k)",
    ),
    "a decision made in half": (
        X,
        "h = Cast<to=10>(x) n = Neg(h) c = Less(n, h) y = Where(c, x, f1)",
        f"h = Cast<to=10>(x) n = Neg(h) c = Less(n, h) {k(1.002)} m = Mul(x, k) y = Where(c, m, f1)",
    ),
    "float computed in half": (X, "y = Identity(x)", "h = Cast<to=10>(x) y = Cast<to=1>(h)"),
    "double computed in float": (
        "(double[B,4] x) => (double[B,4] y)",
        "y = Mul(x, x)",
        "f = Cast<to=1>(x) m = Mul(f, f) y = Cast<to=11>(m)",
    ),
    "2% in half": (HALF, "y = Relu(x)", "k = Constant<value = float16 {15380}>() r = Relu(x) y = Mul(r, k)"),
    "a small column beside large ones": (
        X,
        f"{k('900, 900, 900, 0.1', 'float[4]')} y = Mul(x, k)",
        f"{k('900, 900, 900, 0.11', 'float[4]')} y = Mul(x, k)",
    ),
    "a small change on a large offset": (
        X,
        f"{k(1000)} t = Tanh(x) y = Add(t, k)",
        f"{k(1000)} t = Softsign(x) y = Add(t, k)",
    ),
    "1% behind cancellation": (X, CANCELS, "y = Mul(x, percent)"),
    "a bias behind cancellation": (X, CANCELS, f"{k(0.004)} y = Add(x, k)"),
    "a bias behind deep cancellation": (X, "s = Add(x, huge) y = Sub(s, huge)", f"{k(0.25)} y = Add(x, k)"),
    "zeros behind deep cancellation": (X, "s = Add(x, huge) y = Sub(s, huge)", "y = Sub(x, x)"),
    "a quiet column beside a noisy one": (
        X,
        f"{k('1e6, 0, 0, 0', 'float[4]')} t = Tanh(x) s = Add(t, k) y = Sub(s, k)",
        f"{k('1, 1, 1, 1.005', 'float[4]')} t = Tanh(x) y = Mul(t, k)",
    ),
    "a quiet output beside a noisy one": (
        "(float[B,4] x) => (float[B,4] y, float[B,4] z)",
        "s = Add(x, huge) y = Sub(s, huge) z = Tanh(x)",
        "y = Identity(x) t = Tanh(x) z = Mul(t, percent)",
    ),
    "cancellation that only the second has": (X, "y = Identity(x)", "s = Add(x, huge) y = Sub(s, huge)"),
    "3% behind quantization": (X, f"a = Tanh(x) {STEPS}", f"{k(1.03)} t = Tanh(x) a = Mul(t, k) {STEPS}"),
    "a NaN that is lost": (X, "y = Sqrt(x)", "r = Relu(x) y = Sqrt(r)"),
    "a dead output that wakes": (X, "y = Sub(x, x)", "y = Relu(x)"),
    "randomness that is lost": (X, "r = RandomNormalLike(x) y = Add(x, r)", "y = Identity(x)"),
    "randomness that is new": (X, "y = Identity(x)", "r = RandomNormalLike<scale=0.01>(x) y = Add(x, r)"),
    "a wrong term beside a random one": (
        X,
        "r = RandomUniformLike(x) y = Add(x, r)",
        "r = RandomUniformLike(x) y = Sub(r, x)",
    ),
    "a wider distribution": (
        X,
        "r = RandomNormalLike(x) y = Add(x, r)",
        "r = RandomNormalLike<scale=5.0>(x) y = Add(x, r)",
    ),
    "two draws merged": (
        X,
        "a = RandomNormalLike(x) b = RandomNormalLike(x) d = Sub(a, b) y = Add(x, d)",
        "a = RandomNormalLike(x) d = Sub(a, a) y = Add(x, d)",
    ),
    "a wrong output beside a random one": (
        "(float[B,4] x) => (float[B,4] y, float[B,4] z)",
        "y = RandomNormalLike(x) z = Relu(x)",
        "y = RandomNormalLike(x) r = Relu(x) z = Mul(r, percent)",
    ),
    "a sequence's order": (
        "(float[B,4] x) => (seq(float[B,4]) y)",
        "n = Neg(x) y = SequenceConstruct(x, n)",
        "n = Neg(x) y = SequenceConstruct(n, x)",
    ),
}

RIGHT = {
    "cancellation": (X, CANCELS, "y = Identity(x)"),
    "deep cancellation": (X, "s = Add(x, huge) y = Sub(s, huge)", "y = Identity(x)"),
    "cancellation in half": (
        HALF,
        "k = Constant<value = float16 {22080}>() s = Add(x, k) y = Sub(s, k)",
        "y = Identity(x)",
    ),
    "cancellation in double": (
        "(double[B,4] x) => (double[B,4] y)",
        f"{k(1e12, 'double')} s = Add(x, k) y = Sub(s, k)",
        "y = Identity(x)",
    ),
    "cancellation behind a lookup": (
        LOOKUP,
        f"g = Gather(table, ids) x = Sin(g) {CANCELS}",
        "g = Gather(table, ids) y = Sin(g)",
    ),
    "cancellation in a branch": (
        "(float[B,4] x, bool flag) => (float[B,4] y)",
        "y = If(flag) <then_branch = a () => (float[B,4] t) { s = Add(x, big) t = Sub(s, big) },"
        " else_branch = b () => (float[B,4] e) { e = Identity(x) }>",
        "y = Identity(x)",
    ),
    "a difference of squares": (
        X,
        f"{k(300)} a = Add(x, k) s = Mul(a, a) t = Mul(k, k) y = Sub(s, t)",
        f"{k(600)} a = Add(x, k) y = Mul(a, x)",
    ),
    "a variance by moments": (
        "(float[B,64] x) => (float[B,1] y)",
        f"{k(100)} a = Add(x, k) s = Mul(a, a) e = ReduceMean(s, last)"
        " m = ReduceMean(a, last) n = Mul(m, m) y = Sub(e, n)",
        "m = ReduceMean(x, last) d = Sub(x, m) s = Mul(d, d) y = ReduceMean(s, last)",
    ),
    "a sum in another order": (
        "(float[B,4096] x) => (float[B,1] y)",
        "y = ReduceSum(x, last)",
        "c = CumSum(x, one) y = Gather<axis=1>(c, last)",
    ),
    "a softmax that overflowed": (X, "e = Exp(x) s = ReduceSum(e, last) y = Div(e, s)", "y = Softmax(x)"),
    "a sigmoid's tails": (X, "n = Neg(x) e = Exp(n) d = Add(e, f1) y = Reciprocal(d)", "y = Sigmoid(x)"),
    "a softplus": (X, "e = Exp(x) d = Add(e, f1) y = Log(d)", "y = Softplus(x)"),
    "a logarithm of positive values": (
        "(float[B,32] x) => (float[B,1] y)",
        "l = Log(x) y = ReduceSum(l, last)",
        f"l = Log(x) m = ReduceMean(l, last) {k(32)} y = Mul(m, k)",
    ),
    "half with float outputs": (
        X,
        "h = Cast<to=10>(x) t = Tanh(h) m = Mul(t, h) y = Cast<to=1>(m)",
        "t = Tanh(x) y = Mul(t, x)",
    ),
    "bfloat16 with float outputs": (X, "h = Cast<to=16>(x) y = Cast<to=1>(h)", "y = Identity(x)"),
    "float with double outputs": (
        "(float[B,4] x) => (double[B,4] y)",
        f"{k(3)} d = Div(x, k) y = Cast<to=11>(d)",
        f"{k(3)} r = Reciprocal(k) d = Mul(x, r) y = Cast<to=11>(d)",
    ),
    "a step of quantization": (
        "(float[B,S,512] x) => (float[B,S,512] y)",
        f"{k(30)} b = Add(x, k) a = Sub(b, k) {STEPS}",
        f"a = Identity(x) {STEPS}",
    ),
    "a mask by Where": (
        ATTENTION,
        f"{SCORES} {FILL} {ATTEND}",
        f"{SCORES} b = Cast<to=9>(mask) u = Unsqueeze(b, second) m = Where(u, s, lowest) {ATTEND}",
    ),
    "integer division": (
        "(int64[B] a, int64[B] b) => (int64[B] y)",
        "y = Div(a, b)",
        "n = Neg(a) m = Neg(b) y = Div(n, m)",
    ),
    "a size as an input": (
        "(float[1] x, int64[2] shape) => (float[] y)",
        "y = Expand(x, shape)",
        "e = Expand(f1, shape) y = Mul(e, x)",
    ),
    "ids with an offset": (LOOKUP, "i = Add(ids, one) y = Gather(table, i)", "i = Add(one, ids) y = Gather(table, i)"),
    "a bool output": ("(float[B,4] x) => (bool[B,4] y)", "y = Less(x, f1)", "y = Greater(f1, x)"),
    "an output of constant zeros": (
        "(float[B,4] x) => (float[B,4] y, float[B,4] z)",
        "y = Relu(x) s = Shape(x) z = ConstantOfShape(s)",
        "y = Max(x, f0) s = Shape(x) z = Expand(f0, s)",
    ),
    "a loop that counts an input down": (
        "(int64 n) => (int64 y)",
        't = Greater(n, zero) y = Loop("", t, n) <body = b (int64 i, bool c, int64 a) => (bool d, int64 e)'
        " { e = Sub(a, one) d = Greater(e, one) }>",
        "m = Sub(n, one) l = Min(m, one) y = Max(l, zero)",
    ),
    "no inputs": ("() => (float[6] y)", "y = Add(table, table)", f"{k(2)} y = Mul(table, k)"),
    "random numbers": (X, "r = RandomNormalLike(x) y = Add(x, r)", "r = RandomNormalLike(x) y = Add(r, x)"),
    "dropout in training": (
        X,
        f"{k(0.5)} t = Constant<value = bool {{1}}>() y = Dropout(x, k, t)",
        f"{k(0.5)} t = Constant<value = bool {{1}}>() i = Identity(x) y = Dropout(i, k, t)",
    ),
    "cancellation beside a random output": (
        "(float[B,4] x) => (float[B,4] y, float[B,4] z)",
        f"{CANCELS} z = RandomUniformLike(x)",
        "y = Identity(x) z = RandomUniformLike(x)",
    ),
}

FAR = f"{k(1e12)} d = Sub(x, k)"
UNDECIDED = {
    "zeros": (X, f"{FAR} y = Relu(d)", "y = Sub(x, x)"),
    "infinities": (X, f"{FAR} y = Cosh(d)", f"{FAR} n = Neg(d) y = Exp(n)"),
    "zeros and infinities": (
        X,
        f"{FAR} r = Relu(d) m = Relu(x) y = Div(m, r)",
        "r = Sub(x, x) m = Relu(x) y = Div(m, r)",
    ),
    "a saturated output": (X, f"{FAR} y = Tanh(d)", f"{FAR} y = Sign(d)"),
    "a dead layer with a bias": (X, f"{FAR} r = Relu(d) y = Add(r, percent)", "r = Sub(x, x) y = Add(r, percent)"),
    "false everywhere": ("(float[B,4] x) => (bool[B,4] y)", "y = IsNaN(x)", "y = IsInf(x)"),
    "true everywhere": ("(float[B,4] x) => (bool[B,4] y)", "y = Equal(x, x)", f"{FAR} y = Less(d, f0)"),
    "an empty output": (
        "(float[B,4] x) => (float[] y)",
        "y = Slice(x, first, first)",
        "n = Neg(x) y = Slice(n, first, first)",
    ),
    "a dead output beside a live one": (
        "(float[B,4] x) => (float[B,4] y, float[B,4] z)",
        f"{FAR} y = Relu(d) z = Abs(x)",
        "y = Sub(x, x) z = Abs(x)",
    ),
    "mere noise": (X, f"{CANCELS.replace('y', 'c')} y = Sub(c, x)", "y = Sub(x, x)"),
    "draws in another order": (
        X,
        "a = RandomNormalLike(x) b = RandomNormalLike(x) y = Sub(a, b)",
        "a = RandomNormalLike(x) b = RandomNormalLike(x) y = Sub(b, a)",
    ),
}

CAUSAL = "(float[B,S,4] x, bool[B,S,S] mask) => (float[B,S,4] y)"
HIDDEN = "(float[B,S,4] x, bool[B,S,1] mask) => (float[B,S,4] y)"
# A pair that agrees with the first flags, and differs with the second.
PROMISED = {
    "no padding": (masked("B,S", "int64", data="B,S"), ["--assume", "causal-unpadded"], []),
    "a causal mask": (
        (
            CAUSAL,
            f"{SCORES} m = Where(mask, s, lowest) {ATTEND}",
            f"{SCORES} e = Equal(s, s) c = Trilu<upper=0>(e) m = Where(c, s, lowest) {ATTEND}",
        ),
        ["--assume=nonnegative-ids,causal_unpadded"],
        ["--assume=nonnegative-ids"],
    ),
    "no negative ids": (WRONG["negative ids"], ["--assume", "nonnegative-ids"], ["--assume", "causal-unpadded"]),
    "no empty batch": (
        (X, "y = Relu(x)", "r = Relu(x) g = Gather(x, first) z = Mul(g, f0) y = Add(r, z)"),
        ["--assume", "nonempty"],
        ["--no-assume", "nonempty"],
    ),
    "finite hidden values": (
        (HIDDEN, "y = Where(mask, x, f0)", "f = Cast<to=1>(mask) y = Mul(x, f)"),
        [],
        ["--strict"],
    ),
}


def models(signature, *bodies):
    return [parse(f"g {signature} <{CONSTANTS}> {{ {body} }}", 18) for body in bodies]


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_model_fails(verify, name):
    before, after = models(*WRONG[name])
    status, text = verify(before, after)
    assert status == DIFFERS and "cannot load" not in text, text


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_model_passes(verify, name):
    status, text = verify(*models(*RIGHT[name]))
    assert status == SAME, text


@pytest.mark.parametrize("name", UNDECIDED)
def test_no_evidence_gives_no_verdict(verify, name):
    status, text = verify(*models(*UNDECIDED[name]))
    assert status == NO_VERDICT and "no evidence" in text, text


@pytest.mark.parametrize("name", PROMISED)
def test_the_feeds_keep_a_promise_only_if_it_is_made(verify, name):
    pair, kept, broken = PROMISED[name]
    for flags, wanted in [(kept, SAME), (broken, DIFFERS)]:
        status, text = verify(*models(*pair), *flags)
        assert status == wanted and "cannot load" not in text, text


@pytest.mark.parametrize("name", ["lengths", "positions", "a mask of rank 1", "a switch"])
def test_other_promises_excuse_nothing(verify, name):
    assert verify(*models(*WRONG[name]), "--assume", "nonnegative-ids,regrouping")[0] == DIFFERS
