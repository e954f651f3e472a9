"""Secrets are taken out of other programs' text, and the rest of it is left to be read."""

import base64
import json
import random
from urllib.parse import quote

import pytest

from shim.base.masking import masked

SECRET = "hunter2-Zq81"


def quoted(text):
    return json.dumps(text)[1:-1]


@pytest.mark.parametrize("layers", [0, 1, 2])
@pytest.mark.parametrize(
    "text",
    [
        '{"auths":{"quay.io":{"auth":"%s","email":"a@example.com"}}}',
        '{"auths": {"quay.io": {"auth": "%s',
        'pullSecret: Invalid value: "{\\"auths\\": {\\"quay.io\\": %s": unexpected end of JSON input',
        'hosts[0].bmc.password: Invalid value: "a b %s": too odd',
        'baremetal.BMC{Username:"admin", Password:"a\\"b %s", Address:"ipmi://192.0.2.1"}',
        'Login to the console with user: "kubeadmin", and password: "%s"',
        "password: %s",
        "client_secret: '%s'",
        "aws_secret_access_key = %s",
        'Post "https://me@vsphere.local:%s@vcenter.example.com/sdk": EOF',
        'parse "http://me:%s#a/b@c@proxy.example.com:3128": invalid port ":%s" after host',
        'httpProxy: Invalid value: "me:%s@proxy.example.com:3128"',
        "GET https://store.example.com/a?sv=1&sig=%s&se=2",
        "Authorization: Bearer %s",
        "-----BEGIN OPENSSH PRIVATE KEY-----\n%s\n-----END OPENSSH PRIVATE KEY-----",
        "-----BEGIN RSA PRIVATE KEY----- %s",
        "the login sha256~%s-aaaaaaaa has expired",
    ],
)
def test_what_is_shaped_like_a_secret_is_masked_under_any_quoting(text, layers):
    text = text.replace("%s", SECRET)
    for _ in range(layers):
        text = quoted(text)
    assert "hunter2" not in masked(text) and "Zq81" not in masked(text)


def test_a_long_random_token_is_masked_wherever_it_stands():
    generator = random.Random(0)
    for _ in range(200):
        token = base64.b64encode(generator.randbytes(66)).decode()
        assert masked(f"unknown field {token} here") == "unknown field *** here"


@pytest.mark.parametrize(
    "spell", [str, quoted, lambda text: quoted(quoted(text)), lambda text: quote(text, "")]
)
@pytest.mark.parametrize("secret", ['a"b\\c d/é', "two\nlines here", "x1"])
def test_a_known_value_is_masked_however_it_is_spelled(secret, spell):
    assert masked(f"refused [{spell(secret)}] today", [secret, ""]) == "refused [***] today"


def test_a_short_known_value_does_not_riddle_other_words():
    assert masked("in the installer", ["in"]) == "*** the installer"


@pytest.mark.parametrize(
    "text",
    [
        "docker://mirror.example.com:5000/ocp/release@sha256:" + "7a46" * 16,
        "pulling mirror.example.com:5000/ocp/release@sha256:" + "7a46" * 16,
        "platform.vsphere.password: Required value: must specify the password",
        'pullSecret: Invalid value: "": unexpected end of JSON input',
        "unable to retrieve auth token: invalid username/password: unauthorized",
        'secret "router-certs" not found',
        "/subscriptions/0000/providers/Microsoft.Authorization/roleAssignments/write",
        "operation error EC2: AuthorizeSecurityGroupIngressAndDescribeVpcEndpointServices",
        'Get "https://api.demo.example.com:6443/version": dial tcp [fd00::1]:6443: i/o timeout',
    ],
)
def test_ordinary_errors_are_left_whole(text):
    assert masked(text) == text
