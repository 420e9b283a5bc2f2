import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parse, stringify } from "smol-toml";
import { editPart } from "../../src/platform/settings_edit/edit.ts";
import { forAll, refuses } from "../support/unit.ts";

const BLOCK = { kind: "block", begin: "<!-- B -->", end: "<!-- E -->", text: "rule one\nrule two" };
const SERVER = { kind: "entry", at: ["servers", "oah"], value: { command: "oah", args: ["mcp"] } };
const HOOK = { kind: "item", at: ["hooks", "Stop"], value: { command: "oah hook" }, mark: "oah hook" };
const put = (text, part, name = "f.json") => editPart(text, part, name).put();
const take = (text, part, name = "f.json") => editPart(text, part, name).take();
const saved = (texts) =>
  fc.tuple(texts, fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\ufeff"))
    .map(([text, end, bom]) => bom + text.replaceAll("\n", end));

const holdsFor = (texts, parts, name, check) =>
  forAll(100, saved(texts), fc.constantFrom(...parts), (text, part) => {
    const after = put(text, part, name);
    assert.equal(editPart(after, part, name).found, "current");
    assert.equal(take(after, part, name), text);
    if (text.includes("\r\n")) assert.doesNotMatch(after, /(?<!\r)\n/);
    check(text.replace("\ufeff", ""), after.replace("\ufeff", ""), part);
  });

Deno.test("a block goes in and out of any text without a trace", () => {
  const texts = fc.array(fc.constantFrom("", "# Title", "  text ", "#!/bin/sh", "한글"), { minLength: 1 })
    .map((lines) => `${lines.join("\n")}\n`);
  return holdsFor(texts, [BLOCK, { ...BLOCK, first: true }], "f.md", (text, after) => {
    assert.equal(after.startsWith("#!"), text.startsWith("#!"));
    assert.match(after, /^<!-- B -->\r?\nrule one\r?\nrule two\r?\n<!-- E -->\r?$/m);
  });
});

Deno.test("a JSON entry or item goes in and out of any layout, and the rest keeps its meaning", () => {
  const others = fc.dictionary(fc.constantFrom("a", 'q"}', "x:"), fc.jsonValue({ maxDepth: 2 }), {
    minKeys: 1,
  });
  const hooks = fc.record({ Stop: fc.array(others, { minLength: 1, maxLength: 2 }) });
  const settings = fc.record({ mine: others, servers: others, hooks }, { requiredKeys: ["mine"] });
  const texts = fc.tuple(settings, fc.constantFrom(0, 2, 4, "\t"))
    .map(([value, indent]) => `${JSON.stringify(value, null, indent)}\n`);
  return holdsFor(texts, [SERVER, HOOK], "f.json", (text, after, part) => {
    const expected = JSON.parse(text);
    if (part === SERVER) (expected.servers ??= {}).oah = SERVER.value;
    else (expected.hooks ??= { Stop: [] }).Stop.push(HOOK.value);
    assert.deepEqual(JSON.parse(after), expected);
  });
});

Deno.test("a TOML table or key goes in and out, past comments and strings that look like headers", () => {
  const pieces = [
    "# mine\n",
    '[a]\ntext = """\n[servers.oah]\n"""\n',
    "[servers.x]\nargs = [\n[1],\n]\n",
    "\n",
  ];
  const texts = fc.shuffledSubarray([...pieces, '[gates] # why\n"j=s" = 2\n'], { minLength: 1 })
    .map((chosen) => chosen.join(""));
  const runner = { kind: "entry", at: ["gates", "runner"], value: "unlazy" };
  return holdsFor(texts, [SERVER, runner], "f.toml", (text, after, part) => {
    const expected = parse(text);
    (expected[part.at[0]] ??= {})[part.at[1]] = part.value;
    assert.equal(stringify(parse(after)), stringify(expected));
  });
});

Deno.test("an earlier form is replaced in place, and what the user added to an entry stays", () => {
  assert.equal(put("a\n<!-- B -->\nold\n<!-- E -->\nz\n", BLOCK), `a\n${put(null, BLOCK)}z\n`);
  assert.equal(
    put('{"hooks":{"Stop":[{"command":"/old/oah hook"},1]}}', HOOK),
    '{"hooks":{"Stop":[{"command":"oah hook"},1]}}',
  );
  assert.deepEqual(JSON.parse(put('{"servers":{"oah":{"command":"x","env":1}}}', SERVER)).servers.oah, {
    ...SERVER.value,
    env: 1,
  });
  const toml =
    '[servers.oah]\ncommand = "x"\n# slow here\nwait = 9\n\n[servers.oah.env]\nA = "1"\n\n[b]\nc = 1\n';
  assert.equal(
    put(toml, SERVER, "f.toml"),
    toml.replace('"x"', '"oah"').replace("9\n", '9\nargs = ["mcp"]\n'),
  );
  assert.deepEqual(Object.keys(parse(take(toml, SERVER, "f.toml"))), ["b"]);
});

Deno.test("a file that cannot be edited safely is refused with its line", async () => {
  const [broken, invalid] = ["OAH_BLOCK_BROKEN", "OAH_SETTINGS_INVALID"];
  await refuses(() => put("a\n<!-- B -->\nmine\n", BLOCK, "f.md"), broken, /^f.md:2:/);
  await refuses(() => put(put(null, BLOCK).repeat(2), BLOCK, "f.md"), broken, /^f.md:5:/);
  await refuses(() => put('{\n"a": 1,\n}', HOOK), invalid, /^f.json:3:/);
  await refuses(
    () => put('{\n"hooks": {"Stop": {}}}', HOOK),
    invalid,
    /^f.json:2: hooks.Stop must be a list/,
  );
  await refuses(() => put("a = 1\nb =\n", SERVER, "f.toml"), invalid, /^f.toml:2:/);
  await refuses(() => put("servers = { x = 1 }\n", SERVER, "f.toml"), invalid, /cannot edit servers.oah/);
});
