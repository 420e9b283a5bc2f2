// Snapshots of what oah shows. Each story is one text file: its commands, and what each printed.
// After a change that is meant, run `deno task test:screens:update` and read the diff.
import assert from "node:assert/strict";
import { join } from "node:path";
import project from "../../deno.json" with { type: "json" };
import { exists, put } from "./world.ts";

const IS_UPDATE = Deno.env.get("OAH_UPDATE_SCREENS") === "1";
const HOW = "If that is meant, run `deno task test:screens:update`.";

/** What differs from one run to the next. */
const VARYING = [
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?/g, "<time>"],
  [/\d{4}-\d\d-\d\d/g, "<date>"],
  [/\b\d\d:\d\d(:\d\d)?\b/g, "<clock>"],
  [/\b[0-9a-f]{64}\b/g, "<digest>"],
  [/\b[0-9a-f]{40}\b/g, "<full-id>"],
  [/(?<!\d\.)\b[0-9a-f]{7,16}\b/g, "<id>"],
  [/\b\d+(\.\d+)?(ms|s|m|h)( ?\d+[sm])?\b/g, "<span>"],
];
const VARYING_NUMBER = /^(pid|at|minutes|seconds|ms)$|(At|Ms|_at|_ms|_seconds)$/;

/** A panel's members start and end in any order: their starts are left out, and their ends sorted. */
const inSeatOrder = (text) =>
  text.replace(
    /(^<clock> . panel member .*\n)+/gm,
    (lines) => lines.match(/.*\n/g).filter((line) => !line.startsWith("<clock> >")).sort().join(""),
  );

function steady(text, world) {
  const placed = text.replaceAll(world.root, "<world>").replaceAll(project.version, "<version>");
  return inSeatOrder(VARYING.reduce((result, [pattern, name]) => result.replace(pattern, name), placed));
}

function sorted(key, value) {
  if (typeof value === "number" && VARYING_NUMBER.test(key)) return "<number>";
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.keys(value).sort().map((name) => [name, value[name]]));
}

const typed = (word) => /^[\w./=-]+$/.test(word) ? word : JSON.stringify(word);
const section = (name, text) => text ? `--- ${name}\n${text}` : "";

class Transcript {
  #parts = [];
  get text() {
    return this.#parts.join("\n");
  }

  add(world, title, text) {
    this.#parts.push(steady(`=== ${title}\n${text}`, world));
  }

  /** Runs oah, and adds its exit code and both of its outputs. */
  async shows(world, ...words) {
    const result = await world.oah(...words);
    const stdout = words.includes("--json") ? `${JSON.stringify(result.json, sorted, 2)}\n` : result.stdout;
    const title = `oah ${words.map(typed).join(" ")} (exit ${result.code})`;
    this.add(world, title, section("stderr", result.stderr) + section("stdout", stdout));
    return result;
  }
}

/** Makes a test of each story, which must match `folder/<its name>.txt`, and one that no other file is there. */
export function testScreens(folder, stories) {
  for (const [name, story] of Object.entries(stories)) {
    Deno.test(`screens: ${name}`, async () => {
      const transcript = new Transcript();
      await story(transcript);
      const path = join(folder, `${name}.txt`);
      if (IS_UPDATE) put(path, transcript.text);
      assert.ok(exists(path), `${path} is missing. ${HOW}`);
      try {
        assert.deepEqual(transcript.text.split("\n"), Deno.readTextFileSync(path).split("\n"));
      } catch (error) {
        assert.fail(`oah no longer shows what ${path} holds. ${HOW}\n${error.message}`);
      }
    });
  }
  Deno.test("screens: every snapshot belongs to a story", () => {
    const used = Object.keys(stories).map((name) => `${name}.txt`);
    const unused = [...Deno.readDirSync(folder)].map(({ name }) => name).filter((name) =>
      !used.includes(name)
    );
    assert.deepEqual(unused, [], `Delete these from ${folder}: ${unused.join(", ")}`);
  });
}
