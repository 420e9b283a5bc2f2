// Source that git takes for binary.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { textOf } from "../../src/platform/as_text.ts";
import { addedByCommits } from "../../src/scan/added_lines.ts";
import { assertReady } from "../support/first_day.ts";
import { APPROVES, BUILDS, makeWorld, plans } from "../support/world.ts";

const wide = (text) => Buffer.from(text, "utf16le");
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

Deno.test("any text comes back from UTF-16, and from among NUL bytes", () => {
  const lines = fc.array(fc.constantFrom("echo 1", "\tWrite-Host '안녕 가'", "x = 😀", ""), { minLength: 1 });
  fc.assert(
    fc.property(lines, fc.nat(7000), (some, nuls) => {
      const text = `# a script\r\n${some.join("\r\n")}`;
      for (const bytes of [wide(`\ufeff${text}`), wide(text)]) {
        assert.deepEqual(textOf("a", bytes), { text, encoding: "UTF-16LE" });
        assert.deepEqual(textOf("a", bytes.swap16()), { text, encoding: "UTF-16BE" });
      }
      const padded = `/* ${"\0".repeat(nuls)} */ ${text}`;
      assert.equal(textOf("a.js", Buffer.from(padded)).text, padded);
    }),
    { seed: 5 },
  );
});

Deno.test("pictures, archives, programs, numbers and noise are binary, whatever they are called", () => {
  const numbers = Buffer.from(Uint16Array.from({ length: 500 }, (_, n) => n % 200).buffer);
  const noise = gzipSync(Array.from({ length: 3000 }, (_, n) => n ** 3).join());
  const program = Deno.readFileSync("/bin/sh");
  for (
    const bytes of [PNG, noise, program, numbers, Buffer.alloc(99), Buffer.concat([wide("\ufeff"), noise])]
  ) {
    for (const name of ["a", "a.ts"]) assert.equal(textOf(name, bytes), null, `${name} ${bytes.length}`);
  }
});

Deno.test("the reviewer, oah diff and the report see the same text, and no binary", async () => {
  await using world = makeWorld({
    files: { ".gitattributes": "*.min.js binary\n*.png diff\n", "src/recoded.txt": "the same words\n" },
  });
  const write = (folder, files) => {
    Deno.mkdirSync(folder, { recursive: true });
    for (const [name, bytes] of Object.entries(files)) {
      Deno.writeFileSync(join(folder, name), Buffer.from(bytes));
    }
  };
  const filler = "Write-Host same\r\n".repeat(20);
  write(join(world.repo, "src"), {
    "old.ps1": wide(`\ufeff$far = 1\r\n${filler}$a = 1\r\n`),
    "was.dat": PNG,
  });
  world.sh(
    "git add -A && git commit -qm More && git push -q && git config --global core.bigFileThreshold 1k",
  );
  write(join(world.root, "new"), {
    ".gitattributes": "hidden.sh -diff\n",
    "hidden.sh": "echo SEEN_hidden\n",
    "a.min.js": "SEEN_min()\n",
    "nul.js": "// \0\nSEEN_nul()\n",
    "late.js": `${"// filler\n".repeat(900)}// \0\nSEEN_late()\n`,
    "old.ps1": wide(`\ufeff$far = 1\r\n${filler}$a = 'SEEN_wide 안녕'\r\n`),
    "새 파일.sql": wide("\ufeffSELECT SEEN_big_endian\n").swap16(),
    "recoded.txt": wide("\ufeffthe same words\n"),
    "was.dat": "SEEN_no_longer_binary\n",
    "logo.png": PNG,
  });
  world.script({
    plan: [plans()],
    initial: [`${BUILDS}; cp -R "$WORLD/new/." src`],
    review: [`cp "$OAH_DIFF" "$WORLD/reviewed"; ${APPROVES}`],
  });
  assertReady(await world.run());
  const reviewed = world.read("../reviewed");
  const diff = (await world.oah("diff")).ok();
  const page = join(world.root, "report.html");
  (await world.oah("report", "--out", page)).ok();
  for (const shown of [reviewed, diff.stdout, world.read(page)]) {
    for (const word of ["hidden", "min", "nul", "late", "wide 안녕", "big_endian", "no_longer_binary"]) {
      assert.ok(shown.includes(`SEEN_${word}`), word);
    }
    assert.match(shown, /stored as UTF-16LE\]/);
    assert.doesNotMatch(shown, /IHDR|\$far|\0/);
  }
  assert.deepEqual(reviewed.match(/^Binary files.*/gm), ["Binary files /dev/null and b/src/logo.png differ"]);
  assert.match(diff.stderr, /the exact patch/);

  const range = { base: world.sh("git rev-parse main"), head: world.sh("git rev-parse oah/t") };
  const session = await world.session();
  const scanned = (await Array.fromAsync(addedByCommits(session, range))).flat();
  assert.deepEqual(
    scanned.filter(({ path }) => path === "src/old.ps1").map(({ line, text }) => [line, text]),
    [[22, "$a = 'SEEN_wide 안녕'\r"]],
  );
});
