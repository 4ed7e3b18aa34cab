"""The small edits to an expression that undo what beginners do, in plain Python and in NumPy."""

import ast
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from dmlab.kit.diagnosis import questions as ask
from dmlab.kit.diagnosis.safety import is_harmless
from dmlab.kit.diagnosis.sites import COMMON, GUESS, RARE, Edit, Site
from dmlab.kit.diagnosis.trees import but, called_name, made, names_in

Edits = Iterator[Edit]
SYMBOLS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.MatMult: "@", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^",
}  # fmt: skip
_PRIORITIES = {"+": 1, "-": 1, "*": 2, "/": 2, "//": 2, "%": 2, "@": 2, "**": 3}
_STRICTNESS: dict[type, type] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
_OPPOSITES = [{ast.Lt, ast.Gt}, {ast.LtE, ast.GtE}, {ast.Eq, ast.NotEq}, {ast.In, ast.NotIn}, {ast.Is, ast.Eq}]
_COMPARISONS = ([*_STRICTNESS, ast.Eq, ast.NotEq], [ast.In, ast.NotIn, ast.Eq, ast.NotEq], [ast.Is, ast.Eq, ast.NotEq])
_CONFUSED = [
    "min max sum mean", "min argmin minimum", "max argmax maximum", "argmin argmax argsort", "minimum maximum",
    "sum len size count_nonzero", "sum cumsum prod", "mean median average", "any all sum", "std var", "sort argsort",
    "log log2 log10 exp", "sqrt square abs", "floor ceil round int float", "zeros ones empty arange", "eye ones zeros",
    "zeros_like ones_like", "zeros_like zeros", "vstack hstack concatenate column_stack", "dot outer multiply",
    "append extend add", "remove pop index", "index count", "sort reverse", "sorted reversed", "list tuple set",
    "keys values items", "range enumerate", "size shape ndim", "where flatnonzero", "upper lower", "eig eigh",
    "permutations combinations product", "add update",
]  # fmt: skip
_REDUCTIONS = "sum mean average median std var min max argmin argmax any all norm cumsum prod ptp sort argsort unique"
_ALONG_AN_AXIS = {*_REDUCTIONS.split(), "concatenate", "stack", "delete", "append", "count_nonzero", "diff"}
_OPTIONS = {
    "sort sorted": (ask.SORTING, "reverse=True"),
    "sort sorted min max": (ask.SORTING, "key=lambda _: _[0]", "key=lambda _: _[1]", "key=lambda _: _[-1]", "key=len"),
    "min max": (ask.NOTHING_THERE, "default=-1", "default=0", "default=None"),
    "argsort": (ask.SORTING, "kind='stable'"),
    "zeros ones empty full array zeros_like empty_like ones_like": (ask.WHOLE_NUMBERS, "dtype=float", "dtype=int"),
    "std var cov": (ask.OPTION, "ddof=0", "ddof=1"),
    "cov corrcoef": (ask.AXIS, "rowvar=False"),
    "unique": (ask.OPTION, "return_counts=True"),
    _REDUCTIONS: (ask.SHAPE, "keepdims=True"),
}
_WRAPS = {
    ask.MISSING_STEP: [
        "abs(_0)",
        "_0 ** 2",
        "_0 ** 0.5",
        "sum(_0)",
        "len(_0)",
        "sorted(_0)",
        "set(_0)",
        "_0 / 2",
        "2 * _0",
    ],
    ask.SHAPE: ["[_0]", "(_0,)", "list(_0)", "_0[0]", "_0[1]", "int(_0)"],
    ask.SIGN: ["-_0"],
    ask.TOO_MUCH: ["_0[1:]", "_0[:-1]"],
    ask.ORDER: ["_0[::-1]"],
}
_NUMPY_WRAPS = {
    ask.MISSING_STEP: ["_0.sum()", "_0.mean()", "_0.sum(axis=-1)", "np.unique(_0)", "1 - _0", "1 / _0", "_0[_0 > 0]"],
    ask.SHAPE: ["_0.T", "_0[:, None]", "_0[None]", "np.array(_0)", "np.flatnonzero(_0)"],
    ask.WHOLE_NUMBERS: ["_0.astype(float)"],
}
_ITERATED = ["range(len(_0))", "range(_0)", "enumerate(_0)", "sorted(set(_0))", "_0.items()", "list(_0)[::-1]"]
_IN_PLACE = {"sort": "sorted(_0)", "reverse": "_0[::-1]", "append": "_0 + [_1]", "extend": "_0 + list(_1)"}
_CHANGES_A_LIST = {"remove", "pop", "append", "insert"}


