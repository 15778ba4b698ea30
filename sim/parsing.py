"""Turns plain data into settings, or into a message that names the field and its valid range."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sim.errors import UserError

Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], data: Any, where: str = "") -> Model:
    """Validate `data`. `where` names its origin, such as a file, and starts the message."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise UserError(f"{where}: {explain(error)}" if where else explain(error)) from None


def explain(error: ValidationError) -> str:
    """The first problem, as a sentence."""
    problem = error.errors()[0]
    path = ".".join(str(step) for step in problem["loc"])
    if problem["type"] == "value_error":
        reason = str(problem["ctx"]["error"])
        return f"{path}: {reason}" if path else reason
    if problem["type"] == "missing":
        return f"{path} is missing."
    return f"{path or 'the content'} is {problem['input']!r:.60}, but {_requirement(problem)}."


def _requirement(problem: ErrorDetails) -> str:
    _, should, requirement = problem["msg"].partition(" should ")
    return f"must {requirement}" if should else f"is not valid ({problem['msg']})"
