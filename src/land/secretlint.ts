import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { extname } from "pathe";
// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import { refuse } from "../platform/errors.ts";
import type { Git } from "../platform/git.ts";
import type { Session } from "../platform/repository.ts";
import { lastLines, linesOf } from "../platform/text.ts";
import { type Leak, LOG_ENV, LOG_OPTIONS, type Range, revisionsOf } from "./leak.ts";

/** secretlint slows down with each source that it has seen, so added lines are scanned in large batches. */
const BATCH_CHARACTERS = 4 << 20;
/** Some rules look only at files of these names. */
const NAMED_FILES = /(^|\/)(\.npmrc|package(-lock)?\.json)$/;
/** UTF-16 text, as PowerShell writes it, has a NUL beside each ASCII character. */
const UTF16_PADDING = /\0(?=[^\0](?:\0|$))/g;
/** Of the patterns in a `.secretlintignore`, and of each one's characters. Past it, nothing is exempt. */
const MAX_PATTERNS = 1000;
const MESSAGE = "(commit message)";

/** The recommended rules, without the one that lets a comment in the branch switch the others off. */
const RULES = rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map((rule) => ({
  id: rule.meta.id,
  rule,
  ...(rule.meta.id.endsWith("-aws")
    ? { options: { enableIDScanRule: true }, allowMessageIds: ["AWSAccountID"] }
    : {}),
}));

type Added = Omit<Leak, "rule"> & { text: string };

async function* streamLines(git: Git, args: string[]): AsyncGenerator<string[]> {
  const child = git.spawn(args, { env: LOG_ENV });
  const stderr = new Response(child.stderr).text();
  let pending = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop()!;
    yield lines;
  }
  const [{ success }, complaint] = await Promise.all([child.status, stderr]);
  if (!success) {
    refuse("OAH_LAND_SCAN_FAILED", "git could not list the commits.", {
      details: lastLines(complaint, 5),
      next: "See to what git reports, then: oah land",
    });
  }
}

/** Every line that a commit of the range adds, its message included. */
async function* addedLines(git: Git, range: Range, withFiles: boolean): AsyncGenerator<Added[]> {
  const args = [
    ...["-c", "core.quotePath=false", "log", "-p", "-U0", ...LOG_OPTIONS, "--no-renames"],
    ...withFiles ? [] : ["--diff-merges=off", "--no-patch"],
    // The message is laid out as a hunk of its own.
    ...["--format=commit %H%n@@ +1 @@%n%w(0,1,1)%B", ...revisionsOf(range), "--"],
  ];
  let [commit, path, number, inHunk] = ["", "", 0, false];
  for await (const lines of streamLines(git, args)) {
    const added: Added[] = [];
    for (const line of lines) {
      if (line.startsWith("commit ")) [commit, path] = [line.slice(7), MESSAGE];
      else if (line.startsWith("diff ")) inHunk = false;
      else if (line.startsWith("@@")) [inHunk, number] = [true, Number(/\+(\d+)/.exec(line)?.[1])];
      else if (!inHunk && line.startsWith("+++ ")) path = line.slice(4).trimEnd().replace("b/", "");
      else if (inHunk && /^([+ ]|$)/.test(line)) {
        added.push({ commit, path, line: number++, text: line.slice(1).replace(UTF16_PADDING, "") });
      }
    }
    yield added;
  }
}

async function lint(lines: Added[], filePath: string): Promise<Leak[]> {
  const content = lines.map(({ text }) => text).join("\n");
  const { messages } = await lintSource({
    source: { content, filePath, ext: extname(filePath), contentType: "text" },
    options: { config: { rules: RULES }, maskSecrets: true, noPhysicFilePath: true },
  });
  let [index, end] = [0, lines[0]!.text.length];
  return messages.toSorted((a, b) => a.range[0] - b.range[0]).map(({ range: [offset], messageId }) => {
    while (offset > end) end += 1 + lines[++index]!.text.length;
    const { commit, path, line } = lines[index]!;
    return { commit, path, line, rule: messageId };
  });
}

export async function holdsSecret(text: string): Promise<boolean> {
  return (await lint([{ commit: "", path: "", line: 1, text }], "text.txt")).length > 0;
}

/** A `.secretlintignore` has the patterns of a `.gitignore`, and the last one that matches decides. */
export function exemptionsIn(text: string): (path: string) => boolean {
  const lines = linesOf(text).map((line) => line.trim()).filter((line) => /^(?!#)!?\/*[^!/]/.test(line));
  if (lines.length > MAX_PATTERNS || lines.some((line) => line.length > MAX_PATTERNS)) return () => false;
  const patterns = lines.map((line) => {
    const written = line.replace(/^!/, "").replace(/\/$/, "");
    const glob = written.includes("/") ? written.replace(/^\//, "") : `**/${written}`;
    return { exempts: !line.startsWith("!"), matches: picomatch([glob, `${glob}/**`], { dot: true }) };
  });
  return (path) => path !== MESSAGE && (patterns.findLast(({ matches }) => matches(path))?.exempts ?? false);
}

export async function scanWithSecretlint(
  session: Session,
  range: Range,
  what: "everything" | "messages",
): Promise<Leak[]> {
  const isExempt = exemptionsIn(await session.git.show(range.base, ".secretlintignore") ?? "");
  const leaks: Leak[] = [];
  let batch: Added[] = [];
  let size = 0;
  const flush = async () => {
    const groups = Map.groupBy(batch, ({ path }) => NAMED_FILES.exec(path)?.[2] ?? "changes.txt");
    for (const [name, lines] of groups) leaks.push(...await lint(lines, name));
    // A key of many lines may straddle two batches.
    [batch, size] = [batch.slice(-200).filter(({ text }) => text.length < 200), 0];
  };
  for await (const added of addedLines(session.git, range, what === "everything")) {
    for (const line of added) {
      batch.push(line);
      size += line.text.length + 1;
    }
    if (size > BATCH_CHARACTERS) await flush();
  }
  await flush();
  return [
    ...new Map(leaks.filter(({ path }) => !isExempt(path)).map((leak) => [JSON.stringify(leak), leak]))
      .values(),
  ];
}
