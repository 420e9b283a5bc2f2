// Reads the page that `oah report` writes, section by section.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

const ELEMENTS =
  ("html head meta title style body main header footer section nav div p span a b i h1 h2 h3 h4 code pre " +
    "ins del dl dt dd details summary table thead tbody tfoot tr th td svg g path rect line text img").split(
      " ",
    );
const ATTRIBUTES = ("lang charset http-equiv content name id class href open role aria-label " +
  "x y x1 x2 y2 rx d viewBox width height alt src").split(" ");

const textOf = (markup) =>
  markup.replace(/<[^>]*>/g, " ").replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)).replace(
    /\s+/g,
    " ",
  );

/** Writes a report, and holds every page to what makes it safe to open. */
export async function report(world, ...words) {
  const { stdout } = (await world.oah("report", ...words)).ok();
  assert.match(stdout, /^\/.*\.html\n$/, "stdout is the path alone");
  const path = stdout.trim();
  const html = world.read(path);
  const [, style] = /<style>([^]*?)<\/style>/.exec(html);
  const digest = createHash("sha256").update(style).digest("base64");
  assert.ok(html.includes(`content="default-src 'none'; style-src 'sha256-${digest}'; base-uri 'none';`));
  assert.doesNotMatch(style, /url\(|@import/);
  for (const tag of new Set(html.replace(style, "").slice("<!doctype html>".length).match(/<[^>]*>/g))) {
    const [element, ...attributes] = tag.replace(/="[^"]*"/g, "").match(/[^\s<>/]+/g);
    assert.ok(ELEMENTS.includes(element) && attributes.every((name) => ATTRIBUTES.includes(name)), tag);
    assert.doesNotMatch(tag, /href="[^#]|src="(?!data:image\/png;)/);
    if (element !== "img") assert.doesNotMatch(tag, /NaN|Infinity/);
  }
  assert.doesNotMatch(html, /[^\P{Cc}\t\n]|\p{Cf}/u);
  const sections = [...html.matchAll(/<section id="(\w+)"([^]*?)<\/section>/g)];
  assert.equal(sections[0][1], "verdict");
  return { path, html, ...Object.fromEntries(sections.map(([whole, id]) => [id, textOf(whole)])) };
}

export function inStore(world, use) {
  using db = new DatabaseSync(join(world.repo, ".git/oah/state.db"));
  return use(db);
}
export const eventCount = (world) =>
  inStore(world, (db) => db.prepare("SELECT count(*) AS n FROM events").get().n);
