"""The small edits that change, move, remove or add one statement."""

import ast
from collections.abc import Iterator
from typing import Any

from dmlab.kit.diagnosis import questions as ask
from dmlab.kit.diagnosis.expression_edits import SYMBOLS, Edits, swapped
from dmlab.kit.diagnosis.sites import COMMON, GUESS, RARE, Edit, Scope, Site
from dmlab.kit.diagnosis.trees import Change, ancestors, but, called_name, first_line_of, made, names_in, statement

_LOOPS = ast.For | ast.While
_BLOCKS = ast.For | ast.While | ast.If
_PLAIN_RESULTS = ("True", "False", "0", "-1", "[]")


def _block_of(site: Site) -> list[ast.stmt]:
    return next(
        block for _name, block in ast.iter_fields(site.parent) if isinstance(block, list) and site.node in block
    )


def _assignment(site: Site) -> Edits:
    target, value = site.node.targets[0], site.node.value
    if called_name(value) and isinstance(value.func, ast.Attribute):
        yield site.to(ast.Expr(value), COMMON, ask.IN_PLACE, value.func)
    if isinstance(target, ast.Name | ast.Subscript):
        for text in ("_0 += _1", "_0 -= _1", "_0 *= _1", "_0.append(_1)", "_0 = max(_0, _1)", "_0 = min(_0, _1)"):
            yield site.to(statement(text, target, value), COMMON, ask.ACCUMULATE, target)
        if isinstance(value, ast.Name) and value.id in site.scope.variables or isinstance(value, ast.Subscript):
            yield site.to(statement("_1 = _0", target, value), RARE, ask.ORDER)
    if isinstance(target, ast.Subscript):
        yield site.to(statement("_0.append(_1)", target.value, value), COMMON, ask.INDEX, target)
    block = _block_of(site)
    for following in block[block.index(site.node) + 1 :][:1]:  # a swap that loses one of its values
        if isinstance(following, ast.Assign):
            both = statement("_0, _1 = _2, _3", target, following.targets[0], value, following.value)
            yield Edit({site.node: [both], following: []}, RARE, ask.VARIABLE, following.lineno, following.value)


def _update(site: Site) -> Edits:
    node, symbol = site.node, SYMBOLS.get(type(site.node.op), "")
    yield site.to(statement("_0 = _1", node.target, node.value), COMMON, ask.ACCUMULATE, node.target)
    for kind in (ast.Add, ast.Sub, ast.Mult, ast.Div):
        if kind is not type(node.op):
            yield site.to(but(node, op=kind()), COMMON, ask.OPERATOR, f"{symbol}=")
    if isinstance(node.target, ast.Subscript):
        counted = statement("_0[_1] = _0.get(_1, 0) + _2", node.target.value, node.target.slice, node.value)
        yield site.to(counted, RARE, ask.NO_KEY, node.target)
    yield site.to(statement("_0 = _1 + _0", node.target, node.value), RARE, ask.ORDER)
    yield site.to(statement("_0 = _0 + _1", node.target, node.value), RARE, ask.SAME_OBJECT, node.target)


def _bare_expression(site: Site) -> Edits:
    value = site.node.value
    if called_name(value) == "print":
        yield from (site.to(ast.Return(shown), COMMON, ask.PRINTS) for shown in value.args)
        return
    if isinstance(value, ast.Compare) and isinstance(value.left, ast.Name | ast.Subscript):
        yield site.to(statement("_0 = _1", value.left, value.comparators[0]), COMMON, ask.TEST_OR_SET, value.left)
    yield site.to(ast.Return(value), COMMON, ask.LOST, value)
    for name in site.scope.names:
        yield site.to(
            statement("_0 = _1", name, value), COMMON if name.id in names_in(value) else RARE, ask.LOST, value
        )
        yield site.to(statement("_0 += _1", name, value), GUESS, ask.LOST, value)


