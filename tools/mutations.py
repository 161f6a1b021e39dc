"""Small mechanical changes to a function: comparisons, off-by-one, dropped lines, constants."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

_SWAPS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
_OPPOSITES = {"min": "max", "minimum": "maximum", "argmin": "argmax", "any": "all", "ceil": "floor"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.Break, ast.Continue, ast.Return)


def mutants(source: str, name: str) -> Iterator[tuple[str, str]]:
    """`(what changed, the changed source)` for each mutant of the function `name` in `source`."""
    tree = ast.parse(source)
    for position, node in enumerate(_body_nodes(tree, name)):
        for replacement in _replacements(node):
            mutated = copy.deepcopy(tree)
            _Replace(_body_nodes(mutated, name)[position], replacement).visit(mutated)
            before, after = (ast.unparse(part).partition("\n")[0] for part in (node, replacement))
            yield f"{before}  ->  {after}", ast.unparse(ast.fix_missing_locations(mutated))


def _body_nodes(tree: ast.Module, name: str) -> list[ast.AST]:
    function = next(n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == name)
    body = function.body[1:] if ast.get_docstring(function) else function.body
    nodes = [node for statement in body for node in ast.walk(statement)]
    annotations = [n.annotation for n in nodes if isinstance(n, ast.AnnAssign)]
    return [n for n in nodes if not any(n in ast.walk(annotation) for annotation in annotations)]


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, _DROPPABLE):
        yield ast.Pass()
    if isinstance(node, ast.Compare):
        for place, op in enumerate(node.ops):
            for other in _SWAPS.get(type(op), []):
                yield _with(node, ops=[*node.ops[:place], other(), *node.ops[place + 1 :]])
    elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (_with(node, op=other()) for other in _SWAPS.get(type(node.op), []))
    elif isinstance(node, ast.UnaryOp):
        yield node.operand
    elif isinstance(node, ast.Constant):
        yield from map(ast.Constant, _nearby(node.value))
    elif isinstance(node, ast.Slice) and node.upper:
        for shift in (ast.Add(), ast.Sub()):
            yield _with(node, upper=ast.BinOp(node.upper, shift, ast.Constant(1)))
    elif isinstance(node, ast.Name) and node.id in _OPPOSITES:
        yield _with(node, id=_OPPOSITES[node.id])
    elif isinstance(node, ast.Attribute) and node.attr in _OPPOSITES:
        yield _with(node, attr=_OPPOSITES[node.attr])
    elif isinstance(node, ast.Call):
        for keyword in node.keywords:
            yield _with(node, keywords=[other for other in node.keywords if other is not keyword])


def _nearby(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value + 1, value - 1]
    return [value[:-1]] if isinstance(value, str) and value else []


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)
