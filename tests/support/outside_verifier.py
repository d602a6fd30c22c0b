"""Verifies a bundle from docs/format.md alone. It imports nothing of Caseledger's.

python outside_verifier.py BUNDLE PUBLIC_KEY
"""

import hashlib
import hmac
import json
import sys
import zipfile
from base64 import b64decode

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def require(condition, cause):
    if not condition:
        raise ValueError(cause)


def sha256(content):
    return hashlib.sha256(content).digest()


def signed_lines(note, key):
    text, _, last = note.decode().partition("\n\n")
    dash, name, signature = last.split()
    signature = b64decode(signature)
    require(dash == "—" and signature[:4] == sha256(name.encode() + b"\n\x01" + key)[:4], "another key")
    Ed25519PublicKey.from_public_bytes(key).verify(signature[4:], f"{text}\n".encode())
    return text.split("\n")


def references(value):
    if isinstance(value, dict) and "$vault" in value:
        yield value["$vault"], value["hmac"]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references(item)


def check_chain(bundle, manifest):
    """Gives the last position and its hash."""
    position, head, missing = 0, bytes(32), set()
    for position, line in enumerate(map(json.loads, bundle.read("events.jsonl").splitlines()), 1):
        require(line["position"] == position, f"position {position} is missing")
        if "digest" in line:
            require(manifest["case_id"], "an event is left out")
            head = sha256(head + bytes.fromhex(line["digest"]))
            continue
        head, record = sha256(head + sha256(line["record"].encode())), json.loads(line["record"])
        require(head.hex() == line["hash"], f"hash at {position}")
        require((record["position"], record["ledger"]) == (position, manifest["ledger_id"]), "misplaced")
        digests, texts = dict(references(record["data"])), {text["slot"]: text for text in line["texts"]}
        for slot, text in texts.items():
            digest = hmac.new(bytes.fromhex(text["salt"]), text["text"].encode(), "sha256").hexdigest()
            require(digest == digests[slot], f"text at {position}")
        missing |= {(position, slot) for slot in digests.keys() - texts.keys() - set(line["withheld"])}
        if record["type"] == "evidence.stored" and record["stream"] not in manifest["withheld_files"]:
            if (name := f"evidence/{record['stream']}") in bundle.namelist():
                recorded = texts[record["data"]["sha256"]["$vault"]]["text"]
                require(sha256(bundle.read(name)).hex() == recorded, f"file at {position}")
            else:
                missing.add(record["stream"])
        if record["type"] == "erasure.cleared":
            cleared = record["data"]
            missing -= {(text["position"], slot) for text in cleared["texts"] for slot in text["slots"]}
            missing -= set(cleared["files"])
    require(not missing, "something is missing that no erasure accounts for")
    return position, head


def verify(path, public_key):
    key = b64decode(public_key)
    with zipfile.ZipFile(path) as bundle:
        manifest = json.loads(listing := bundle.read("manifest.json"))
        require((manifest["format"], manifest["version"]) == ("caseledger-bundle", 1), "no bundle")
        statement = signed_lines(bundle.read("manifest.sig"), key)
        require(statement == ["caseledger manifest", sha256(listing).hex()], "manifest")
        origin, size, root, *_ = signed_lines(bundle.read("checkpoint.txt"), key)
        require(origin == f"caseledger/{manifest['ledger_id']}", "another ledger")
        require(check_chain(bundle, manifest) == (int(size), b64decode(root)), "checkpoint")
        names = [name for name in bundle.namelist() if name not in {"manifest.json", "manifest.sig"}]
        require(sorted(names) == sorted(manifest["members"]), "members")
        for name in names:
            require(sha256(bundle.read(name)).hex() == manifest["members"][name], f"member {name}")


if __name__ == "__main__":
    verify(*sys.argv[1:])
    print("The bundle is intact.")