def _return(site: Site) -> Edits:
    value, scope = site.node.value, site.scope
    if value is None:
        yield from (site.to(ast.Return(result), COMMON, ask.RESULT) for result in _results(scope))
        return
    if called_name(value) == "print":
        yield from (site.to(ast.Return(shown), COMMON, ask.PRINTS) for shown in value.args)
    if called_name(value) and isinstance(value.func, ast.Attribute):
        yield site.to([ast.Expr(value), ast.Return(value.func.value)], COMMON, ask.IN_PLACE, value.func)
    if isinstance(value, ast.Name) and any(isinstance(other, _LOOPS) for other in _block_of(site)):
        positions = [*scope.items, *(made("len(_0)", name) for name in scope.containers if name.id in scope.parameters)]
        for whole in (whole for whole in scope.containers if whole.id != value.id):
            for rest in [whole, *(made("_0[_1:]", whole, position) for position in positions)]:
                yield site.to([statement("_0.extend(_1)", value, rest), site.node], RARE, ask.LEFT_OVER)
    if site.loops:
        yield from (site.to(statement("_0.append(_1)", to, value), RARE, ask.RETURNS_EARLY) for to in scope.containers)
        yield site.to(ast.Break(), RARE, ask.RETURNS_EARLY)


def _jump(site: Site) -> Edits:
    yield site.to(ast.Continue() if isinstance(site.node, ast.Break) else ast.Break(), COMMON, ask.GOES_ON)
    yield from (site.to(ast.Return(result), GUESS, ask.GOES_ON) for result in _results(site.scope))


def _branching(site: Site) -> Edits:
    node, block = site.node, _block_of(site)
    yield site.to(ast.While(node.test, node.body, []), RARE, ask.BRANCH)
    yield site.to(node.body, RARE, ask.CONDITION, node.test)
    if node.orelse:
        yield Edit({node: [but(node, orelse=[]), *node.orelse]}, COMMON, ask.BRANCH, node.orelse[0].lineno, "")
        yield site.to(node.orelse, RARE, ask.NEEDLESS)
    else:
        for following in block[block.index(node) + 1 :][:1]:
            yield Edit({node: [but(node, orelse=[following])], following: []}, COMMON, ask.BRANCH, following.lineno, "")
        for name in site.scope.names if site.loops else ():
            yield site.to(but(node, orelse=[statement("_0 = 0", name)]), RARE, ask.NOT_UPDATED, name)
            yield site.to(but(node, orelse=[statement("_0 += 1", name)]), GUESS, ask.NOT_UPDATED, name)


def _loop(site: Site) -> Edits:
    node, inner = site.node, site.node.body[0]
    if isinstance(node, ast.While):
        yield site.to(ast.If(node.test, node.body, []), RARE, ask.BRANCH)
        return
    looked_up = f"{ast.unparse(node.iter)}.index({ast.unparse(node.target)})"
    if calls := [call for call in ast.walk(node) if called_name(call) == "index" and ast.unparse(call) == looked_up]:
        counted: dict[ast.AST, Change] = dict.fromkeys(calls, made("position_"))
        counted[node.target] = ast.Tuple([but(made("position_"), ctx=ast.Store()), node.target], ast.Store())
        counted[node.iter] = made("enumerate(_0)", node.iter)
        yield Edit(counted, COMMON, ask.FIRST_ONLY, calls[0].lineno, calls[0])  # type: ignore[attr-defined]
    if isinstance(inner, ast.For) and len(node.body) == 1:
        target = ast.Tuple([node.target, inner.target], ast.Store())
        paired = but(inner, target=target, iter=made("zip(_0, _1)", node.iter, inner.iter))
        yield Edit({node: [paired]}, RARE, ask.NESTED, inner.lineno, "")
        yield site.to(but(inner, body=[but(node, body=inner.body)]), RARE, ask.LOOP, node.iter)


def _moved(run: list[ast.stmt], anchor: ast.stmt, is_after: bool, rank: int, question: str) -> Edit:
    changes: dict[ast.AST, Change] = {node: [] for node in run}
    changes[anchor] = [anchor, *run] if is_after else [*run, anchor]
    return Edit(changes, rank, question, run[0].lineno, "")


def _last_statements(node: Any) -> Iterator[ast.stmt]:
    """The last statement of each block that ends where this one does, the outermost first."""
    for block in filter(None, (node.body, node.orelse)) if isinstance(node, _BLOCKS) else ():
        yield block[-1]
        yield from _last_statements(block[-1])


