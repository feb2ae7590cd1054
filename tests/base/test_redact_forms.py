"""The forms in which settings files, commands and logs hold a secret, and the code that resembles them."""

import gc
import time

import pytest

from covey.base.redact import redact, redact_part
from tests.base.test_redact import HEX, NOISE, WEAK

WORDS = "CorrectHorseBattery"
STRONG = "Xk4" + "!mQ9#vT2z"
RANDOM = NOISE[100:132]
PASSWORDS = [WEAK, WORDS, STRONG, RANDOM]

# `§` stands for the secret.
PASSWORD_FORMS = [
    "POSTGRES_PASSWORD: §",
    "      POSTGRES_PASSWORD: §  # local",
    "  12\t    MYSQL_ROOT_PASSWORD: §",
    "compose.yml:9:      DB_PASS: §",
    "      - MYSQL_ROOT_PASSWORD=§",
    "  password: §",
    "DB_PASSWORD_PROD=§",
    "DB_PASSWORD_REPORTING=§",
    "PASSWORD2=§",
    "MYSQL_PWD=§ mysql",
    "SECRET_KEY_2=§",
    'declare -x DB_PASSWORD="§"',
    '$env:DB_PASSWORD = "§"',
    "docker run -e REDIS_PASSWORD=§ redis",
    "password = §",
    "spring.datasource.password=§",
    "java -Djavax.net.ssl.keyStorePassword=§ -jar app.jar",
    "- name: DB_PASSWORD\n  value: §",
    '        - name: DB_PASSWORD\n          value: "§"\n        - name: DB_HOST\n          value: db',
    "+  - name: DB_PASSWORD\n+    value: §",
    '{"name": "DB_PASSWORD", "value": "§"}',
    '{\n  "ParameterKey": "DBPassword",\n  "ParameterValue": "§"\n}',
    "password: |\n    §\nuser: ann",
    "<password>§</password>",
    '<wsse:Password Type="text">§</wsse:Password>',
    "<dbPassword><![CDATA[§]]></dbPassword>",
    '<add key="SmtpPassword" value="§" />',
    '<property name="connection.password">§</property>',
    "<name>fs.password</name>\n  <value>§</value>",
    "<key>Password</key>\n\t<string>§</string>",
    '<user username="ann" password="§"/>',
    "machine example.com login ann password §",
    "machine example.com\n  login ann\n  password §\n",
    "machine example.com password § login ann",
    "db.example.com:5432:app:ann:§",
    "*:*:*:ann:§",
    "ann:§@tcp(db:3306)/app",
    "jdbc:oracle:thin:ann/§@db:1521/app",
    "requirepass §",
    "    auth_pass §",
    "ENV DB_PASSWORD §",
    "CREATE USER ann IDENTIFIED BY '§';",
    "alter role ann with password '§';",
    "define('DB_PASSWORD', '§');",
    "  :password => '§',",
    "DB_PASSWORD: ${DB_PASSWORD:-§}",
    'variable "db_password" {\n  type = string\n  default = "§"\n}',
    'psk="§"',
    "redis-cli -h db -a § ping",
    "docker login -u ann -p § example.com",
    "keytool -list -storepass § -v",
    "openssl rsa -passin pass:§ -in key",
    "echo '§' | docker login --password-stdin",
    "echo 'ann:§' | chpasswd",
    'password = """§"""',
    "PASSWD   = `§`",
    "rabbitmqctl add_user app §",
    '#define WIFI_PASSWORD "§"',
    "nmcli device wifi connect office password § ifname wlan0",
    '{:username "ann" :password "§"}',
    "username admin secret 0 §",
    "cqlsh db -u ann -p §",
    "smbclient //nas/share -U ann%§",
    "sentinel auth-pass main §",
    "$cfg['controlpass'] = '§';",
    "pass = §",
    "password       §",
    "web1 ansible_become_pass=§ ansible_port=22",
    "helm install db chart --set auth.rootPassword=§,auth.database=app",
    '  credentials="§"',
    "\tsecret = §",
    '192.0.2.1 : PSK "§"',
    'db.createUser({ user: "app", pwd: "§" })',
]
# Here the name proves less, so a value of plain words stays.
STRONG_PASSWORD_FORMS = [
    "auth: { user: 'ann', pass: '§' }",
    "pwd = '§'",
    'source.setPassword("§");',
    "password    §",
    "| password | § |",
    "The password is: §",
    "A temporary password is generated for root@localhost: §",
]
TOKEN_FORMS = [
    "API_KEY_PROD=§",
    "API_KEY_STRIPE=§",
    "GITHUB_TOKEN_OLD=§",
    "AUTH_SALT=§",
    '#define API_KEY "§"',
    '<meta-data android:name="com.example.API_KEY" android:value="§" />',
    "  'passwordsalt' => '§',",
    "apiKeyProd: '§',",
    "api_key_2 = §",
    "  api-key: §",
    "PresharedKey = §",
    "- name: API_TOKEN\n  value: §",
    "<apiKey>§</apiKey>",
    "aws configure set aws_secret_access_key §",
    'os.getenv("API_KEY", "§")',
    "token                §",
    "Ocp-Apim-Subscription-Key: §",
    "https://example.com/maps?key=§&z=1",
]
CASES = [
    *((form, value) for form in PASSWORD_FORMS for value in PASSWORDS),
    *((form, value) for form in STRONG_PASSWORD_FORMS for value in (WEAK, STRONG, RANDOM)),
    *((form, value) for form in TOKEN_FORMS for value in (HEX, RANDOM)),
    ("postgres://ann:§@db/app", "ab/" + "Cd3+x="),
    ("postgres://ann:§@db/app", "a/b/" + WEAK),
    ("    stats auth admin:§", WORDS),
    ("admin_passwd = §", "+" + RANDOM),
    ("  password: §", "a(b;c&d<9" + "x"),
    ("ann:§:19000:0:99999:7:::", "$6$" + NOISE[:8] + "$" + NOISE[8:60]),
]

