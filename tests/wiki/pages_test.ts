import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parse } from "yaml";
import { parseConfig } from "../../src/platform/config.ts";
import { escaped, sectionStarts } from "../../src/platform/markdown.ts";
import { Store } from "../../src/platform/store.ts";
import { linksOf } from "../../src/wiki/links.ts";
import { problemsIn } from "../../src/wiki/lint.ts";
import { parsePage, readPages } from "../../src/wiki/pages.ts";
import { recoverRollover, rollOver } from "../../src/wiki/rollover.ts";
import { addLogEntry, fileNameFor, newPage } from "../../src/wiki/write.ts";
import { forAll, refusalOf, refuses, scratch, textFrom } from "../support/unit.ts";
import { exists, put } from "../support/world.ts";

const SETTINGS = parseConfig('[wiki]\ndir = "w"\nlink_roots = ["docs"]').wiki;
const MARKER = "<!-- OAH:LOG_INSERT_BELOW -->";

function scratchWiki(settings = {}) {
  const folder = scratch();
  const root = folder.path;
  const session = {
    root,
    env: {},
    commonDir: `${root}/.git`,
    stateDir: `${root}/.git/oah`,
    store: new Store(`${root}/.git/oah`),
  };
  const read = (name) =>
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(`${root}/w/${name}`));
  const write = (name, text) => put(`${root}/w/${name}`, text);
  const clear = () => exists(`${root}/w`) && Deno.removeSync(`${root}/w`, { recursive: true });
  return { ...folder, ...SETTINGS, ...settings, session, read, write, clear };
}

function survey(texts, others = []) {
  const pages = Object.entries(texts).map(([name, text]) => parsePage("w", `w/${name}`, text));
  return {
    pages,
    unreadable: [],
    links: linksOf(pages, [...pages.map(({ path }) => path), ...others], SETTINGS),
  };
}

Deno.test("links resolve as in Obsidian and on GitHub, and code holds none", () => {
  const good =
    "[[b]] [[B#part|alias]] [[sub/c.md]] ![[pic.png]] [[guide]] [[#here]] [x](b.md#part) [x](<my note.md>)\n" +
    '[x](my%20note.md "title") [x](../src/a.ts) [x](/src/) [![x](sub/pic.png)](b.md) [x](https://example.invalid) [x](#top)\n' +
    "| [[b\\|alias]] | [[한글]] `[[code]]` \\[[escaped]] <!-- [[comment]] -->\n[^1]: footnote\n\n```js\na[0](b)\n```\n";
  const bad = "[[gone]] [[a.ts]] [x](B.md) [x](../../out.md)\n[ref]: nowhere.md\n";
  const { links } = survey(
    {
      "a.md": `---\ntitle: A\n---\n${good}${bad}`.replaceAll("\n", "\r\n"),
      "b.md": "",
      "sub/c.md": "",
      "my note.md": "",
    },
    ["w/sub/pic.png", "docs/guide.md", "src/a.ts", "w/한글.md".normalize("NFD")],
  );
  assert.deepEqual(
    links.filter(({ to }) => !to).map(({ line, written }) => `${line} ${written}`),
    ["12 gone", "12 a.ts", "12 B.md", "12 ../../out.md", "13 nowhere.md"],
  );
  assert.equal(links.filter(({ to }) => to).length, 13);
});

