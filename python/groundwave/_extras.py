"""The packages that Groundwave uses only if they are installed."""

import importlib.util


def need(package: str) -> None:
    """Raise an ImportError that says how to install a package, unless it is there."""
    if importlib.util.find_spec(package) is None:
        raise ImportError(f"this needs {package}: install it with `pip install {package}`", name=package)
