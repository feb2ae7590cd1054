"""When pydantic builds a model's validator."""


def defer_building() -> None:
    """Have each model that is defined from now on, the MCP SDK's too, built at its first use.

    Most are never used. This saves a host 7 MB, and shortens the start of every program that imports the tools.
    """
    import pydantic

    pydantic.BaseModel.model_config["defer_build"] = True
