import { isAbsolute, normalize } from "pathe";
import { parse } from "smol-toml";
import * as v from "valibot";
import { oah } from "../platform/advice.ts";
import { refuse } from "../platform/errors.ts";
import { exists, makeFolder, scratchFolder, writeText } from "../platform/files.ts";
import type { Git } from "../platform/git.ts";
import { captureProgram } from "../platform/process.ts";
import type { Session } from "../platform/repository.ts";
import { readJson } from "../platform/schema.ts";
import { lastLines } from "../platform/text.ts";
import { type Leak, LOG_ENV, LOG_OPTIONS, type Range, revisionsOf } from "./leak.ts";

const TIMEOUT_MS = 10 * 60_000;
/** gitleaks exits 1 on its own errors, so findings get another number. */
const EXIT_FINDINGS = 2;
const DEFAULT_RULES = "[extend]\nuseDefault = true\n";
const report = v.array(
  v.object({ RuleID: v.string(), File: v.string(), StartLine: v.number(), Commit: v.string() }),
);
const extending = v.object({ extend: v.object({ path: v.pipe(v.string(), v.nonEmpty()) }) });

function extendedPath(config: string): string | null {
  try {
    return normalize(v.parse(extending, parse(config)).extend.path);
  } catch {
    // It extends no file, or it is broken, which gitleaks will say.
    return null;
  }
}

/** gitleaks looks for an `[extend] path` from the folder that it runs in, so the base's file is put there. */
async function copyExtended(git: Git, base: string, config: string, folder: string): Promise<void> {
  const path = extendedPath(config);
  if (!path || isAbsolute(path) || path.startsWith("../") || exists(`${folder}/${path}`)) return;
  const text = await git.show(base, path);
  if (text === null) return;
  writeText(`${folder}/${path}`, text);
  await copyExtended(git, base, text, folder);
}

export function leaksIn(text: string): Leak[] {
  const leaks = readJson(report, { name: "gitleaks' report", text, invalid: "OAH_LAND_SCAN_FAILED" });
  return leaks.map(({ Commit, File, StartLine, RuleID }) => ({
    commit: Commit,
    path: File,
    line: StartLine,
    rule: RuleID,
  }));
}

export async function scanWithGitleaks(
  session: Session,
  range: Range,
  program: string,
): Promise<Leak[]> {
  const { git } = session;
  const { base } = range;
  using scratch = scratchFolder(`${session.stateDir}/scratch`);
  const [config, ignore, found] = ["config.toml", "ignore", "report.json"].map((name) =>
    `${scratch.path}/${name}`
  ) as [string, string, string];
  // gitleaks reports "no leaks" for a range that git cannot read, so git is asked first.
  await git.run(["rev-list", "--quiet", ...revisionsOf(range)]);
  const rules = await git.show(base, ".gitleaks.toml") ?? DEFAULT_RULES;
  const cwd = makeFolder(`${scratch.path}/base`);
  writeText(config, rules);
  await copyExtended(git, base, rules, cwd);
  writeText(ignore, await git.show(base, ".gitleaksignore") ?? "");
  const result = await captureProgram(session, {
    argv: [
      ...[program, "git", `--log-opts=${[...LOG_OPTIONS, ...revisionsOf(range)].join(" ")}`],
      ...["--config", config, "--gitleaks-ignore-path", ignore, "--ignore-gitleaks-allow"],
      ...["--redact", "--no-banner", "--no-color", "--exit-code", String(EXIT_FINDINGS)],
      // The git folder, because gitleaks always loads the .gitleaksignore of the folder that it scans.
      ...["--report-format", "json", "--report-path", found, session.commonDir],
    ],
    cwd,
    env: { ...git.env, ...LOG_ENV },
    totalMs: TIMEOUT_MS,
  });
  const finished = result.ok || (result.ended === "exited" && result.code === EXIT_FINDINGS);
  const leaks = finished && exists(found) ? leaksIn(Deno.readTextFileSync(found)) : null;
  if (!leaks || (leaks.length === 0 && (!result.ok || /\b(ERR|FTL)\b/.test(result.stderr)))) {
    refuse("OAH_LAND_SCAN_FAILED", "gitleaks could not scan the commits.", {
      details: lastLines(result.stderr, 5),
      next: /unknown (command|flag)/.test(result.stderr)
        ? oah`land`.after(`Upgrade ${program} to 8.19 or later, or remove it to use the built-in scan; then:`)
        : oah`land`.after(`See to what ${program} reports, then:`),
    });
  }
  return leaks;
}