def swapped(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in combinations(range(min(len(items), 5)), 2):
        yield [items[j] if k == i else items[i] if k == j else item for k, item in enumerate(items)]


def _without(items: list[Any]) -> Iterator[list[Any]]:
    return (items[:i] + items[i + 1 :] for i in range(len(items)))


def _comparison(site: Site) -> Edits:
    node = site.node
    for i, old in enumerate(map(type, node.ops)):
        others = dict.fromkeys(kind for family in _COMPARISONS if old in family for kind in family if kind is not old)
        for new in sorted(others, key=lambda kind: kind is not _STRICTNESS.get(old)):
            question = ask.EQUAL_SIDES if new is _STRICTNESS.get(old) else ask.COMPARISON
            rank = COMMON if question == ask.EQUAL_SIDES or {old, new} in _OPPOSITES else RARE
            yield site.to(but(node, ops=[*node.ops[:i], new(), *node.ops[i + 1 :]]), rank, question)
    sides = [node.left, *node.comparators]
    for whole in site.scope.containers if all(isinstance(side, ast.Name) for side in sides) else ():
        left, *right = (made("_0[_1]", whole, side) for side in sides)
        yield site.to(but(node, left=left, comparators=right), RARE, ask.POSITIONS)
    if all(isinstance(side, ast.Subscript) and isinstance(side.slice, ast.Constant) for side in sides):
        for field in map(made, ("0", "1", "-1")):  # records compared by the wrong field
            left, *right = (but(side, slice=field) for side in sides)
            yield site.to(but(node, left=left, comparators=right), COMMON, ask.SORTING)
    if isinstance(node.ops[0], ast.In | ast.NotIn):
        yield site.to(
            but(node, left=node.comparators[0], comparators=[node.left, *node.comparators[1:]]), RARE, ask.ORDER
        )


def _logic(site: Site) -> Edits:
    node, is_and = site.node, isinstance(site.node.op, ast.And)
    first, second = node.values[:2]
    yield site.to(but(node, op=ast.Or() if is_and else ast.And()), COMMON, ask.OPERATOR, "and" if is_and else "or")
    yield site.to(
        made("_0 & _1" if is_and else "_0 | _1", first, second), RARE, ask.OPERATOR, "and" if is_and else "or"
    )
    yield from (site.to(but(node, values=values), RARE, ask.ORDER) for values in swapped(node.values))
    for values in _without(node.values):
        yield site.to(but(node, values=values) if len(values) > 1 else values[0], RARE, ask.CONDITION)
    if isinstance(first, ast.Compare) and len(first.ops) == 1:  # x == 1 or 2
        yield site.to(but(node, values=[first, but(first, comparators=[second])]), RARE, ask.CONDITION)


def _arithmetic(site: Site) -> Edits:
    node, left, right = site.node, site.node.left, site.node.right
    symbol = SYMBOLS.get(type(node.op), "")
    for part, other in ((left, right), (right, left)):  # first, or `+ 1` would be mended as `* 1`
        yield site.to(part, COMMON, ask.OFF_BY_ONE if getattr(other, "value", None) == 1 else ask.TOO_MUCH)
    for kind in SYMBOLS:
        if kind not in (type(node.op), ast.BitXor) and (site.scope.around.has_numpy or kind is not ast.MatMult):
            yield site.to(but(node, op=kind()), COMMON, ask.CARET if symbol == "^" else ask.OPERATOR, symbol)
    yield site.to(but(node, left=right, right=left), COMMON, ask.ORDER)
    if not _is_unbracketed(node, site.parent):
        yield from _rewritten(site)
    if isinstance(left, ast.BinOp):
        yield site.to(but(left, right=but(node, left=left.right)), COMMON, ask.BRACKETS)
    if isinstance(right, ast.BinOp):
        yield site.to(but(right, left=but(node, right=right.left)), COMMON, ask.BRACKETS)
    for side, part in (("left", left), ("right", right)):  # a function that takes too little of the line
        if isinstance(part, ast.Call) and part.args:
            yield site.to(but(part, args=[but(node, **{side: part.args[0]}), *part.args[1:]]), COMMON, ask.BRACKETS)
        if isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute):
            method = but(part.func, value=but(node, **{side: part.func.value}))
            yield site.to(but(part, func=method), COMMON, ask.BRACKETS)
        if isinstance(part, ast.UnaryOp):
            yield site.to(but(part, operand=but(node, **{side: part.operand})), RARE, ask.BRACKETS)
    if isinstance(left, ast.Name) and isinstance(right, ast.Name):  # positions in place of their items
        for whole in site.scope.containers:
            items = but(node, left=made("_0[_1]", whole, left), right=made("_0[_1]", whole, right))
            yield site.to(items, RARE, ask.POSITIONS)
    if symbol in ("/", "//"):
        yield site.to(made("-(-_0 // _1)", left, right), RARE, ask.ROUNDING)
    if symbol == "*" and isinstance(left, ast.List) and len(left.elts) == 1:
        yield site.to(made("[_0 for _ in range(_1)]", left.elts[0], right), COMMON, ask.SAME_OBJECT, left.elts[0])


