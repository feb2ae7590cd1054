"""When pydantic builds a model's validator, and Python a dataclass's methods."""

from covey.server import dataclass_methods


def defer_building() -> None:
    """Have each model and dataclass that is defined from now on, the MCP SDK's too, built at its first use.

    Most are never used. This saves a host 7 MB, and shortens the start of every program that imports the tools.
    """
    dataclass_methods.defer_compiling()
    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True
