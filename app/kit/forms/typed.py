"""Values as people type them, and back. Nothing is rounded in either direction."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from app.kit.forms.fields import Field
from evolution.studies.design.sweeps import Sweep
from sim.errors import UserError

THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
RANGE = re.compile(r"(?:from\s+)?(\S+)\s+to\s+(\S+?)(?:,?\s+(?:step|by)\s+(\S+))?", re.IGNORECASE)
# "1,000" or "1,5, 2,5": commas that may be inside numbers and not between them.
AMBIGUOUS_COMMAS = re.compile(r"\d,0\d(?![\d.]*\.)|\d,\d.*, |, .*\d,\d")


def to_text(value: Any) -> str:
    return ", ".join(map(_item_text, value)) if isinstance(value, list | tuple) else _item_text(value)


def from_text(field: Field, text: str) -> Any:
    """The value that was typed into a field, checked against that field's own limits."""
    if field.type is str:
        return checked(field, text.strip())
    text = text.strip().replace("−", "-")
    if field.is_list:
        return checked(field, _items(field, text))
    return checked(field, _item(text.replace(",", "") if field.type is int and THOUSANDS.fullmatch(text) else text))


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
        wanted = {int: "a whole number", float: "a number"}.get(field.type)
        rule = f"must be {wanted}" if wanted else "should " + error.errors()[0]["msg"].partition(" should ")[2]
        limits = f", {field.valid_range}" if field.valid_range else ""
        raise UserError(f"{field.label} is {to_text(value)[:40] or 'empty'}, but {rule}{limits}.") from None


def sweep_to_text(sweep: Sweep) -> str:
    if span := sweep.range:
        return f"{to_text(span.first)} to {to_text(span.last)} step {to_text(span.step)}"
    return to_text(sweep.values)


def sweep_from_text(field: Field, text: str) -> dict[str, Any]:
    """The `values` or the `range` of a sweep."""
    text = text.strip().replace("−", "-")
    if span := RANGE.fullmatch(text):
        ends = {"first": checked(field, _item(span[1])), "last": checked(field, _item(span[2]))}
        return {"range": ends | {"step": _item(span[3] or "1")}}
    if not (values := _items(field, text)):
        raise UserError(f"{field.label} needs some values to sweep over, as in 1, 2, 5 or 1 to 2 step 0.25.")
    return {"values": [checked(field, [v] if field.is_list and not isinstance(v, list) else v) for v in values]}


def _item_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return re.sub(r"e([+-])0", r"e\1", repr(value).removesuffix(".0")) if type(value) is float else json.dumps(value)


def _items(field: Field, text: str) -> list[Any]:
    if "[" in text or "{" in text:
        with suppress(ValueError, RecursionError):
            return json.loads(f"[{text}]")
    if AMBIGUOUS_COMMAS.search(text):
        raise UserError(f"{field.label}: use commas only between values, and write numbers as 1000 or 1.5.")
    return [_item(item.strip()) for item in text.split(",") if item.strip()]


def _item(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text