def _is_unbracketed(part: ast.AST, whole: ast.AST) -> bool:
    """Whether one operation stands in another with no brackets of its own."""
    if not (
        isinstance(part, ast.BinOp) and isinstance(whole, ast.BinOp) and {type(part.op), type(whole.op)} <= {*SYMBOLS}
    ):
        return False
    inner, outer = (_PRIORITIES.get(SYMBOLS[type(node.op)], 0) for node in (part, whole))
    return inner > outer or (inner == outer and part is whole.left and not isinstance(whole.op, ast.Pow))


def _as_written(node: ast.BinOp) -> list[Any]:
    """Operands and operators' symbols, in turn."""
    left, right = (_as_written(part) if _is_unbracketed(part, node) else [part] for part in (node.left, node.right))  # type: ignore[arg-type]
    return [*left, SYMBOLS.get(type(node.op), "+"), *right]


def _rewritten(site: Site) -> Edits:
    """A row of operations with one pair of brackets added, or one symbol changed, as on the keyboard."""
    row = _as_written(site.node)
    operands, words = row[::2], [item if at % 2 else f"_{at // 2}" for at, item in enumerate(row)]
    if not 2 < len(operands) < 8:
        return
    for start, end in combinations(range(0, len(words), 2), 2):
        text = " ".join([*words[:start], "(", *words[start : end + 1], ")", *words[end + 1 :]])
        yield site.to(made(text, *operands), COMMON, ask.BRACKETS)
    for at in range(1, len(words), 2):
        for symbol in (
            symbol for symbol in ["+", "-", "*", "/", "**"] if _PRIORITIES[symbol] != _PRIORITIES.get(row[at])
        ):
            new = made(" ".join([*words[:at], symbol, *words[at + 1 :]]), *operands)
            yield site.to(new, COMMON, ask.CARET if row[at] == "^" else ask.OPERATOR, row[at])


def _unary(site: Site) -> Edits:
    is_not = isinstance(site.node.op, ast.Not | ast.Invert)
    yield site.to(site.node.operand, COMMON, ask.CONDITION if is_not else ask.SIGN)
    if is_not:
        yield site.to(made("~_0", site.node.operand), RARE, ask.OPERATOR, "not")


