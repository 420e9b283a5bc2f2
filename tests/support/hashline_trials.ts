// Seeded trials of hashline. The tests run them on made-up programs, and the benchmarks on real packages.
// A hunk is `{ name, file, from, to, lines }`: the lines of a file, and new ones for a range of them.
import { changesOf, parseEdits } from "../../src/hashline/edits.ts";
import { makeChanges } from "../../src/hashline/slips/slips.ts";
import { TextFile } from "../../src/hashline/text/text_file.ts";
import { verify } from "../../src/hashline/verify.ts";
import { encode } from "../../src/platform/text.ts";

/** Returns a function that gives whole numbers below its argument (Park and Miller's generator). */
export function seeded(seed) {
  return (below) => Math.floor((seed = seed * 48_271 % 2_147_483_647) / 2_147_483_647 * below);
}

export const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
export const fileOf = (lines, name = "a.txt") => TextFile.parse(encode(textOf(lines)), name);
export const anchorIn = (file) => (index) => `${index + 1}#${file.tag(index)}`;
export const allShown = ({ prints }) => ({ prints, shown: new Uint8Array(prints.length).fill(1) });

export function editFor({ from, to, lines }, anchor) {
  if (from < to) return { op: "replace", from: anchor(from), to: anchor(to - 1), lines };
  return from > 0
    ? { op: "insert", after: anchor(from - 1), lines }
    : { op: "insert", before: anchor(0), lines };
}

/** A made-up JavaScript program, with the repeats of a real one: braces, blank lines and common statements. */
export function program(pick, functions = 8) {
  const block = (indent) =>
    Array.from({ length: 1 + pick(4) }).flatMap(() => {
      if (indent.length < 6 && pick(3) === 0) {
        return [`${indent}if (ready${pick(30)}) {`, ...block(`${indent}  `), `${indent}}`];
      }
      return indent + (pick(4) ? `use(item${pick(500)}, "text ${pick(9)}");` : "count += 1;");
    });
  return Array.from({ length: functions }).flatMap((_, n) => [`function f${n}() {`, ...block("  "), "}", ""]);
}

export const patched = ({ file, from, to, lines }) => [...file.slice(0, from), ...lines, ...file.slice(to)];

/** Makes one hunk as an edit, with no disk. */
export function make(hunk) {
  const file = fileOf(hunk.file, hunk.name);
  const { result, findings } = makeChanges(file, changesOf(parseEdits([editFor(hunk, anchorIn(file))])));
  return { lines: result.lines(0, result.count), findings };
}

const hasText = (line) => Boolean(line?.trim());
const indentOf = (line) => /^\s*/.exec(line)[0];

/** Each returns the hunk as a model with that slip would send it, or null if the hunk gives no occasion. */
export const SLIPS = {
  "pasted tags": (hunk, pick) => {
    const tagged = fileOf(hunk.lines);
    const count = pick(4) ? hunk.lines.length : 1;
    const lines = hunk.lines.map((line, at) =>
      at < count ? `${hunk.from + at + 1}#${tagged.tag(at)}|${line}` : line
    );
    return lines.length > 0 ? { ...hunk, lines } : null;
  },
  "diff markers": (hunk, pick) => {
    const removed = pick(2) ? hunk.file.slice(hunk.from, hunk.to).map((line) => `-${line}`) : [];
    return hunk.lines.some(hasText)
      ? { ...hunk, lines: [...removed, ...hunk.lines.map((line) => `+${line}`)] }
      : null;
  },
  "echoed boundary lines": (hunk, pick) => {
    const { file, from, to } = hunk;
    const [up, down] = [[1, 0], [0, 1], [1, 0], [0, 1], [1, 1], [2, 0], [0, 2]][pick(7)];
    const lines = [...file.slice(Math.max(from - up, 0), from), ...hunk.lines, ...file.slice(to, to + down)];
    return hunk.lines.length > 0 && lines.length > hunk.lines.length ? { ...hunk, lines } : null;
  },
  // These two take unchanged lines into the range. Text that was never in the file has no breaks to compare with.
  "merged lines": (hunk, pick) => {
    const next = hunk.file.slice(hunk.to, hunk.to + 2 + pick(2));
    if (next.length < 2 || !next.every(hasText)) return null;
    const joined = indentOf(next[0]) + next.map((line) => line.trim()).join(" ");
    return { ...hunk, to: hunk.to + next.length, lines: [...hunk.lines, joined] };
  },
  "rewrapped lines": (hunk, pick) => {
    const line = hunk.file[hunk.to] ?? "";
    const gaps = [...line.matchAll(/(?<=\S) (?=\S)/g)];
    if (gaps.length === 0) return null;
    const { index } = gaps[pick(gaps.length)];
    const halves = [line.slice(0, index), `${indentOf(line)}  ${line.slice(index + 1)}`];
    return { ...hunk, to: hunk.to + 1, lines: [...hunk.lines, ...halves] };
  },
  "lost indentation": (hunk, pick) => {
    const first = hunk.lines.findIndex(hasText);
    const lost = indentOf(hunk.lines[first] ?? "").length;
    const last = pick(3) ? Infinity : first;
    const lines = hunk.lines.map((line, at) =>
      at >= first && at <= last ? line.slice(Math.min(lost, indentOf(line).length)) : line
    );
    return lost > 0 ? { ...hunk, lines } : null;
  },
};

