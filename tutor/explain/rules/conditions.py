"""Conditions on whole arrays and columns, which hold one True or False for each item."""

import ast
from typing import Any

import numpy as np

from tutor.explain.incident import Incident
from tutor.explain.rule import rule
from tutor.explain.thing import first
from tutor.explain.values import is_pandas


def _is_many(value: Any) -> bool:
    return (isinstance(value, np.ndarray) or is_pandas(value)) and value.ndim > 0


@rule("TypeError ValueError", "truth value|bitwise_|'r?(and|or)_'|for [&|]")
def conditions_without_parentheses(it: Incident) -> str | None:
    for compare in it.within(ast.Compare):
        for side in compare.comparators[:-1] or [compare.left, *compare.comparators]:
            if isinstance(side, ast.BinOp) and isinstance(side.op, ast.BitAnd | ast.BitOr):
                sign = "&" if isinstance(side.op, ast.BitAnd) else "|"
                fixed = f" {sign} ".join(f"({part.strip()})" for part in it.code(compare).split(sign))
                return f"`{sign}` is worked out before comparisons such as `>`, so each condition needs its own parentheses: `{fixed}`."
    return None


@rule("ValueError", "truth value")
def and_between_arrays(it: Incident) -> str | None:
    if len(it.library) > 1:
        return None
    for both in it.within(ast.BoolOp):
        parts = [it.thing(part) for part in both.values]
        word, sign = ("and", "&") if isinstance(both.op, ast.And) else ("or", "|")
        if any(_is_many(part.value) or not part.known for part in parts) and not isinstance(it.statement, ast.If | ast.While):
            fixed = f" {sign} ".join(f"({part.code})" for part in parts)
            return f"`{word}` joins two single True or False values, but here there is one for every row. Use `{sign}`, with each condition in parentheses: `{fixed}`."
    for chain in it.within(ast.Compare):
        if len(chain.ops) == 2 and _is_many(it.thing(chain.comparators[0]).value):
            halves = [ast.Compare(chain.left, chain.ops[:1], chain.comparators[:1]), ast.Compare(chain.comparators[0], chain.ops[1:], chain.comparators[1:])]
            fixed = " & ".join(f"({ast.unparse(half)})" for half in halves)
            return f"A chained comparison works on single values only. Write two conditions and join them with `&`: `{fixed}`."
        if isinstance(chain.ops[0], ast.In | ast.NotIn) and _is_many((left := it.thing(chain.left)).value):
            right = it.code(chain.comparators[0])
            fixed = f"{left.atom}.isin({right})" if is_pandas(left.value) else f"np.isin({left.code}, {right})"
            return f"`in` tests one value, but {left.fact}. To test each of them, write `{fixed}`."
    if isinstance(it.operator, ast.Not):
        return f"`not` flips one True or False value, but here there is one for every row. Use `~({it.operands[0].code})`."
    return None


@rule("ValueError TypeError", "truth value|scalar index|cannot be interpreted as an integer")
def builtin_max_of_array(it: Incident) -> str | None:
    if it.called not in ("max", "min") or not (thing := first(it.args, _is_many)):
        return None
    if len(it.args) == 1:
        return f"Python's `{it.called}` cannot compare whole rows, and {thing.fact}. Use `{thing.atom}.{it.called}()`, with an `axis` if you want one for each row or column."
    return f"`{it.called}` picks one value, but {thing.fact}. To compare item by item, use `np.{it.called}imum({', '.join(arg.code for arg in it.args)})`."


@rule("ValueError", "truth value")
def array_as_condition(it: Incident) -> str | None:
    tests = [node.test for node in it.within(ast.AST) if isinstance(node, ast.If | ast.While | ast.IfExp | ast.Assert)]
    if not tests or len(it.library) > 1:
        return None
    test = it.thing(tests[0])
    many = first(it.named, _is_many)
    return (
        f"A condition needs a single True or False, but {test} gives one for each element{f': {many.fact}' if many else ''}. "
        f"To ask about them together, use `{test.atom}.any()` or `{test.atom}.all()`. "
        f"To choose item by item, use `np.where({test.code}, a, b)`."
    )