def _unless_empty(site: Site) -> Iterator[ast.stmt]:
    """The statement, made only if what it appends holds something."""
    call = getattr(site.node, "value", site.node)
    for added in call.args if called_name(call) == "append" else ():
        if isinstance(added, ast.Name) and added.id in (name.id for name in site.scope.containers):
            yield ast.If(added, [site.node], [])


def _moves(site: Site) -> Edits:
    node, block = site.node, _block_of(site)
    at, is_return = block.index(node), isinstance(node, ast.Return)
    runs = [[node], block[at:]] if at < len(block) - 1 else [[node]]
    for outer in ancestors(node, site.scope.parents):
        if not isinstance(outer, _BLOCKS):
            break
        question = ask.RETURNS_EARLY if is_return and isinstance(outer, _LOOPS) else ask.TOO_DEEP
        yield from (_moved(run, outer, True, COMMON if run[-1] is block[-1] else RARE, question) for run in runs)
        is_start = isinstance(node, ast.Assign) and isinstance(outer, _LOOPS)
        yield _moved([node], outer, False, COMMON if is_start else RARE, ask.RESTARTS if is_start else ask.TOO_DEEP)
        if isinstance(outer, _LOOPS) and not isinstance(node, ast.Return | ast.Break | ast.Continue):
            for again in [node, *_unless_empty(site)]:
                yield Edit({outer: [outer, again]}, RARE, ask.AFTER_THE_LOOP, node.lineno, "")
    for anchor in _last_statements(block[at - 1]) if at else ():
        yield from (_moved(run, anchor, True, COMMON, ask.TOO_SHALLOW) for run in runs)
    for later in block[at + 1 :]:
        yield _moved([node], later, True, COMMON if later is block[at + 1] else RARE, ask.MISPLACED)
        loops = (loop for loop in ast.walk(later) if isinstance(loop, _LOOPS) and isinstance(node, ast.Assign))
        yield from (_moved([node], loop.body[0], False, COMMON, ask.ONCE_ONLY) for loop in loops)
    yield from (_moved([node], earlier, False, RARE, ask.MISPLACED) for earlier in block[: max(at - 1, 0)])


def _additions(site: Site) -> Edits:
    """A statement that is missing at the end of a block."""
    node, parent, scope = site.node, site.parent, site.scope
    is_exit = isinstance(node, ast.Return | ast.Break | ast.Continue)

    def added(new: ast.stmt, rank: int, question: str, code: Any = "") -> Edit:
        return Edit({node: [new, node] if is_exit else [node, new]}, rank, question, parent.lineno, code)

    if site.loops and not is_exit:
        yield added(ast.Break(), RARE, ask.GOES_ON)
    if not (is_exit or site.loops):
        yield from (added(ast.Return(result), GUESS, ask.NO_RETURN) for result in _results(scope))
    if isinstance(test := getattr(parent, "test", None), ast.Compare):  # the best so far, which is never updated
        for kept, found in ((test.left, test.comparators[0]), (test.comparators[0], test.left)):
            if isinstance(kept, ast.Name) and kept.id in scope.variables and kept.id not in names_in(parent, ast.Store):
                yield added(statement("_0 = _1", kept, found), COMMON, ask.NOT_UPDATED, kept)
    if isinstance(parent, ast.While):
        for name in (name for name in scope.names[::-1] if name.id in names_in(parent.test)):
            texts = ["_0.pop(0)", "_0 = _0[1:]"] if name in scope.containers else ["_0 += 1", "_0 -= 1"]
            yield from (added(statement(text, name), RARE, ask.NOT_ADVANCED, parent.test) for text in texts)
    for name in scope.names[::-1] if site.loops else ():
        texts = ["_0.pop(0)", "_0 = []"] if name in scope.containers else ["_0 += 1", "_0 -= 1", "_0 = 0", "_0 = True"]
        yield from (added(statement(text, name), RARE, ask.NOT_UPDATED, name) for text in texts)
        texts = ["_0.append(_1)", "_0.remove(_1)", "_0.add(_1)"] if name in scope.containers else []
        for other in (other for other in scope.names if other is not name):
            yield from (
                added(statement(text, name, other), RARE, ask.NOT_UPDATED, name) for text in [*texts, "_0 = _1"]
            )


