"""No secret reaches the disk, and ordinary text stays. The secrets are made here, from a seed."""

import random
import string

import pytest
from conversations import talk, written_by_rulefold
from transcripts import CLIENTS

from rulefold.base import limits
from rulefold.history.redaction import redacted

_RANDOM = random.Random(17)
UPPER, LOWER, HEX = string.ascii_uppercase + string.digits, string.ascii_lowercase + string.digits, "0123456789abcdef"


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_RANDOM.choices(alphabet, k=length))


def private_key(kind, line_break):
    return f"-----BEGIN {kind} KEY-----{line_break}{{}}{line_break}-----END {kind} KEY-----"


# The text around a secret, and its secret part.
SECRETS = {
    "AWS key id": ("AKIA{}", made_up(16, UPPER)),
    "AWS secret": ("aws_secret_access_key = {}", made_up(40)),
    "GitHub": ("ghp_{}", made_up(36, LOWER)),
    "GitHub, fine-grained": ("github_pat_{}", made_up(82, LOWER)),
    "GitLab": ("glpat-{}", made_up(20)),
    "Slack": ("xoxb-1234567890-1234567890-{}", made_up(24)),
    "Slack webhook": ("https://hooks.slack.com/services/T0001/B0002/{}", made_up(24, LOWER)),
    "Stripe": ("sk_live_{}", made_up(99, LOWER)),
    "Anthropic": ("sk-ant-api03-{}", made_up(93)),
    "OpenAI": ("키는sk-proj-{}입니다", made_up(48)),
    "Google": ("AIza{}", made_up(35)),
    "npm": ("npm_{}", made_up(36, LOWER)),
    "SendGrid": (f"SG.{made_up(22)}.{{}}", made_up(43, LOWER)),
    "Twilio": ("SK{}", made_up(32, HEX)),
    "JWT": ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}", made_up(43, LOWER)),
    "a registry's token": ("rf_{}", made_up(43)),
    "private key": (private_key("OPENSSH PRIVATE", "\n"), made_up(64, LOWER)),
    "private key in JSON": (private_key("PRIVATE", "\\n"), made_up(64, LOWER)),
    "private key, cut short": ("-----BEGIN RSA PRIVATE KEY-----\n{}", made_up(64, LOWER)),
    "URL": ("postgres://app:{}@db.example/shop", f"{made_up(6)}!@{made_up(6)}"),
    "bearer": ("curl -H 'Authorization: Bearer {}'", made_up(32, HEX)),
    "basic": ("curl -u admin:{} example.test", made_up(10, LOWER)),
    "environment": ("export DB_PASSWORD={}", made_up(12, string.ascii_lowercase)),
    "YAML": ("api_key: {}", made_up(32, HEX)),
    "JSON": ('{{"client_secret": "{}"}}', made_up(14, string.ascii_lowercase)),
    "flag": ("deploy --token {}", made_up(20, HEX)),
    "mysql": ("mysql -u root -p{} shop", made_up(10, LOWER)),
    "a sentence": ("the password is {}, try that", f"{made_up(8)}7"),
    "a Korean sentence": ("비밀번호는 {} 이야", f"{made_up(8)}7!"),
    "a plain word": ("password: {}", made_up(12, string.ascii_lowercase)),
    "typed code": ('password: str = "{}"', made_up(12, string.ascii_lowercase)),
    "a default": ('os.getenv("DB_PASSWORD", "{}")', f"{made_up(8)}7"),
    "escaped JSON": ('\\"password\\": \\"{}\\"', made_up(12, string.ascii_lowercase)),
    "the next line": ("use this token:\n{}", made_up(32, HEX)),
    "punctuation": ("PASSWORD=ab;{}", made_up(10, LOWER)),
    "passphrase": ("passphrase: correct horse {}", made_up(10, string.ascii_lowercase)),
    "brackets": ("password: P4ss({})99", made_up(8, LOWER)),
    "a bare header": ("Authorization: {}", made_up(32, HEX)),
    "redis": ("redis-cli -h db -a {}", made_up(10, LOWER)),
    "an unknown service": ("try {}", made_up(40)),
}


@pytest.mark.parametrize("agent", CLIENTS)
def test_planted_secrets_are_in_no_file_that_rulefold_writes(project, agent):
    project.rule("web/a")
    project.write("rulefold.toml", "[hooks]\nrecall = true\n")
    project.run("sync", "--agent", "claude", "--hooks")
    steps = []
    for around, secret in SECRETS.values():
        text = f"Look here: {around.format(secret)}"
        steps += [{"person": text}, {"command": text}, {"edit": "a.ts", "old": text, "new": text}, {"agent": text}]
    talk(project, "one", steps, agent)
    assert project.json("history", "import")["turns"] == 2 * len(SECRETS)
    project.run("stats")
    project.hook("UserPromptSubmit", session="two", prompt=steps[0]["person"])

    written = (written_by_rulefold() + b"".join(project.tree().values())).lower()
    assert b"look here" in written
    leaked = [
        kind
        for kind, (_, secret) in SECRETS.items()
        for end in (secret[:8], secret[-8:])
        if end.lower().encode() in written
    ]
    assert leaked == []


def test_a_key_at_the_cut_of_a_long_turn_and_the_text_of_an_env_file_are_left_out(project):
    key = made_up(36, LOWER)
    long = " ".join(["a"] * (limits.STEP_CHARS // 2 - 15)) + f" ghp_{key} end"
    talk(
        project,
        "one",
        [
            {"person": long},
            {"edit": "config/.env.local", "new": "DSN=plainword"},
            {"command": "cat > .env <<EOF\nDSN=plainword\nEOF"},
            {"command": 'echo DSN=plainword >> "${ROOT}/.env"'},
        ],
    )
    project.run("history", "import")
    written = written_by_rulefold()
    assert [part in written for part in (key[:10].encode(), b"plainword", b".env.local")] == [False, False, True]


@pytest.mark.parametrize(
    "text",
    [
        "interface Login { token: string; password?: string }",
        "const password = form.password; const token = await getToken(user);",
        "export API_KEY=$KEY; TOKEN=${{ secrets.TOKEN }}",
        "The token is expired, and the password was wrong. Set max_tokens=4096.",
        "Revert 3f39de1c63a4495ab3043867b4b9ff12aa01bc9d, for 3f39de1c-63a4-495a-b304-3867b4b9ff12.",
        "See src/components/v2/UserProfileCard2/useOAuth2RedirectHandler.tsx and https://example.test:8080/a@b",
        "The design token is color-primary-500. Hash the password with argon2id; tests pass: 12.",
        "def login(password: str, token: str | None = None): return check(password=password)",
        "The token count of gpt-4o-mini rose in 3f39de1c.",
        "docker run -u 1000:1000 app; mkdir -p build",
        "비밀번호는 해시해서 저장하고 토큰은 쿠키에 둔다",
    ],
)
def test_ordinary_text_stays(text):
    assert redacted(text) == text
