"""Values as people type them, and back. Nothing is rounded in either direction."""

import json
import re
from contextlib import suppress
from math import inf
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from app.kit.forms.fields import Field
from app.kit.numbers import read_number
from evolution.studies.design.sweeps import Sweep
from sim.errors import UserError
from sim.settings import bounds

RANGE = re.compile(r"(?:from\s+)?(\S+)\s+to\s+(\S+?)(?:,?\s+(?:step|by)\s+(\S+))?", re.IGNORECASE)
# With no other separator: one comma between two digits, or three digits after one, may be inside a number.
DOUBTFUL = {True: re.compile(r"\d,0\d|^\d{1,3}(,\d{3})+$"), False: re.compile(r"\d,0\d(?![\d.]*\.)|^-?\d+,\d+$")}


def to_text(value: Any) -> str:
    return ", ".join(map(_item_text, value)) if isinstance(value, list | tuple) else _item_text(value)


def from_text(field: Field, text: str) -> Any:
    """The value that was typed into a field, checked against that field's own limits."""
    if field.type is str:
        return checked(field, text.strip())
    text = text.strip().replace("−", "-")
    if field.is_list:
        return checked(field, _items(field, text))
    return checked(field, None if field.is_optional and text.lower() in ("", "none") else _item(field, text))


def checked(field: Field, value: Any) -> Any:
    if field.choices and (field.is_part or field.is_list):
        return value  # a part is checked along with the whole
    if isinstance(value, bool) and field.type is not bool:
        value = to_text(value)  # pydantic would take it for 0 or 1
    value = next((choice for choice in field.choices if str(choice).lower() == str(value).lower()), value)
    try:
        limited: Any = Annotated[field.type, *field.declared.metadata]
        adapter: TypeAdapter[Any] = TypeAdapter(limited, config={"allow_inf_nan": False})
        return adapter.dump_python(adapter.validate_python(value), mode="json")
    except ValidationError as error:
        wanted = {int: "a whole number", float: "a number", float | None: "a number, or empty"}.get(field.type)
        rule = f"must be {wanted}" if wanted else "should " + error.errors()[0]["msg"].partition(" should ")[2]
        limits = f", {field.valid_range}" if field.valid_range else ""
        raise UserError(f"{field.label} is {to_text(value)[:40] or 'empty'}, but {rule}{limits}.") from None


def sweep_to_text(sweep: Sweep) -> str:
    if span := sweep.range:
        return f"{to_text(span.first)} to {to_text(span.last)} step {to_text(span.step)}"
    words = [value for value in sweep.values if isinstance(value, str)]
    if any(";" in word or word.startswith('"') or len(_apart(word)) > 1 for word in words):
        return json.dumps(sweep.values, ensure_ascii=False)[1:-1]
    return to_text(sweep.values)


def sweep_from_text(field: Field, text: str) -> dict[str, Any]:
    """The `values` or the `range` of a sweep."""
    text = text.strip().replace("−", "-")
    if span := RANGE.fullmatch(text):
        ends = {"first": checked(field, _item(field, span[1])), "last": checked(field, _item(field, span[2]))}
        return {"range": ends | {"step": _item(field, span[3] or "1")}}
    if not (values := _items(field, text)):
        raise UserError(f"{field.label} needs some values to sweep over, as in 1, 2, 5 or 1 to 2 step 0.25.")
    return {"values": [checked(field, [v] if field.is_list and not isinstance(v, list) else v) for v in values]}


def _item_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return re.sub(r"e([+-])0", r"e\1", repr(value).removesuffix(".0")) if type(value) is float else json.dumps(value)


def _items(field: Field, text: str) -> list[Any]:
    if "[" in text or "{" in text or text.startswith('"'):
        with suppress(ValueError, RecursionError):
            return json.loads(f"[{text}]")
    if field.type is str and ";" not in text:
        return [item.strip() for item in _apart(text) if item.strip()]
    separator = next((mark for mark in (";", ", ") if mark in text), ",")
    if separator == "," and DOUBTFUL[field.is_whole].search(text):
        raise UserError(f"{field.label}: {text[:40]} could be one number or several. Part values with semicolons.")
    return [_item(field, item.strip(" ,")) for item in text.split(separator) if item.strip(" ,")]


def _apart(text: str) -> list[str]:
    """Split at the commas that lie outside brackets, so that min(a, b) stays whole."""
    items, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == "," and depth <= 0:
            items.append("")
        else:
            items[-1] += letter
    return items


def _item(field: Field, text: str) -> Any:
    limits = bounds(field.declared)
    low, high = limits.get("ge", limits.get("gt", -inf)), limits.get("le", limits.get("lt", inf))
    number = None if field.type is str else read_number(text, field.is_whole, low, high)
    return text if number is None else number
