import assert from "node:assert/strict";
import { privateIn } from "../../src/platform/privacy.ts";
import { masker } from "../../src/platform/secrets.ts";

const VALUE = ["pw", "$&(.*)", "0123456789"].join("-");
const filler = (length) => "A1".repeat(length / 2);

Deno.test("the value of a variable named like a secret is hidden wherever it stands", () => {
  for (const name of ["ANTHROPIC_API_KEY", "GH_TOKEN", "db_password", "AWS_SECRET_ACCESS_KEY", "APIKEY"]) {
    assert.equal(masker({ [name]: VALUE })(`a=${VALUE}\nb${VALUE}c`), "a=[secret]\nb[secret]c", name);
  }
});

Deno.test("a secret that starts with another secret is hidden whole", () => {
  const mask = masker({ OLD_TOKEN: VALUE, NEW_TOKEN: `${VALUE}-and-the-rest` });
  assert.equal(mask(`${VALUE}-and-the-rest`), "[secret]");
});

Deno.test("a secret is also hidden as JSON spells it, since engines' events are logged in that form", () => {
  const value = `${VALUE}"\\${VALUE}`;
  assert.equal(masker({ DB_PASSWORD: value })(JSON.stringify({ output: value })), '{"output":"[secret]"}');
});

Deno.test("text shaped like a key is hidden without any variable, and JSON around it stays JSON", () => {
  const block = (word) => `-----${word} RSA PRIVATE ${"KEY"}-----`;
  const shapes = [
    ...["sk-ant-", "ghp_", "github_pat_", "glpat-", "npm_", "xoxb-"].map((prefix) => prefix + filler(36)),
    `AKIA${filler(16)}`,
    `${block("BEGIN")}\n${filler(64)}\n${block("END")}`,
  ];
  const mask = masker({});
  for (const shape of shapes) {
    assert.equal(mask(`use ${shape}.`), "use [secret].");
    assert.deepEqual(JSON.parse(mask(JSON.stringify([shape, "next"]))), ["[secret]", "next"]);
  }
  const url = (password) => ["https://ada", `${password}@example.invalid/a`].join(":");
  assert.equal(mask(url(filler(8))), url("[secret]"));
});

Deno.test("paths, short values, commit ids and ordinary words are left alone", () => {
  const env = {
    SSH_KEY: "/keys/id_ed25519",
    USE_TOKEN: "true",
    KEYBOARD: "international",
    GIT_CONFIG_KEY_0: "safe.directory",
  };
  const text = [...Object.values(env), "0a".repeat(20), `task-${filler(30)}`, "ssh://git@host:22/a"].join(
    " ",
  );
  assert.equal(masker(env)(text), text);
});

Deno.test("a key straight after a colour code or an escaped line break is masked, and a word that holds sk- is not", () => {
  const key = ["sk", "-", "a1B2".repeat(8)].join("");
  for (const before of ["\x1b[1;31m", "\\n"]) assert.equal(masker({})(before + key), `${before}[secret]`);
  assert.equal(masker({})(`ta${key}`), `ta${key}`);
});

Deno.test("private data is named by its kind, and ordinary talk of code is not taken for it", () => {
  const kinds = {
    "a password or key": [`use ${VALUE}`, `ghp_${filler(36)}`, 'DB_PASSWORD="hunter2222"'],
    "an e-mail address": ["ask ada@corp.test"],
    "a path in a home folder": ["in /home/ada/x", "(/Users/ada)", "C:\\Users\\ada"],
    "a private network's address": ["at 192.168.1.20:80"],
  };
  for (const [kind, texts] of Object.entries(kinds)) {
    for (const text of texts) assert.equal(privateIn(text, { A_TOKEN: VALUE }), kind, text);
  }
  const harmless =
    "Bump left-pad@1.3.0 and @types/node in src/home/page.ts. The token: validated. Mail ada@example.com, v10.2.3.";
  assert.equal(privateIn(harmless, {}), null);
});