def _constant(site: Site) -> Edits:
    value, is_start = site.node.value, isinstance(site.parent, ast.Assign)
    question = ask.AXIS if getattr(site.parent, "arg", None) == "axis" else ask.START if is_start else ask.CONSTANT
    question = ask.RESULT if isinstance(site.parent, ast.Return) else question
    code = site.scope.parents[site.parent].func if question == ask.AXIS else None  # type: ignore[attr-defined]
    others: list[Any]
    if isinstance(value, str):
        question, others = ask.TEXT, get_close_matches(value, [*site.scope.around.words, "True", "False"], 4, 0.5)
        others = [{"True": True, "False": False}.get(word, word) for word in others] + [""] * bool(value)
        others += [int(value)] if value.isdecimal() and len(value) < 9 else []
    elif isinstance(value, bool) or value is None:
        others = [True, False, 0, []]
    elif isinstance(value, int | float):
        others = [value + 1, value - 1, 0, 1, -1, 2, -value, *([value - 10, value + 10] if value > 9 else [])]
    else:
        others = []
    for text in dict.fromkeys(repr(other) for other in others if repr(other) != repr(value)):
        yield site.to(made(text), COMMON, question, code)
    if is_start:
        starts = [f"{name.id}[0]" for name in site.scope.containers]
        rank = COMMON if isinstance(value, int | float) and abs(value) >= 99 else RARE  # it stands for infinity
        yield from (site.to(made(text), rank, ask.START) for text in ("float('inf')", "-float('inf')", "[]", *starts))


def _collection(site: Site) -> Edits:
    node, items = site.node, getattr(site.node, "elts", getattr(site.node, "keys", []))
    if not items:
        yield from (site.to(made(text), RARE, ask.START) for text in ("[]", "()", "{}", "set()", "0"))
    elif isinstance(node, ast.List | ast.Tuple):
        yield from (site.to(but(node, elts=elts), COMMON, ask.ORDER) for elts in swapped(items))
        if getattr(site.parent, "slice", None) is not node:
            yield site.to(made("list(_0)" if isinstance(node, ast.Tuple) else "tuple(_0)", node), GUESS, ask.SHAPE)
        for elts in _without(items):
            yield site.to(but(node, elts=elts), RARE, ask.START if len(items) == 1 else ask.TOO_MUCH)
        if len(items) == 1:
            yield site.to(items[0], COMMON, ask.SHAPE)
            if isinstance(inner := items[0], ast.BinOp):
                yield site.to(but(inner, left=but(node, elts=[inner.left])), COMMON, ask.BRACKETS)


def _relatives(name: str) -> list[str]:
    families = (family.split() for family in _CONFUSED)
    return list(dict.fromkeys(other for family in families if name in family for other in family if other != name))


def _name(site: Site) -> Edits:
    node, scope = site.node, site.scope
    if site.is_called:
        helpers = get_close_matches(node.id, scope.around.callables, 4, 0.5)
        for name in dict.fromkeys([*_relatives(node.id), *helpers]):
            if name in scope.around.callables and name != node.id:
                yield site.to(made(name), COMMON, ask.FUNCTION)
    elif node.id in scope.variables or node.id in scope.around.foreign:
        question = ask.VARIABLE if node.id in scope.variables else ask.FOREIGN
        yield from (site.to(name, COMMON, question) for name in scope.names if name.id != node.id)
        for other in [other for other in scope.names if other.id != node.id]:  # a position in place of its item
            if other in scope.containers:
                yield site.to(made("_0[_1]", other, node), RARE, ask.VARIABLE)
                yield site.to(made("_0.index(_1)", other, node), GUESS, ask.VARIABLE)
            yield site.to(made("_0[_1]", node, other), RARE, ask.ONE_ITEM)


@cache
def _intended(attribute: str) -> list[str]:
    """What a misspelt or misremembered method may stand for."""
    known = {name for owner in (list, set, dict, str, np.ndarray, np) for name in dir(owner) if is_harmless(name)}
    return _relatives(attribute) + ([] if attribute in known else get_close_matches(attribute, sorted(known), 3))


def _attribute(site: Site) -> Edits:
    node = site.node
    yield from (site.to(but(node, attr=name), COMMON, ask.FUNCTION, node.attr) for name in _intended(node.attr))
    if not site.is_called:
        yield site.to(made("_0()", node), COMMON, ask.NOT_CALLED)
        yield site.to(node.value, COMMON, ask.SHAPE)
        yield site.to(made("len(_0)", node.value), RARE, ask.FUNCTION, node.attr)