CODE = [
    "password = password1",
    "    password = password2",
    "password: String!",
    "  password: SecretStr",
    "SECRET_KEY: Final",
    'pwd = "src/app"',
    'first_pass = "tokenize"',
    'second_pass: "optimise"',
    '{"password": "Must be at least 8 characters"}',
    '{"password": "Mot de passe"}',
    '"newPassword": "New password",',
    'assert login("ann", password="s3cret!")',
    'login("ann", password="correct-horse")',
    'login("ann", password="wrong-horse")',
    "    password = candidate",
    "  password: hashedPassword",
    "  password: user.password,",
    "    password = args[1].strip",
    "const password = decodeSafe$1(parsed.password);",
    "exports.exchangeX509Token = exchangeX509Token;",
    'print("password: " + password + " was set")',
    "PASSWORD_MIN_LENGTH=12",
    "DB_PASSWORD_FILE=/run/secrets/db",
    "TOKEN_URL=example.com/oauth2/token",
    "SSH_AUTH_SOCK=/tmp/ssh-4f9a7c2e81b3/agent.1",
    f"next_page_token = '{RANDOM}'",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password",
    "- name: DB_HOST\n  value: postgres",
    "<password>${env.PASSWORD}</password>",
    '<string name="password">Password</string>',
    '<input name="password" value="{{ password }}">',
    "usage: login <user> <password>",
    "\tPassword string",
    "password    required",
    "postgres://user:password@localhost/app",
    "http://localhost:5173/node_modules/@vite/client",
    "Set-Cookie: theme=dark; Path=/",
    "mysql -u root -p app",
    "docker run -p 8080:80 nginx",
    "API_KEY=sk-ant-your-actual-key-goes-here",
    "SECRET_BACKEND=keychain",
    "FIRST_PASS=tokenize",
    '#define TXT_PSK_WITH_CHACHA20 "PSK-CHACHA20-POLY1305"',
    "fetch(url, { credentials: 'same-origin' })",
    "  secret: my-app-tls",
    "existingSecret: postgres-admin",
]


@pytest.mark.parametrize(("form", "secret"), CASES)
def test_a_secret_in_a_known_form_goes_and_the_rest_stays(form: str, secret: str) -> None:
    screen = f"$ cat settings\n{form}\n$"
    assert redact(screen.replace("§", secret)) == screen.replace("§", "[redacted]")


@pytest.mark.parametrize("text", CODE)
def test_code_that_resembles_a_secret_stays(text: str) -> None:
    assert redact(text) == text


def test_an_option_is_found_at_the_very_start() -> None:
    assert redact("--password swordfish --user ann") == "--password [redacted] --user ann"


def test_a_value_goes_when_its_name_is_on_the_page_before() -> None:
    text = f"- name: DB_PASSWORD\n  value: {WORDS}\n"
    assert redact_part(text, text.index("  value"), len(text)) == "  value: [redacted]\n"


@pytest.mark.parametrize(
    "unit",
    [
        *("password", "keyKey", "name: key\n", "<key>", "<key ", "${key:", "machine a login b ", "mysql ", "echo a|"),
        *("password is ", "a:", "://a:b/", "user ", 'variable "key" {', "password: |\n", "| key ", "-key ", "key a\n"),
        *("password a", "secret 1 ", "smbclient ", "#define "),
    ],
)
def test_ten_times_the_text_takes_about_ten_times_as_long(unit: str) -> None:
    def seconds(size: int) -> float:
        text = unit * (size // len(unit))
        # A full collection takes longer than this work, with all that earlier tests have left in the process.
        gc.disable()
        try:
            started = time.thread_time()
            redact(text)
            return time.thread_time() - started
        finally:
            gc.enable()

    # Quadratic work would take a hundred times as long.
    assert seconds(200_000) < 30 * seconds(20_000) + 0.1
