import { Buffer } from "node:buffer";
import { assertAbsent, assertContains, assertExists, assertJson } from "../../src/gates/assertions.ts";
import { refuses, scratch } from "../support/unit.ts";
import { put } from "../support/world.ts";

const fails = (act, message = undefined) => refuses(act, "OAH_CHECK_FAILED", message, String(act));

Deno.test("`exists` and `absent` look at paths, and a dangling link satisfies neither", async () => {
  using folder = scratch();
  const { path } = folder;
  put(`${path}/a/b.txt`, "");
  Deno.symlinkSync("nowhere", `${path}/link`);
  assertExists(path, ["a", "a/b.txt"]);
  await assertAbsent(path, "a/b.txt/c", undefined, false);
  await fails(() => assertExists(path, ["a", "c", "link"]), /Missing: c, link\./);
  for (const name of ["a", "link"]) await fails(() => assertAbsent(path, name, undefined, false));
});

Deno.test("`contains` and `absent` read a file from Windows like any other", async () => {
  using folder = scratch();
  const { path } = folder;
  put(`${path}/a.txt`, "\ufeffone (1)\r\ntwo\r\n");
  for (
    const [text, regex, holds] of [["(1)\ntwo", false, true], ["^one.*\\)$", true, true], [
      "t.o",
      false,
      false,
    ]]
  ) {
    const [passing, failing] = holds ? [assertContains, assertAbsent] : [assertAbsent, assertContains];
    await passing(path, "a.txt", text, regex);
    await fails(() => failing(path, "a.txt", text, regex));
  }
});

Deno.test("an assertion that could not look never passes", async () => {
  using folder = scratch();
  const { path } = folder;
  Deno.writeFileSync(`${path}/wide.txt`, Buffer.from("\ufeffTODO", "utf16le"));
  put(`${path}/a.txt`, "a");
  for (const name of ["mistyped.txt", "."]) await fails(() => assertAbsent(path, name, "TODO", false));
  await refuses(() => assertAbsent(path, "wide.txt", "TODO", false), "OAH_FILE_UNREADABLE");
  await refuses(() => assertContains(path, "a.txt", "", false), "OAH_USAGE");
  await refuses(() => assertAbsent(path, "a.txt", "(", true), "OAH_USAGE");
});

Deno.test("`json` follows own keys, and compares values whatever the order of their keys", async () => {
  using folder = scratch();
  const { path } = folder;
  put(`${path}/a.json`, '\ufeff{"a": {"list": [1, {"x": null, "y": "1.0"}]}, "off": false}');
  put(`${path}/bad.json`, '{\n"a": nope\n}');
  const holding = [[], ["off"], ["off", "false"], ["a.list.1.y", "1.0"], [
    "a.list.1",
    '{"y":"1.0","x":null}',
  ]];
  for (const [key, equals] of holding) assertJson(path, "a.json", key, equals);
  const failing = [["b"], ["toString"], ["a.list.2"], ["a.list.1.x.z"], ["off", "0"], ["a.list.0", '"1"'], [
    "off",
    "",
  ]];
  for (const [key, equals] of failing) await fails(() => assertJson(path, "a.json", key, equals));
  await fails(() => assertJson(path, "bad.json"), /^bad\.json:2: /);
});
