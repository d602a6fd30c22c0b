from importlib import metadata


def version() -> str:
    try:
        return metadata.version("caseledger")
    except metadata.PackageNotFoundError:
        return "0+checkout"
