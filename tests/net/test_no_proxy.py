import pytest

from shim.net.no_proxy import bypasses


@pytest.mark.parametrize(
    ("no_proxy", "matched", "unmatched"),
    [
        ("", "localhost 127.0.0.9 [::1]", "example.com 192.0.2.1"),
        ("a.test, *", "example.com 192.0.2.1", ""),
        ("Example.com", "example.com a.b.EXAMPLE.com", "badexample.com example.com.org"),
        (".example.com", "a.example.com", "example.com"),
        ("*.example.com", "a.example.com", "example.com"),
        ("*example.com", "", "example.com a.example.com"),
        ("example.com:443", "example.com a.example.com", ""),
        ("example.com:80", "", "example.com"),
        ("192.0.2.7/24", "192.0.2.200 ::ffff:192.0.2.1", "192.0.3.1 2001:db8::1 a.test"),
        ("192.0.2.0/255.255.255.0", "", "192.0.2.1"),
        ("2001:db8::/32", "[2001:DB8::5]", "2001:db9::5 192.0.2.1"),
        ("192.0.2.1,192.0.2.2:80", "192.0.2.1", "192.0.2.2 192.0.2.11"),
        (".2.1", "", "192.0.2.1"),
        ("2001:db8:0::1,[2001:db8::2]:443,[2001:db8::3]", "2001:db8::1 2001:db8::2", "2001:db8::3"),
        (" a.test ,, :443, b.test c.test", "a.test", "b.test c.test"),
        ("https://a.test", "", "a.test"),
    ],
)
def test_entries_match_as_in_go(no_proxy, matched, unmatched):
    hosts = [*matched.split(), *unmatched.split()]
    assert [host for host in hosts if bypasses(no_proxy, host, 443)] == matched.split()
