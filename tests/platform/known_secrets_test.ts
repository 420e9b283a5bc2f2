import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parseConfig } from "../../src/platform/config.ts";
import { copyPatternsIn, secretsInBytes } from "../../src/platform/copied_secrets.ts";
import { escaped } from "../../src/platform/markdown.ts";
import { sightingsIn } from "../../src/platform/secret_search.ts";
import { masker } from "../../src/platform/secrets.ts";
import { encode } from "../../src/platform/text.ts";
import { lintLines } from "../../src/scan/secretlint.ts";
import { COPIED, RECOGNISED } from "../support/secret_samples.ts";
import { scratch } from "../support/unit.ts";

const rulesFinding = async (text, path = "a.txt") =>
  (await lintLines([{ commit: "", path, line: 1, text }])).map(({ leak }) => leak.rule);

Deno.test("the mask hides whatever the scanner recognises, and what is left raises no alarm", async () => {
  // An account's number is allowed, and the others are about whole files that the scanner is never given.
  const unused = ["AWSAccountID", "PrivateKeyP12", "PrivateKeyJSON", "IGNORE_MESSAGE"];
  const messages = rules.flatMap((rule) => Object.keys(rule.messages)).filter((id) => !unused.includes(id));
  assert.deepEqual(Object.keys(RECOGNISED).sort(), messages.sort(), "each rule needs a shape and a sample");
  for (const [id, { before = "", secret, after = "", file }] of Object.entries(RECOGNISED)) {
    assert.ok((await rulesFinding(before + secret + after, file)).includes(id), id);
    for (const lead of ["", "use ", "KEY_", "7", "\x1b[31m"]) {
      const masked = masker({})(`${lead}${before}${secret}${after} then`);
      assert.equal(masked, `${lead}${before}[secret]${after} then`, id);
    }
    for (const mask of ["[secret]", escaped("[secret]"), "\\\\[secret\\\\]"]) {
      const text = before + mask + after;
      assert.deepEqual(await rulesFinding(text), [], text);
    }
    const inJson = JSON.parse(masker({})(JSON.stringify([`\n${before}${secret}${after}`])));
    assert.deepEqual(inJson, [`\n${before}[secret]${after}`], id);
  }
});

Deno.test("a plain word in an address is a password only in front of a real host", async () => {
  const address = (password, host) => ["postgres://app:", password, "@", host, "/shop"].join("");
  for (
    const text of [
      ...[address("postgres", "db.corp.io"), address("shop", "db:5432"), address("${PW}", "a.io")],
      ...["<password>", "${DB_PASS}", "[secret]"].map((standIn) => escaped(address(standIn, "a.io"))),
    ]
  ) {
    assert.equal(masker({})(text), text);
    assert.deepEqual(await rulesFinding(text), []);
  }
  assert.equal(masker({})(address("sunshine", "db.corp.io")), address("[secret]", "db.corp.io"));
  assert.equal((await rulesFinding(address("sunshine", "db.corp.io"))).length, 1);
});

const utf16 = (text) =>
  new Uint8Array(Uint16Array.from(`\ufeff${text}`, (sign) => sign.charCodeAt(0)).buffer);