/** Sorts the hunks by what comes of injecting `slip`. Only a warning that names that slip counts as flagging it. */
export function inject(slip, hunks, pick) {
  const outcomes = { repaired: [], flagged: [], missed: [], wrong: [] };
  for (const hunk of hunks) {
    const slipped = SLIPS[slip](hunk, pick);
    if (!slipped) continue;
    const { lines, findings } = make(slipped);
    const is = (expected) => textOf(lines) === textOf(patched(expected));
    const isNamed = findings.some((finding) => finding.slip === slip);
    outcomes[is(hunk) ? "repaired" : !is(slipped) ? "wrong" : isNamed ? "flagged" : "missed"].push(slipped);
  }
  return outcomes;
}

function change(lines, at, how) {
  if (lines[at]) lines[at] = { text: how(lines[at].text), was: lines[at].was ?? lines[at] };
}

/**
 * What someone else does to the file meanwhile, at `at`. Each line is an object, so a line that moves is still
 * itself, and a copy is not.
 */
const MEDDLING = [
  (lines, at, n, pick) =>
    lines.splice(at, 0, ...Array.from({ length: n }, () => ({ text: `new ${pick(1e9)}` }))),
  (lines, at, n) => lines.splice(at, n),
  (lines, at) => change(lines, at, (text) => `${text} // changed`),
  (lines, at) => change(lines, at, (text) => ` ${text}`),
  // A change that keeps the tag.
  (lines, at) => {
    if (!lines[at] || !/[a-z]/.test(lines[at].text)) return;
    const variants = fileOf(Array.from({ length: 600 }, (_, n) => lines[at].text + (n || "")));
    const twin = variants.prints.findIndex((_, n) => n > 0 && variants.tag(n) === variants.tag(0));
    if (twin > 0) change(lines, at, (text) => text + twin);
  },
  (lines, at, n, pick) => {
    const block = lines.splice(at, 3 * n);
    lines.splice(pick(lines.length + 1), 0, ...block);
  },
  (lines, at, n, pick) => {
    const copy = lines.slice(Math.max(at - n, 0), at + 2 * n).map(({ text }) => ({ text }));
    lines.splice(pick(2) ? at : pick(lines.length + 1), 0, ...copy);
  },
];

/** The length of the longest common subsequence. */
function common(a, b) {
  let row = new Array(b.length + 1).fill(0);
  for (const item of a) {
    const next = [0];
    b.forEach((other, at) => next.push(item === other ? row[at] + 1 : Math.max(row[at + 1], next[at])));
    row = next;
  }
  return row[b.length];
}

/**
 * An edit that was written against `file`, and arrives after one to three other changes, most of them close by.
 *
 * It is `accepted` on the very lines that were read, or where that gives the same text. But two histories can end
 * in one text: pasting a line above itself and changing the upper one is inserting a line, and copying lines and
 * deleting the originals is moving them. An edit of identical lines is `twin` where a history that keeps at least
 * as many lines, or a move, makes them the ones that were read. Any other acceptance is `wrong`.
 */
export function staleEdit(file, pick) {
  const read = file.map((text) => ({ text }));
  const from = pick(file.length);
  const to = Math.min(from + 1 + pick(2) * pick(6), file.length);
  const now = [...read];
  const log = [];
  for (let left = 1 + pick(3); left > 0; left--) {
    const near = Math.max(0, Math.min(from - 4 + pick(to - from + 8), now.length));
    const [kind, at, size] = [pick(MEDDLING.length), pick(3) ? near : pick(now.length + 1), 1 + pick(3)];
    MEDDLING[kind](now, at, size, pick);
    log.push({ kind, at, size });
  }
  const current = now.map(({ text }) => text);
  const [shown, changed] = [fileOf(file), fileOf(current)];
  const edits = parseEdits([editFor({ from, to, lines: ["edited"] }, anchorIn(shown))]);
  const [{ edit, fault }] = verify(edits, allShown(shown), changed);

  const length = to - from;
  const place = now.indexOf(read[from]);
  const isIntact = place >= 0 && read.slice(from, to).every((line, offset) => now[place + offset] === line);
  const editedAt = (at) => textOf(current.toSpliced(at, length, "edited"));
  const text = textOf(file.slice(from, to));
  const placesIn = (lines) => [...lines.keys()].filter((at) => textOf(lines.slice(at, at + length)) === text);
  const isMove = () =>
    placesIn(file).length === 1 && placesIn(current).length === 1 &&
    !now.some(({ was }) => read.slice(from, to).includes(was));
  const keptThrough = (at) =>
    common(file.slice(0, from), current.slice(0, at)) + length +
    common(file.slice(to), current.slice(at + length));
  const isTwin = (at) => placesIn(current).includes(at) && (isMove() || keptThrough(at) >= common(read, now));
  const judge = (at) =>
    isIntact && editedAt(at) === editedAt(place) ? "accepted" : isTwin(at) ? "twin" : "wrong";
  const tagsHold = to <= changed.count && [from, to - 1].every((at) => changed.tag(at) === shown.tag(at));
  return {
    outcome: fault ? (isIntact ? "refusedIntact" : "refused") : judge(edit.from),
    /** Whether checking the two tags alone would have gone wrong, which shows that the trial can catch that. */
    foolsTags: tagsHold && judge(from) === "wrong",
    story: { file, current, from, to, acceptedAt: edit.from, log },
  };
}

/** A caller at the top of a folder that stands for a worktree with no store. */
export const writerIn = (root, TMPDIR) => ({
  ...{ cwd: root, root, commonDir: `${root}/.git`, stateDir: `${root}/.git/oah`, store: null },
  ...{ env: { TMPDIR }, platform: Deno.build.os, signal: new AbortController().signal },
});