Deno.test("lint names each kind of problem, and leaves records alone", () => {
  const note = (title, more = "sources: [src]\n") => `---\ntitle: ${title}\ndate: 2026-12-01\n${more}---\n`;
  const wiki = survey({
    "index.md": `[[good]] [[old]] [[renewed]] [[twin]] [[bare]] [[bad]] [all](shelf/)\n${
      "line\n".repeat(120)
    }`,
    "good.md": `${note("Good")}[[linked]] [[gone]]`,
    "linked.md": note("Linked", "sources:\n  - src\n"),
    "lonely.md": `${note("Lonely")}[[lonely]]`,
    "old.md": note("Old").replace("2026", "2020"),
    "renewed.md": note("Renewed", "sources: src\nupdated: 2026-12-24\n").replace("2026", "2020"),
    "twin.md": note("GOOD"),
    "bare.md": note("Bare", "sources: []\n"),
    "bad.md": note("a: b"),
    "shelf/a.md": note("Shelved"),
    "task-records/2020-01-01-t.md": "---\ntitle: Good\ndate: 2020-01-01\n---\n",
  });
  assert.deepEqual(
    problemsIn(wiki, SETTINGS, Date.parse("2027-01-01")).map(({ path, line, kind }) =>
      `${path}:${line} ${kind}`
    ),
    [
      "w/bad.md:2 front-matter",
      "w/bare.md:1 unsourced",
      "w/good.md:6 broken-link",
      "w/index.md:1 long-index",
      "w/linked.md:1 unindexed",
      "w/lonely.md:1 orphan",
      "w/old.md:1 stale",
      "w/twin.md:1 duplicate-title",
    ],
  );
});

const MARKUP = [
  "[[x]]",
  "[x](y)",
  "]",
  "`",
  "```",
  "~~~",
  "## ",
  "\n## h\n",
  "---",
  '"',
  "\\",
  ": ",
  "<!--",
  "-->",
  MARKER,
  "한",
  "../",
  "{{date}}",
];

Deno.test("any title gives a page inside the wiki, with valid front matter and a working link in the index", async () => {
  using wiki = scratchWiki();
  await forAll(60, textFrom(MARKUP), (text) => {
    wiki.clear();
    const path = newPage(wiki, { title: `t${text}`, sources: ["src"], tags: [text] }, null);
    assert.match(path, /^w\/notes\/[\p{L}\p{N}-]+\.md$/u);
    const { pages, unreadable } = readPages(wiki);
    const page = pages.find((each) => each.path === path);
    assert.equal(parse(page.front).title, page.title);
    const links = linksOf(pages, pages.map(({ path }) => path), wiki);
    assert.deepEqual(problemsIn({ pages, unreadable, links }, wiki), []);
  });
  assert.deepEqual(["CON", "Agents", "세션 저장소?", "x".repeat(99)].map(fileNameFor), [
    "con-note.md",
    "agents-note.md",
    "세션-저장소.md",
    `${"x".repeat(60)}.md`,
  ]);
});

Deno.test("escaped text holds no link", async () => {
  await forAll(300, textFrom(MARKUP), (text) => {
    assert.deepEqual(survey({ "a.md": `- ${escaped(text.replace(/\s+/g, " "))}` }).links, []);
  });
});

Deno.test("a log entry is one entry whatever it holds, and changes no other byte", async () => {
  using wiki = scratchWiki();
  const [head, tail] = [
    `\ufeff# Log\r\n${MARKER}\r\n`,
    "\r\n## 2020-01-01 Old\r\n\r\n```\r\ncode\r\n```\r\n<!-- x -->\r\n",
  ];
  await forAll(100, textFrom(MARKUP), textFrom(MARKUP), (title, body) => {
    wiki.write("log.md", head + tail);
    addLogEntry(wiki, { title: `t${title}`, body });
    const log = wiki.read("log.md");
    assert.ok(log.startsWith(head) && log.endsWith(tail) && !/(?<!\r)\n/.test(log));
    assert.deepEqual(sectionStarts(log), [head.length + 2, log.length - tail.length + 2]);
  });
  await refuses(() => addLogEntry(wiki, { title: "t" }, "2027-02-30"), "OAH_USAGE");
  wiki.write("log.md", "# Log\n");
  await refuses(() => addLogEntry(wiki, { title: "t" }), "OAH_WIKI_LOG_INVALID");
});

const SMALL = { rollover_trigger_bytes: 300, rollover_target_bytes: 200 };
const logOf = (bodies) =>
  `# Log\n${MARKER}\n${bodies.map((body) => `\n## 2026-01-01 Entry\n\n${body}\n`).join("")}`;
