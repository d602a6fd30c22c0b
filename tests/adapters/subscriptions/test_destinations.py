"""The guard as pure functions: nothing here resolves a name or opens a socket."""

from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.subscriptions.destinations import AllowList, Endpoint, Guard, is_public
from application.subscriptions.ports import DestinationNotAllowed
from domain.refusals import InvalidInput

INTERNAL = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.100 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.1.2.3 ::10.1.2.3 64:ff9b::10.1.2.3
    2002:a01:203::1"""
PUBLIC = "11.22.33.44"


@pytest.mark.parametrize("address", INTERNAL.split())
def test_an_internal_address_is_refused_even_beside_a_public_one(address):
    with pytest.raises(DestinationNotAllowed):
        Guard(AllowList(), lambda _: [PUBLIC, address]).addresses("hooks.example")


def test_a_public_address_needs_no_listing():
    assert Guard(AllowList(), lambda _: [PUBLIC, "2a00::1"]).addresses("hooks.example") == [PUBLIC, "2a00::1"]


@settings(derandomize=True)
@given(st.ip_addresses(v=4), st.sampled_from(["::ffff:", "64:ff9b::"]))
def test_an_address_is_judged_alike_in_its_ipv6_form(address, prefix):
    assert is_public(IPv6Address(f"{prefix}{address}")) == is_public(address)


@pytest.mark.parametrize(
    ("host", "address", "is_permitted"),
    [
        ("any.example", "10.2.9.9", True),
        ("any.example", "10.3.0.1", False),
        ("billing.corp.example", "10.3.0.1", True),
        ("billing.corp.example", "169.254.1.1", False),
        ("x.billing.corp.example", "10.3.0.1", False),
    ],
)
def test_the_allow_list_opens_only_what_it_names(host, address, is_permitted):
    allowed = AllowList.parse("10.2.0.0/16, Billing.Corp.Example.")
    assert allowed.permits(host, ip_address(address)) is is_permitted


@pytest.mark.parametrize("entry", ["*", "http://billing.example", "10.0.0.0/99", "billing.example:80"])
def test_a_faulty_allow_list_entry_is_named(entry):
    with pytest.raises(ValueError, match="is not a host name"):
        AllowList.parse(entry)


@pytest.mark.parametrize(
    "url",
    [
        "a.example",
        "http://",
        "http://a.example:0",
        "http://a.example/\r\nX: y",
        "http://a\\b.example",
        "http://[::1",
    ],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(InvalidInput):
        Endpoint.parse(url)


def test_a_url_goes_on_the_wire_in_ascii():
    endpoint = Endpoint.parse("HTTPS://Bücher.example/häken?key=a%2Fb#part")
    assert (endpoint.authority, endpoint.target) == ("xn--bcher-kva.example", "/h%C3%A4ken?key=a%2Fb")
