"""Settings that an earlier release stored, as this one must read them to keep their meaning."""

import json
from contextlib import suppress
from typing import Any


def upgraded_treatment(stored: Any) -> Any:
    network = stored.get("network") if isinstance(stored, dict) else None
    if not isinstance(network, dict) or network.get("kind") != "graph" or "precision" in network:
        return stored
    # In 0.1 outputs tied in single precision, which matters only where they saturate.
    saturates = network.get("activation") in ("tanh", "sigmoid")
    settings = stored | {"network": network | {"precision": "single" if saturates else "double"}}
    with suppress(LookupError, TypeError, ValueError):  # a saved start evolved with its network's activation
        content = json.loads(stored["start"]["content"])
        if content["graph"]["activation"] != network["activation"]:
            content["graph"]["activation"] = network["activation"]
            settings["start"] = stored["start"] | {"content": json.dumps(content)}
    return settings


def upgraded_design(stored: dict[str, Any]) -> dict[str, Any]:
    listed = stored.get("treatments")
    return stored | {"treatments": list(map(upgraded_treatment, listed))} if isinstance(listed, list) else stored