def _call(site: Site) -> Edits:
    node, name, given = site.node, called_name(site.node), site.node.args
    owner = getattr(node.func, "value", None)
    label = node.func if len(ast.unparse(node.func)) < 30 else name
    if name == "print":
        return
    if owner and name in _IN_PLACE and len(given) == _IN_PLACE[name].count("_1"):
        kept = made(_IN_PLACE[name], owner, *given)
        yield site.to(but(kept, keywords=node.keywords) if name == "sort" else kept, COMMON, ask.IN_PLACE, label)
    for part in filter(None, [*given[:2], owner]):
        yield site.to(part, COMMON, ask.FUNCTION, label)
    yield from (site.to(but(node, args=args), COMMON, ask.ORDER) for args in swapped(given))
    question = ask.BOUNDS if name in ("range", "arange") else ask.OPTION
    code = node if question == ask.BOUNDS else label
    yield from (site.to(but(node, args=args), COMMON, question, code) for args in _without(given))
    yield from (site.to(but(node, keywords=kept), COMMON, _on(node), label) for kept in _without(node.keywords))
    for extra in [*map(made, ("0", "1", "-1")), *site.scope.names]:
        rank = COMMON if name == "range" else RARE
        yield from (site.to(but(node, args=args), rank, question, code) for args in ([*given, extra], [extra, *given]))
        if name == "range" and len(given) == 1:
            yield site.to(but(node, args=[made("0"), *given, extra]), RARE, ask.LOOP)
        if name == "range" and isinstance(extra, ast.Name):
            yield site.to(but(node, args=[made("_0 + 1", extra), *given[-1:]]), RARE, ask.BOUNDS)
    if name in _ALONG_AN_AXIS and site.scope.around.has_numpy:
        yield from (site.to(_with(node, f"axis={axis}"), COMMON, ask.AXIS, label) for axis in range(3))
    for functions, (question, *options) in _OPTIONS.items():
        if name in functions.split():
            yield from (site.to(_with(node, option), COMMON, question, label) for option in options)
    for whole in site.scope.containers if name in ("min", "max", "sorted") else ():
        for method in ("get", "count"):
            yield site.to(_with(node, f"key={whole.id}.{method}"), RARE, ask.SORTING, label)
    if keyword := {"mean": "weights", "average": "weights", "bincount": "minlength"}.get(name):
        base = made("np.average(_0)", given[0] if given else owner) if name == "mean" and (given or owner) else node
        for other in site.scope.variables:
            yield site.to(_with(but(base, keywords=node.keywords), f"{keyword}={other}"), RARE, ask.OPTION, label)
    if len(given) > 1:
        yield site.to(but(node, args=[ast.Tuple(given, ast.Load())]), COMMON, ask.OPTION, label)
    if given:
        index = given[0] if len(given) == 1 else ast.Tuple(given, ast.Load())
        yield site.to(made("_0[_1]", node.func, index), COMMON, ask.KIND_OF_BRACKETS)
        if isinstance(inner := given[0], ast.BinOp):  # it takes too much of the line
            yield site.to(but(inner, left=but(node, args=[inner.left, *given[1:]])), COMMON, ask.BRACKETS)
    else:
        yield site.to(node.func, RARE, ask.KIND_OF_BRACKETS)
    if isinstance(owner, ast.BinOp):
        yield site.to(but(owner, left=but(node, func=but(node.func, value=owner.left))), COMMON, ask.BRACKETS)
    if owner and name in site.scope.around.callables:  # a function taken for a method, or the reverse
        yield site.to(but(node, func=made(name), args=[owner, *given]), RARE, ask.FUNCTION, label)
    elif given and not owner and name.isidentifier() and is_harmless(name):
        yield site.to(but(node, func=made(f"_0.{name}", given[0]), args=given[1:]), RARE, ask.FUNCTION, label)
        yield site.to(but(node, func=made(f"np.{name}")), RARE, ask.FUNCTION, label)
    if name in ("append", "insert") and owner and given:
        other_end = made("_0.insert(0, _1)" if name == "append" else "_0.append(_1)", owner, given[-1])
        yield site.to(other_end, RARE, ask.FUNCTION, label)


def _on(call: ast.Call) -> str:
    """The question about a call's keywords."""
    keywords = {keyword.arg for keyword in call.keywords}
    return ask.AXIS if "axis" in keywords else ask.SORTING if keywords & {"key", "reverse"} else ask.OPTION


def _with(call: ast.Call, option: str) -> ast.Call:
    (new,) = made(f"f({option})").keywords
    return but(call, keywords=[*(keyword for keyword in call.keywords if keyword.arg != new.arg), new])


