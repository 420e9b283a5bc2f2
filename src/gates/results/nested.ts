// TAP and node's spec reporter, in which a suite's result follows its tests, indented less.
import { all, emptyRun, inside, record, type Run, sum } from "./run.ts";

interface Line {
  depth: number;
  kind: "suite" | "passed" | "failed" | "skipped";
  title: string;
  file?: string;
  /** It failed for a reason of its own, whatever its children did. */
  isOwn?: boolean;
}

const POINT = /^( *)(not )?ok(?: \d+(?: -)?| -)(?: (.*))?$/;
const SPEC = /^( *)([▶✔✖⚠﹣]) (.*?)(?: \((\d+\.\d+)ms\)( # .*)?)?$/gm;
const LISTED = /^test at (.+):\d+:\d+\n[✖⚠] (.*)/gm;
/** node reports a file that crashed as a test of that name. */
const FILE = /^\S+\.[cm]?[jt]sx?$/;

function runOf(runner: string, lines: Line[]): Run {
  const run = emptyRun(runner);
  const open: { depth: number; path: string; failed: number }[] = [];
  let previous = 0;
  for (const { depth, kind, title, file, isOwn } of lines) {
    let suite;
    while (open.length > 0 && open.at(-1)!.depth >= depth) suite = open.pop();
    const path = open.at(-1)?.path ?? "";
    const isParent = previous > depth;
    previous = depth;
    if (kind === "suite") open.push({ depth, path: inside(path, title), failed: run.failed });
    else if (!isParent || kind === "failed" && (isOwn || run.failed === (suite?.failed ?? 0))) {
      record(run, kind, file && file !== title ? inside("", file) + path + title : path + title);
      if (kind === "failed" && FILE.test(title)) run.isEnded = false;
    }
  }
  return run;
}

/** Only node's own counts tell an empty suite from a test, and cover what was cut from the output. */
function withSummary(run: Run, lines: Line[], text: string, mark: string): Run {
  const count = (words: string) => sum(all(text, new RegExp(`^${mark} (?:${words}) (\\d+)$`, "gm")));
  const isWhole = lines.filter(({ kind }) => kind !== "suite").length >= count("tests|suites");
  return {
    ...run,
    passed: count("pass"),
    failed: Math.max(run.failed, isWhole && run.failed > 0 ? 0 : count("fail|cancelled")),
    skipped: count("skipped|todo"),
    isEnded: run.isEnded && isWhole,
  };
}

function tapLines(text: string): Line[] {
  const lines: Line[] = [];
  // tape names a group in a comment. For the others a comment is only a diagnostic.
  const hasGroups = /^TAP version|^# tests \d/m.test(text) && !/^ *# Subtest: /m.test(text);
  let [group, blockEnd, before] = ["", "", ""];
  for (const line of text.split("\n")) {
    const point = line.match(POINT);
    if (blockEnd) {
      const last = lines.at(-1)!;
      last.file ??= line.match(/^ +location: '(.+):\d+:\d+'$/)?.[1];
      last.isOwn ||= /^ +failureType: '(?!subtestsFailed)/.test(line);
      if (line === blockEnd) blockEnd = "";
    } else if (/^ +---$/.test(line) && POINT.test(before)) blockEnd = line.replace("---", "...");
    else if (point) {
      const [, indent = "", not, rest = ""] = point;
      const kind = /(^| )# (skip|todo)/i.test(rest) ? "skipped" : not ? "failed" : "passed";
      const title = rest.replace(/(^| )# (skip|todo|time=).*| in \d+ms$/i, "").replaceAll("\\#", "#");
      lines.push({ depth: indent.length, kind, title: group + title });
    } else if (/^ *# Subtest: /.test(line)) {
      const depth = line.indexOf("#");
      lines.push({ depth, kind: "suite", title: line.slice(depth + "# Subtest: ".length) });
    } else if (hasGroups && line.startsWith("# ")) group = inside("", line.slice(2));
    before = line;
  }
  return lines;
}

function readOneTap(text: string): Run[] {
  const plans = all(text, /^1\.\.(\d+)(?: #.*)?$/gm);
  const isNode = /^# suites \d+$/m.test(text);
  if (plans.length === 0 && !text.startsWith("TAP version")) return [];
  const lines = tapLines(text);
  const run = runOf(isNode ? "node" : "TAP", lines);
  if (isNode) {
    const counted = withSummary(run, lines, text, "#");
    // From version 22, a file of which no test was selected passes as one test.
    const empty = all(text, /^1\.\.0\n# Subtest: .*\nok /gm).length;
    return [{ ...counted, passed: Math.max(0, counted.passed - empty) }];
  }
  const points = lines.filter(({ depth, kind }) => depth === 0 && kind !== "suite").length;
  return [{ ...run, isEnded: run.isEnded && plans.length > 0 && sum(plans) === points }];
}

export const readTap = (text: string): Run[] => text.split(/^(?=TAP version \d+$)/m).flatMap(readOneTap);

export function readSpec(text: string): Run[] {
  const end = text.lastIndexOf("ℹ duration_ms ");
  const lines: Line[] = [];
  for (const { 1: indent, 2: mark, 3: title, 4: time, 5: note } of text.replace(LISTED, "").matchAll(SPEC)) {
    // Other tools use the same marks, but without such a time.
    if (!time && mark !== "▶" && mark !== "﹣") continue;
    const outcome = note || mark === "﹣" ? "skipped" : mark === "✖" ? "failed" : "passed";
    lines.push({ depth: indent!.length, kind: mark === "▶" && !time ? "suite" : outcome, title: title! });
  }
  const seen = runOf("node", lines);
  if (end < 0) return seen.failed > 0 ? [{ ...seen, isEnded: false }] : [];
  const run = withSummary(seen, lines, text, "ℹ");
  // The closing list has each failure's file, and also a suite's own failure beside those of its tests.
  const listed = [...text.matchAll(LISTED)].filter((match) => !match[2]!.includes("ms) # "));
  const isCutShort = listed.length > run.failed || /^ *✔ .*\.\d+ms\)$/m.test(text.slice(end));
  const failures = run.failures.map((name, at) => {
    const [, file, title = ""] = listed[at] ?? [];
    const isSame = file && file !== name && name.endsWith(title.replace(/ \([\d.]+ms\)$/, ""));
    return isSame ? inside("", file) + name : name;
  });
  return [{ ...run, failures, isEnded: run.isEnded && !isCutShort }];
}