_BY_KIND = {
    ast.Assign: _assignment, ast.AugAssign: _update, ast.Expr: _bare_expression, ast.Return: _return, ast.Break: _jump,
    ast.Continue: _jump, ast.If: _branching, ast.For: _loop, ast.While: _loop,
}  # fmt: skip


def statement_edits(site: Site) -> Edits:
    node = site.node
    if isinstance(node, ast.Global | ast.Nonlocal | ast.Import | ast.ImportFrom):
        return
    if kind := _BY_KIND.get(type(node)):
        yield from kind(site)
    yield from _moves(site)
    yield from (site.to(guarded, RARE, ask.NOTHING_THERE, node.value.args[0]) for guarded in _unless_empty(site))
    yield site.to([], RARE, ask.RETURNS_EARLY if isinstance(node, ast.Return) and site.loops else ask.NEEDLESS)
    if isinstance(site.parent, _BLOCKS) and node is _block_of(site)[-1]:
        yield from _additions(site)
    if site.loops and not isinstance(node, _BLOCKS):
        yield from (site.to(ast.If(test, [node], []), GUESS, ask.ALWAYS) for test in site.scope.conditions)


def _results(scope: Scope) -> list[ast.expr]:
    lengths = [made("len(_0)", name) for name in scope.containers]
    return [*scope.names[::-1], *lengths, *map(made, _PLAIN_RESULTS)]


def function_edits(scope: Scope) -> Edits:
    """At the start or the end of a function, or throughout it."""
    function, first, last = scope.function, scope.function.body[0], scope.function.body[-1]

    def at_the_start(new: ast.stmt, rank: int, question: str, code: Any) -> Edit:
        return Edit({first: [new, first]}, rank, question, function.lineno, code)

    if not isinstance(last, ast.Return):
        line = max(node.lineno for node in ast.walk(last) if isinstance(node, ast.stmt))
        ends = [(COMMON, result) for result in _results(scope)] + [(RARE, value) for value in scope.values]
        ends += [(RARE, made("_0 + 1", name)) for name in scope.names]
        yield from (Edit({last: [last, ast.Return(end)]}, rank, ask.NO_RETURN, line, "") for rank, end in ends)
    for name in names_in(function):
        if name in scope.around.foreign:
            uses = [node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name]
            line = first_line_of(name, function)
            for other in scope.names if len(uses) > 1 else ():
                yield Edit(dict.fromkeys(uses, other), COMMON, ask.FOREIGN, line, name)
            for start in ("[]", "0", "set()", "{}", *(f"len({whole.id})" for whole in scope.containers)):
                edit = at_the_start(statement(f"{name} = {start}"), RARE, ask.NEVER_SET, name)
                yield edit._replace(line=line, alone=True)
    for name in scope.variables[len(scope.parameters) - len(function.args.defaults) :]:  # a default is made only once
        line = first_line_of(name, function)
        for start in ("0", "[]"):
            yield at_the_start(statement(f"{name} = {start}"), RARE, ask.NEVER_SET, name)._replace(line=line)
    for place, test, result in scope.around.special.get(function.name, ()):
        for name in scope.parameters[place : place + 1]:
            yield at_the_start(statement(f"if {test.format(name)}: return {result}"), COMMON, ask.SPECIAL_CASE, name)
    for name in scope.parameters:
        yield at_the_start(statement(f"{name} = {name}.copy()"), RARE, ask.SAME_OBJECT, name)
        for whole in (whole.id for whole in scope.containers if whole.id in scope.parameters and whole.id != name):
            yield at_the_start(statement(f"{name} %= len({whole}) or 1"), GUESS, ask.PAST_THE_END, name)
        yield at_the_start(statement(f"{name} = list({name})"), RARE, ask.SHAPE, name)
        yield at_the_start(statement(f"{name} = sorted({name})"), GUESS, ask.MISSING_STEP, name)
    for parameters in swapped(function.args.args):
        edit = Edit(
            {function.args: but(function.args, args=parameters)}, RARE, ask.ORDER, function.lineno, function.args
        )
        yield edit._replace(alone=True)
