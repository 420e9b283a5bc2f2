import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { extname } from "pathe";
// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import { refuse } from "../platform/errors.ts";
import type { Git } from "../platform/git.ts";
import type { Session } from "../platform/repository.ts";
import { lastLines, linesOf } from "../platform/text.ts";
import { type Leak, LOG_OPTIONS, type Range } from "./leak.ts";

/** secretlint slows down with each source that it has seen, so added lines are scanned in large batches. */
const BATCH_CHARACTERS = 4 << 20;
/** Some rules look only at files of these names. */
const NAMED_FILES = /(^|\/)(\.npmrc|package(-lock)?\.json)$/;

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
  const child = git.spawn(args);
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
    refuse("OAH_LAND_SCAN_FAILED", "git could not list the commits.", { details: lastLines(complaint, 5) });
  }
}

/** Every line that a commit of the range adds, its message included. */
async function* addedLines(git: Git, { base, head }: Range): AsyncGenerator<Added[]> {
  const args = [
    ...[
      "-c",
      "core.quotePath=false",
      "log",
      "-p",
      "-U0",
      ...LOG_OPTIONS,
      "--no-color",
      "--no-show-signature",
    ],
    ...[
      "--no-renames",
      "--no-prefix",
      "--no-relative",
      "--format=commit %H%n@@ +1 @@%n%w(0,1,1)%B",
      `${base}..${head}`,
      "--",
    ],
  ];
  let [commit, path, number, inHunk] = ["", "", 0, false];
  for await (const lines of streamLines(git, args)) {
    const added: Added[] = [];
    for (const line of lines) {
      if (line.startsWith("commit ")) [commit, path] = [line.slice(7), "(commit message)"];
      else if (line.startsWith("diff ")) inHunk = false;
      else if (line.startsWith("@@")) [inHunk, number] = [true, Number(/\+(\d+)/.exec(line)?.[1])];
      else if (!inHunk && line.startsWith("+++ ")) path = line.slice(4).trimEnd();
      else if (inHunk && /^[+ ]/.test(line)) {
        added.push({ commit, path, line: number++, text: line.slice(1) });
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
  return messages.map(({ range: [offset], messageId }) => {
    const { commit, path, line } = lines[content.slice(0, offset).split("\n").length - 1]!;
    return { commit, path, line, rule: messageId };
  });
}

export async function scanWithSecretlint(session: Session, range: Range): Promise<Leak[]> {
  const exempt = linesOf(await session.git.show(range.base, ".secretlintignore") ?? "").map((line) =>
    line.trim()
  )
    .filter((line) => line && !/^[#!]/.test(line)).flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]);
  const isExempt = picomatch(exempt, { dot: true });
  const leaks: Leak[] = [];
  let batch: Added[] = [];
  let size = 0;
  const flush = async () => {
    const groups = Map.groupBy(batch, ({ path }) => NAMED_FILES.exec(path)?.[2] ?? "changes.txt");
    for (const [name, lines] of groups) leaks.push(...await lint(lines, name));
    // A key of many lines may straddle two batches.
    [batch, size] = [batch.slice(-200).filter(({ text }) => text.length < 200), 0];
  };
  for await (const added of addedLines(session.git, range)) {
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
