def upload(client, kind, content, **flags):
    content = content.encode() if isinstance(content, str) else content
    return client.post(f"/imports/{kind}", files={"file": ("export", content)}, params=flags)


def counts(result):
    rows = [rejection["row"] for rejection in result["rejected"]]
    return result["imported"], result["updated"], result["unchanged"], rows


def health(api, **params):
    """The report's accounts, by name."""
    return {account["name"]: account for account in api.agent.get("/health", **params)["accounts"]}