def _subscript(site: Site) -> Edits:
    node, index = site.node, site.node.slice
    yield site.to(node.value, COMMON, ask.INDEX)
    if isinstance(index, ast.Slice):
        lower, upper, one = index.lower, index.upper, made("1")
        slices = [but(index, lower=upper, upper=lower), but(index, lower=None), but(index, upper=None)]
        slices += [but(index, step=None if index.step else made("-1")), but(index, lower=lower or one)]
        slices += [but(index, upper=upper or bound) for bound in (made("-1"), *site.scope.names) if not upper]
        for new in [*slices, *filter(None, (lower, upper))]:
            yield site.to(but(node, slice=new), COMMON, ask.BOUNDS)
        return
    if not isinstance(index, ast.Tuple):
        yield site.to(made("_0(_1)", node.value, index), COMMON, ask.KIND_OF_BRACKETS)
        yield site.to(index, COMMON, ask.INDEX)
        yield site.to(made("_0.get(_1, 0)", node.value, index), RARE, ask.NO_KEY)
        texts = ["_0[:_1]", "_0[_1:]", *(["_0[:, _1]", "_0[[_1]]"] if site.scope.around.has_numpy else [])]
        yield from (site.to(made(text, node.value, index), RARE, ask.INDEX) for text in texts)
    for at, part in enumerate(getattr(index, "elts", ())):  # a colon left out
        if not isinstance(part, ast.Slice):
            parts = [*index.elts[:at], ast.Slice(None, part, None), *index.elts[at + 1 :]]
            yield site.to(but(node, slice=but(index, elts=parts)), COMMON, ask.INDEX)
    if isinstance(inner := node.value, ast.Subscript):
        yield site.to(but(node, value=but(inner, slice=index), slice=inner.slice), COMMON, ask.ORDER)


def _choice(site: Site) -> Edits:
    yield site.to(site.node.body, RARE, ask.CONDITION, site.node.test)


def _comprehension(site: Site) -> Edits:
    node, last = site.node, site.node.generators[-1]
    for ifs in _without(last.ifs):
        yield site.to(but(node, generators=[*node.generators[:-1], but(last, ifs=ifs)]), RARE, ask.TOO_MUCH)
    for condition in site.scope.conditions:
        new = but(last, ifs=[*last.ifs, condition])
        yield site.to(but(node, generators=[*node.generators[:-1], new]), GUESS, ask.ALWAYS)
    yield from (site.to(but(node, generators=loops), RARE, ask.ORDER) for loops in swapped(node.generators))


