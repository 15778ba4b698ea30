"""Arithmetic over named arrays. A formula is data: it can reach nothing but its names and a few functions.

Every number is a float and nothing repeats, so the time that one takes is bounded by its length.
"""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from math import pi
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from sim.settings import nearest

MAX_PARTS = 150  # numbers, names and operations: it bounds how deep they nest
LOOKALIKES = str.maketrans("−–×·÷\u00a0\t\n\r", "--**/    ")  # as word processors and phones type them
DECIMAL_COMMA = re.compile(r"(?<![\w.])\d+,\d+")
CONSTANTS = {"pi": pi}


def _counting(test: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: np.multiply(test(*values), 1.0)


# Each with the least and the most values that it takes.
FUNCTIONS: dict[str, tuple[Callable[..., Any], int, int]] = {
    "abs": (np.abs, 1, 1),
    "sqrt": (np.sqrt, 1, 1),
    "exp": (np.exp, 1, 1),
    "log": (np.log, 1, 1),
    "sin": (np.sin, 1, 1),
    "cos": (np.cos, 1, 1),
    "tanh": (np.tanh, 1, 1),
    "min": (lambda *values: reduce(np.minimum, values), 2, MAX_PARTS),
    "max": (lambda *values: reduce(np.maximum, values), 2, MAX_PARTS),
    "clip": (np.clip, 3, 3),
    "where": (np.where, 3, 3),
}
OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: _counting(operator.lt),
    ast.LtE: _counting(operator.le),
    ast.Gt: _counting(operator.gt),
    ast.GtE: _counting(operator.ge),
    ast.Eq: _counting(operator.eq),
    ast.NotEq: _counting(operator.ne),
}
ADVICE = {
    ast.Tuple: "has a comma. Part several formulas with a semicolon",
    ast.IfExp: "is not arithmetic. Write where(condition, one value, another)",
    ast.BoolOp: "is not arithmetic. Write min(a, b) for and, or max(a, b) for or",
    ast.Compare: "is not one plain comparison. Write (a < b) * (b < c) for a range",
}


class FormulaError(ValueError):
    """`span` is the first character at fault and the one after the last, counted from 0."""

    def __init__(self, problem: str, span: tuple[int, int]) -> None:
        super().__init__(f"at character {span[0] + 1}, {problem}")
        self.span = span


class Formula:
    def __init__(self, text: str, names: Collection[str], offset: int = 0) -> None:
        """Raises FormulaError. `offset` is where the text starts in what was typed."""
        self.text, self.names = text.strip(), list[str]()
        offset += len(text) - len(text.lstrip())
        letters = [(i, "**" if each == "^" else each) for i, each in enumerate(self.text.translate(LOOKALIKES), offset)]
        self._source = "".join(each for _, each in letters)
        self._places = [i for i, each in letters for _ in each] or [offset]  # of each character of the source
        self._known = {name.lower(): name for name in names} | {name: name for name in names}
        self._tree = self._parse()
        self._check(self._tree)

    def __call__(self, values: Mapping[str, Any]) -> Any:
        """Where it has no value, as after a division by zero, the result is not finite."""
        functions = {name: function for name, (function, _, _) in FUNCTIONS.items()}
        with np.errstate(all="ignore"):
            return SimpleEval(OPERATORS, functions, {**CONSTANTS, **values}).eval(self.text, self._tree)

    def _parse(self) -> ast.expr:
        source = self._source
        if not source:
            raise self._error("a formula is missing.", 0, 1)
        for place, letter in enumerate(source):
            if letter in "#\\\"'" or not letter.isprintable():
                raise self._error(f"{letter!r} has no meaning in a formula.", place, place + 1)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source, mode="eval").body
        except SyntaxError as error:
            self._refuse_decimal_comma(0, len(source))
            if not error.offset or error.offset > len(source):
                raise self._error("the formula ends too soon.", len(source) - 1, len(source)) from None
            first = error.offset - 1
            problem = "this bracket is never closed." if "never closed" in error.msg else "this cannot be read."
            hint = " Is a sign such as * missing, or one too many?" * ("never closed" not in error.msg)
            raise self._error(problem + hint, first, max(first + 1, (error.end_offset or 0) - 1)) from None
        if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > MAX_PARTS:
            raise self._error(f"the formula has more than {MAX_PARTS} parts.", 0, len(source))
        return tree

    def _check(self, node: ast.expr) -> None:
        """Refuses all but arithmetic, and puts names and numbers in their standard form."""
        parts: list[ast.expr] = []
        match node:
            case ast.Constant(value) if type(value) in (int, float):
                node.value = float(str(value))  # by way of text, so that a huge one is infinite and not an error
            case ast.Name(name):
                node.id = self._name(node, name)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if type(sign) in OPERATORS:
                parts = [left, right]
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                parts = [operand]
            case ast.Call(ast.Name() as function, parts, []):
                function.id = self._function(function, len(parts))
                if FUNCTIONS[function.id][1] < len(parts):  # it would also have enough if two of them were one
                    self._refuse_decimal_comma(*self._span(node))
            case _:
                self._refuse_decimal_comma(*self._span(node))
                advice = ADVICE.get(type(node), "is not arithmetic. Use numbers, measures, + - * / ^ and brackets")
                raise self._at(node, f'"{ast.unparse(node):.40}" {advice}.')
        for part in parts:
            self._check(part)

    def _name(self, node: ast.expr, name: str) -> str:
        if known := self._known.get(name) or self._known.get(name.lower()):
            self.names += [known] * (known not in self.names)
            return known
        if name.lower() in CONSTANTS:
            return name.lower()
        close = self._known[nearest(name, list(self._known))]
        raise self._at(node, f'there is no measure "{name}". Did you mean "{close}"?')

    def _function(self, node: ast.Name, count: int) -> str:
        if (name := node.id.lower()) not in FUNCTIONS:
            raise self._at(node, f'there is no function "{node.id}". There are {", ".join(FUNCTIONS)}.')
        _, least, most = FUNCTIONS[name]
        if not least <= count <= most:
            raise self._at(node, f"{name} takes {'at least ' * (most > least)}{least} value{'s' * (least > 1)}.")
        return name

    def _refuse_decimal_comma(self, first: int, end: int) -> None:
        if found := DECIMAL_COMMA.search(self._source, first, end):
            advice = "Write decimals with a point, or put a space after the comma."
            raise self._error(f"{found[0]} could be one number or two. {advice}", *found.span())

    def _span(self, node: ast.expr) -> tuple[int, int]:
        """Python counts in bytes."""
        first, end = (len(self._source.encode()[:place].decode()) for place in (node.col_offset, node.end_col_offset))
        return first, end

    def _at(self, node: ast.expr, problem: str) -> FormulaError:
        return self._error(problem, *self._span(node))

    def _error(self, problem: str, first: int, end: int) -> FormulaError:
        places = self._places[first:end] or self._places[-1:]
        return FormulaError(problem, (places[0], places[-1] + 1))
