import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { extname } from "pathe";
// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import { shapesIn } from "../platform/secret_shapes.ts";
import { linesOf } from "../platform/text.ts";
import { type Added, type Hit, joined, MESSAGE } from "./added_lines.ts";

/** Some rules look only at files of these names. */
const NAMED_FILES = /(^|\/)(\.npmrc|package(-lock)?\.json)$/;
/** Of the patterns in a `.secretlintignore`, and of each one's characters. Past it, nothing is exempt. */
const MAX_PATTERNS = 1000;
/** These rules take nearly any word in an address for a password, even `postgres` or the mask itself. */
const ABOUT_ADDRESSES = /^(BasicAuth|\w+Connection)$/;
/** Some rules give a range that begins at the key's name, and so ends too early. */
const REACH = 250;

/** The recommended rules, without the one that lets a comment in the branch switch the others off. */
const RULES = rules.filter(({ meta }) => !meta.id.endsWith("filter-comments")).map((rule) => ({
  id: rule.meta.id,
  rule,
  ...(rule.meta.id.endsWith("-aws")
    ? { options: { enableIDScanRule: true }, allowMessageIds: ["AWSAccountID"] }
    : {}),
}));

async function lint(lines: Added[], filePath: string): Promise<Hit[]> {
  const { content, leakAt } = joined(lines);
  const { messages } = await lintSource({
    source: { content, filePath, ext: extname(filePath), contentType: "text" },
    options: { config: { rules: RULES }, maskSecrets: true, noPhysicFilePath: true },
  });
  return messages.toSorted((a, b) => a.range[0] - b.range[0]).flatMap(({ range: [from, to], messageId }) => {
    const text = content.slice(from, to + REACH);
    const values = shapesIn(text).filter(({ start }) => start < to - from).map(({ start, end }) =>
      text.slice(start, end)
    );
    return values.length === 0 && ABOUT_ADDRESSES.test(messageId)
      ? []
      : [{ leak: leakAt(from, messageId), values }];
  });
}

export async function lintLines(lines: Added[]): Promise<Hit[]> {
  const groups = Map.groupBy(lines, ({ path }) => NAMED_FILES.exec(path)?.[2] ?? "changes.txt");
  return (await Array.fromAsync(groups, ([name, each]) => lint(each, name))).flat();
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