const AS_SAVED = {
  "LF": encode,
  "CRLF and a byte order mark": (text) => encode(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "no last line break": (text) => encode(text.trimEnd()),
  "UTF-16": utf16,
};

Deno.test("the secrets of a copied file are known however it is saved, and nothing else in it is", () => {
  for (const [path, [text, ...lists]] of Object.entries(COPIED)) {
    const wanted = lists.flat();
    for (const [how, save] of Object.entries(AS_SAVED)) {
      const secrets = secretsInBytes(path, save(text));
      const values = secrets.map(({ value }) => value);
      assert.deepEqual(wanted.filter((value) => !values.includes(value)), [], `missed in ${path}, ${how}`);
      // Other readings of a secret, as with its escapes, may be known too.
      const letters = (value) => value.replace(/%40|[^A-Za-z\d]/g, "");
      const extra = values.filter((value) => !wanted.some((each) => letters(each) === letters(value)));
      assert.deepEqual(extra, [], `taken for secrets in ${path}, ${how}`);
      assert.deepEqual(
        secrets.filter(({ name }) => !name.endsWith(` of ${path}`) || sightingsIn(name, secrets).length),
        [],
      );
    }
  }
});

Deno.test("variables are secret by any usual name, and by what is inside them", () => {
  const value = "tr0ub4dor";
  const names =
    `PGPASSWORD DB_PASS DBPASS MYSQL_PWD AZURE_PAT GITHUB_PAT_2 SSH_PASSPHRASE npm_config__authToken
    DBPWD ROOTPW GITHUBPAT ENCRYPTIONKEY PASSWORD_ROOT DB_PASSWORD_USER PRIMARY_KEY_SECRET CONFIG_KEY_PASSWORD
    REDIS_AUTH_STRING BW_SESSION APP_PIN`;
  for (const name of names.split(/\s+/)) {
    assert.equal(masker({ [name]: value })(`-p${value}.`), "-p[secret].", name);
  }
  for (
    const name of "PATH COMPASS BYPASS GIT_ASKPASS GIT_AUTHOR_NAME PATTERN MONKEY SSH_AUTH_SOCK".split(" ")
  ) {
    assert.equal(masker({ [name]: value })(value), value, name);
  }
  const holders = [["mysql://a:", "@localhost/b"], ["Uid=a;Pwd=", ";"], ['{"user":"a","password":"', '"}']];
  for (const [before, after] of holders) {
    assert.equal(masker({ DB: before + value + after })(value), "[secret]");
  }
  const harmless = {
    PWD: "/tmp/tmp.Xk3jd9aB2c",
    OLDPWD: "C:\\Users\\Ada2",
    PGPASSWORD: "postgres",
    A_PASS: "changeme",
  };
  const text = Object.values(harmless).join(" ");
  assert.equal(masker(harmless)(text), text);
  const slashed = "/Kq7Lm2Zx9R/t4Kp8VwQ7Lm2Zx9Rt4Kp8VwQ7Lm2";
  assert.equal(masker({ AWS_SECRET: slashed })(slashed), "[secret]");
});

Deno.test("a password is one whatever else it resembles, and a setting beside it is none", () => {
  const isKnown = (name, value) => {
    const inFile = secretsInBytes(".env", encode(`${name}='${value}'\n`)).some((each) =>
      each.value === value
    );
    assert.equal(masker({ [name]: value })(value) === "[secret]", inFile, `${name}=${value}`);
    return inFile;
  };
  const passwords = [
    ...[
      "8675309x",
      "12345abc",
      "8675309",
      "4417-2290-8816",
      "Summer2024!",
      "Winter-Garden",
      "ChangeMe-Xk9!z",
    ],
    ...["/dummy9Xk2+pw", "/dummy/9Xk2pw", "Xk2.dummy9.key", "dummy9.xk2.io"],
    ...["dummy${9Xk2zz", "a9Xk2${b}!", "{dummy9Xk2}", "<dummy9Xk2>", "$(9Xk2zz"],
  ];
  const secrets = [
    ...passwords.flatMap((value) => [["PGPASSWORD", value], ["PASSWORD_ROOT", value]]),
    ...["/dummy9Xk2+pw", "{dummy9Xk2}", "12345abc"].map((value) => ["API_TOKEN", value]),
    ["AZURE_STORAGE_PRIMARY_KEY", "dummy9Xk2Lq0Zr7Tb4Vn8Wm=="],
    ["SECRET_DB", "Summer24!"],
  ];
  assert.deepEqual(secrets.filter(([name, value]) => !isKnown(name, value)), []);
  const standIns = [
    "${DB_PASS}",
    "${S3_PW:-}",
    "$DB_PASS",
    "{{ db.password }}",
    "<your password>",
    "$(cat pw)",
  ];
  const settings = [
    ...[...standIns, "postgres", "dev_password", "123456", "/run/secrets/db2"].map((
      value,
    ) => ["DB_PASS", value]),
    ...`PRIMARY_KEY=id PRIMARY_KEY=customer_id_v2 TOKEN_TTL=3600s JWT_EXPIRES_IN=30days JWT_EXPIRY=604800
      MAX_TOKENS=131072 PASSWORD_FILE=/tmp/tmp.Xk3jd9aB2c/pw PASSWORD_RESET_EMAIL=no-reply2024@shop.example.com
      GOOGLE_CREDENTIALS=shop-481516-a81f0c.json SSH_KEY=~/.ssh/id_ed25519 STRIPE_PUBLIC_KEY=a81f0c2d77e94b3c`
      .split(/\s+/).map((pair) => pair.split("=")),
  ];
  assert.deepEqual(settings.filter(([name, value]) => isKnown(name, value)), []);
  using folder = scratch();
  assert.equal(masker({ FIRST_PWD: folder.path })(folder.path), folder.path);
});

Deno.test("a value is hidden however a program spells it", () => {
  const spellings = [
    (value) => value,
    (value) => JSON.stringify(value).slice(1, -1),
    (value) => JSON.stringify(JSON.stringify(value).slice(1, -1)).slice(1, -1),
    (value) => value.replace(/[^\w -]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`),
    encodeURIComponent,
    (value) => new URLSearchParams({ a: value }).toString().slice(2),
    (value) => value.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`),
    (value) => value.replace(/[^\w]/gu, "\\$&"),
  ];
  const middle = fc.string({ unit: fc.constantFrom(..."aZ4 \\\"'&<%$/+.*(é한😀"), maxLength: 12 });
  fc.assert(
    fc.property(middle, fc.constantFrom(...spellings), (part, spell) => {
      const value = `pw71${part}x9Q2`;
      fc.pre(!/\\{4}/.test(value));
      assert.equal(masker({ DB_PASS: value })(`a ${spell(value)} b`), "a [secret] b");
    }),
    { seed: 18, numRuns: 400 },
  );
  const mask = masker({ DB_PASS: "long-enough-7731-to-cut", PIN_PASS: "h4nt3r" });
  for (const user of ["a:", "ab:", "abc:"]) {
    assert.match(mask(btoa(`${user}long-enough-7731-to-cut`)), /\[secret\]/);
  }
  assert.equal(mask("got 'long-enough-773...'"), "got '[secret]...'");
  assert.equal(
    mask("h4nt3r \\nh4nt3r %20h4nt3r ah4nt3r h4nt3r2"),
    "[secret] \\n[secret] %20[secret] ah4nt3r h4nt3r2",
  );
});

Deno.test("a masked line of JSON is still JSON, and ordinary output in it stays", () => {
  const mask = masker({ DB_PASS: "nice-pass-7731" });
  assert.equal(JSON.parse(mask(JSON.stringify("a\nice-pass-7731"))), "a[secret]");
  const line = JSON.stringify("npm_package_dependencies_left_pad\nhttp://localhost:3000\nada@example.com");
  assert.equal(mask(line), line);
});

Deno.test("the list of copied files is read as the config's own parser reads it", () => {
  const configs = [
    "",
    '[worktree]\n# copy = ["no"]\ncopy = []\n',
    '[worktree]\r\ncopy = [\r\n  ".env", # not "this" ]\r\n  \'a[12].json\',\r\n]\r\n[gates]\r\ninput_env = ["X"]\r\n',
    'worktree = { setup = "true", copy = ["**/.env*", "a#b"] }\n',
    'worktree."copy"=["keys"]\n',
  ];
  for (const text of configs) assert.deepEqual(copyPatternsIn(text), parseConfig(text).worktree.copy, text);
});