const entriesIn = (archive) => archive.slice(sectionStarts(archive)[0]);

/** Rolls over, and dies in place of the `n`th rename or removal: each write ends in one. Says whether it died. */
function rollOverAndDie(wiki, n) {
  const { renameSync, removeSync } = Deno;
  const step = (real) => (path, ...rest) => {
    if (!(real === removeSync && path.endsWith("-draft")) && --n === 0) throw new Error("died");
    return real(path, ...rest);
  };
  Object.assign(Deno, { renameSync: step(renameSync), removeSync: step(removeSync) });
  try {
    return !rollOver(wiki, true);
  } catch (error) {
    assert.equal(error.message, "died");
    return true;
  } finally {
    Object.assign(Deno, { renameSync, removeSync });
  }
}

Deno.test("a rollover that dies at any write loses nothing, and recover completes it, also after a new entry by hand", async () => {
  using wiki = scratchWiki(SMALL);
  const body = fc.constantFrom("same", "한국어 본문입니다", "```\n## code\n```", "long ".repeat(9));
  await forAll(12, fc.array(body, { minLength: 12, maxLength: 16 }), fc.boolean(), async (bodies, isCrlf) => {
    const original = isCrlf ? logOf(bodies).replaceAll("\n", "\r\n") : logOf(bodies);
    let deaths = 0;
    for (let died = true; died; deaths += died) {
      wiki.clear();
      wiki.write("log.md", original);
      died = rollOverAndDie(wiki, deaths + 1);
      const left = wiki.read("log.md");
      assert.ok(left === original || left + entriesIn(wiki.read("log_archive_01.md")) === original);
      const isPending = died && deaths > 0;
      assert.equal(
        (await refusalOf(() => rollOver(wiki, false)))?.code,
        isPending ? "OAH_WIKI_RECOVERY_PENDING" : undefined,
      );
      const byHand = (log) => isPending && isCrlf ? log.replace(MARKER, `${MARKER}\r\n## By hand`) : log;
      wiki.write("log.md", byHand(left));
      assert.equal(recoverRollover(wiki, false) !== null, isPending);
      rollOver(wiki, true);
      assert.equal(wiki.read("log.md") + entriesIn(wiki.read("log_archive_01.md")), byHand(original));
      assert.ok(new TextEncoder().encode(wiki.read("log.md")).length <= 220);
    }
    assert.equal(deaths, 4);
  });
});

Deno.test("recover does not guess when the entries on the move were edited", async () => {
  using wiki = scratchWiki(SMALL);
  const original = logOf(Array.from({ length: 14 }, (_, n) => `body ${n}`));
  for (const [step, name] of [[2, "log.md"], [3, "log.md"], [4, "log_archive_01.md"]]) {
    wiki.clear();
    wiki.write("log.md", original);
    rollOverAndDie(wiki, step);
    const edited = wiki.read(name).replace("body 12", "edited");
    wiki.write(name, edited);
    await refuses(() => recoverRollover(wiki, false), "OAH_WIKI_RECOVERY_CONFLICT", new RegExp(name));
    assert.equal(recoverRollover(wiki, true), "dropped");
    assert.deepEqual([wiki.read(name), recoverRollover(wiki, false)], [edited, null]);
  }
});

Deno.test("a log far past its trigger goes to several archives that search can read, the oldest entries first", () => {
  using wiki = scratchWiki();
  const original = logOf(Array.from({ length: 26 }, (_, n) => `${n} ${"word ".repeat(15_000)}`));
  wiki.write("log.md", original);
  wiki.write("log_archive_07.md", "frozen");
  assert.equal(rollOver(wiki, false).length, 2);
  assert.equal(wiki.read("log.md"), original);
  rollOver(wiki, true);
  assert.equal(
    wiki.read("log.md") + ["09", "08"].map((n) => entriesIn(wiki.read(`log_archive_${n}.md`))).join(""),
    original,
  );
  assert.deepEqual([wiki.read("log_archive_07.md"), readPages(wiki).unreadable], ["frozen", []]);
});
