"""Tables and text as LaTeX. A user's text stays text."""

import re

from evolution.analysis.content import Cell, Table, readable

SPELT = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # or, at the start of a row, it would be read as the last line break's length
    "*": "{*}",
    "−": "$-$",
    "×": r"$\times$",
    "–": "--",
    "²": "$^2$",
    "±": r"$\pm$",
}


def escaped(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(SPELT))


def _cell(value: Cell) -> str:
    text = escaped(readable(value))
    return text if isinstance(value, str) else re.sub(r"e([-+]\d+)$", lambda m: rf"$\times 10^{{{int(m[1])}}}$", text)


def as_latex(table: Table) -> str:
    sides = "".join("l" if isinstance(value, str) else "r" for value in table.rows[0])
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in (table.header, *table.rows))
    return "\n".join(
        (
            r"% It needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escaped(table.title)}}}",
            rf"\begin{{tabular}}{{{sides}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            "\\end{table}\n",
        )
    )