def _by_place(site: Site) -> Edits:
    """What suits any expression, given what it is used for."""
    node, parent, scope = site.node, site.parent, site.scope
    if getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ()):
        yield site.to(made("not _0", node), COMMON, ask.CONDITION)
        for text in ("_1 and _0", "_1 or _0"):
            yield from (site.to(made(text, node, other), GUESS, ask.CONDITION) for other in scope.conditions)
        yield from (site.to(other, GUESS, ask.CONDITION) for other in scope.conditions)
        return
    if getattr(parent, "iter", None) is node:
        if any(called_name(call) in _CHANGES_A_LIST for call in ast.walk(parent)):
            yield site.to(made("list(_0)", node), COMMON, ask.CHANGED_IN_LOOP)
        yield from (site.to(made(text, node), COMMON, ask.LOOP) for text in _ITERATED)
        yield from (site.to(name, COMMON, ask.LOOP) for name in scope.containers)
        if isinstance(node, ast.Tuple):
            yield site.to(made("zip(*_0)", node), COMMON, ask.LOOP)
    if isinstance(parent, ast.Assign | ast.Call) and isinstance(node, ast.Name | ast.Subscript):
        yield site.to(made("_0.copy()", node), COMMON if isinstance(parent, ast.Assign) else RARE, ask.SAME_OBJECT)
    if not isinstance(node, ast.Constant):
        is_bound = isinstance(parent, ast.Slice) or called_name(parent) in ("range", "arange")
        is_position = is_bound or isinstance(parent, ast.Return) or getattr(parent, "slice", None) is node
        question, code = (ask.BOUNDS, _bounded(site)) if is_bound else (ask.OFF_BY_ONE, node)
        for text in ("_0 + 1", "_0 - 1"):
            yield site.to(made(text, node), COMMON if is_position else RARE, question, code)
        for whole in scope.containers if is_position else ():
            yield site.to(made("_0 % len(_1)", node, whole), GUESS, ask.PAST_THE_END)
            yield site.to(made("len(_1) - 1 - _0", node, whole), RARE, ask.FROM_WHERE)
        for text in ("_1 + _0", "_0 * _1") if isinstance(parent, ast.Slice) else ():
            yield from (site.to(made(text, node, item), RARE, ask.FROM_WHERE) for item in scope.items)
        for wraps in (_WRAPS, _NUMPY_WRAPS) if scope.around.has_numpy else (_WRAPS,):
            for question, texts in wraps.items():
                is_looped_over = getattr(parent, "iter", None) is node and question == ask.SHAPE
                yield from (site.to(made(text, node), RARE, question) for text in texts if not is_looped_over)
    if scope.guesses and isinstance(parent, ast.Return | ast.Assign | ast.AugAssign):
        for text in ("_0 / _1", "_0 * _1", "_0 - _1", "_0 + _1", "_0[:_1]", "_0 % _1"):
            parts = [*scope.names, *(made("len(_0)", name) for name in scope.containers)]
            yield from (site.to(made(text, node, part), GUESS, ask.MISSING_STEP) for part in parts)
    if isinstance(parent, ast.Return):
        items = (made("_0[_1]", whole, node) for whole in scope.containers)  # the position in place of its item
        yield from (site.to(value, RARE, ask.RESULT) for value in [*scope.values, *items])
    elif scope.guesses:
        yield from (site.to(value, GUESS, ask.CONSTANT) for value in scope.values)


def _bounded(site: Site) -> ast.AST:
    return site.scope.parents[site.parent] if isinstance(site.parent, ast.Slice) else site.parent


_BY_KIND: dict[type, Callable[[Site], Edits]] = {
    ast.Compare: _comparison, ast.BoolOp: _logic, ast.BinOp: _arithmetic, ast.UnaryOp: _unary, ast.Constant: _constant,
    ast.List: _collection, ast.Tuple: _collection, ast.Dict: _collection, ast.Name: _name, ast.Attribute: _attribute,
    ast.Call: _call, ast.Subscript: _subscript, ast.IfExp: _choice, ast.ListComp: _comprehension,
    ast.GeneratorExp: _comprehension,
}  # fmt: skip


def expression_edits(site: Site) -> Edits:
    node, parent, scope = site.node, site.parent, site.scope
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        yield from _target(site)
        return
    if kind := _BY_KIND.get(type(node)):
        yield from kind(site)
    is_module = isinstance(node, ast.Name) and node.id not in (*scope.variables, *scope.around.foreign)
    is_index = any(isinstance(part, ast.Slice | ast.Starred) for part in [node, *getattr(node, "elts", ())])
    if not (is_module or is_index or isinstance(parent, ast.Expr) or site.is_called):
        yield from _by_place(site)


def _target(site: Site) -> Edits:
    """What is assigned to."""
    node = site.node
    if isinstance(node, ast.Tuple):
        yield from (site.to(but(node, elts=elts), COMMON, ask.ORDER) for elts in swapped(node.elts))
    elif isinstance(node, ast.Name) and isinstance(site.parent, ast.Assign | ast.AugAssign):
        is_read = node.id in names_in(site.scope.function)
        for name in site.scope.variables:
            if name != node.id:
                yield site.to(but(node, id=name), RARE if is_read else COMMON, ask.VARIABLE if is_read else ask.UNREAD)
                yield site.to(but(made("_0[_1]", node, made(name)), ctx=node.ctx), GUESS, ask.INDEX)
    elif isinstance(node, ast.Subscript):
        if isinstance(inner := node.value, ast.Subscript):
            yield site.to(but(node, value=but(inner, slice=node.slice), slice=inner.slice), COMMON, ask.ORDER)
        if not isinstance(node.slice, ast.Tuple | ast.Slice):
            yield site.to(but(made("_0[:, _1]", node.value, node.slice), ctx=node.ctx), RARE, ask.INDEX)
