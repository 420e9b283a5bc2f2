// What the failed checks of one commit have to say.
import * as v from "valibot";
import { type CiResult, listResults, type ResultPages } from "../../land/ci.ts";
import { type Pages, readLog, request, shaped } from "../../platform/github.ts";
import { unique } from "../../platform/text.ts";
import type { Objection } from "../../task/parts/remedy_events.ts";
import { type Hub, valueOf } from "./hub.ts";
import { detailOf, keyOf, MAX_QUOTED } from "./objections.ts";
import { label, quote, visibleLines } from "./quoting.ts";

/** These do not pass, but they say nothing about the code. */
const NO_VERDICT = ["cancelled", "action_required", "stale"];
const NOT_FAILED = [null, "success", "neutral", "skipped", "pending"];

const words = v.nullish(v.string(), null);
const checkRun = v.object({
  id: v.optional(v.number(), 0),
  name: v.string(),
  conclusion: words,
  app: v.nullish(v.object({ slug: words })),
  output: v.nullish(
    v.object({ title: words, summary: words, text: words, annotations_count: v.nullish(v.number(), 0) }),
  ),
});
const status = v.object({ context: v.string(), state: v.string(), description: words });
const workflowRun = v.object({
  name: words,
  workflow_id: v.number(),
  run_number: v.number(),
  conclusion: words,
});
const annotations = v.array(
  v.object({ path: words, start_line: v.nullish(v.number()), annotation_level: words, message: words }),
);

export interface FailedCheck {
  key: string;
  title: string;
  name: string;
  conclusion: string;
  said: string;
  run?: v.InferOutput<typeof checkRun>;
}

/** Why each failed result failed. A failed workflow counts by its jobs, unless none of them failed. */
export async function readFailures(
  { session, repository }: Hub,
  head: string,
  results: CiResult[],
): Promise<{ failures: FailedCheck[]; ignored: string[] }> {
  const names = unique(results.filter(({ state }) => state === "failed").map(({ name }) => name));
  if (names.length === 0) return { failures: [], ignored: [] };
  return await failuresIn(await listResults(session, repository, head), head, names);
}

export async function failuresIn(
  answers: ResultPages,
  head: string,
  names: string[],
): Promise<{ failures: FailedCheck[]; ignored: string[] }> {
  const list = <S extends v.GenericSchema>(pages: Pages, key: string, item: S) =>
    valueOf("The failed checks", shaped(v.array(v.object({ [key]: v.array(item) })), pages))
      .flatMap((page) => page[key]!) as v.InferOutput<S>[];
  const runs = list(answers[0], "check_runs", checkRun);
  const statuses = list(answers[1], "statuses", status);
  const workflows = list(answers[2], "workflow_runs", workflowRun);
  type Result = Pick<FailedCheck, "name" | "said" | "run"> & { conclusion: string | null };
  const failedOf = (newestFirst: Result[]) => {
    const failed = Map.groupBy(
      newestFirst.filter((each) => !NOT_FAILED.includes(each.conclusion)),
      ({ name }) => name,
    );
    return names.flatMap((name) => failed.get(name)?.[0] ?? []);
  };
  const jobs = failedOf([
    ...runs.sort((a, b) => b.id - a.id).map((run) => {
      const said = [run.output?.title, run.output?.summary, run.output?.text].filter(Boolean).join("\n");
      return { name: run.name, conclusion: run.conclusion, said, run };
    }),
    ...statuses.map((each) => ({ name: each.context, conclusion: each.state, said: each.description ?? "" })),
  ]);
  const failed = jobs.length > 0 ? jobs : failedOf(
    workflows.sort((a, b) => b.run_number - a.run_number).map(({ name, workflow_id, conclusion }) => (
      { name: `workflow ${name ?? workflow_id}`, conclusion, said: "" }
    )),
  );
  const [failures, ignored]: [FailedCheck[], string[]] = [[], []];
  for (const each of failed) {
    const [name, conclusion] = [label(each.name), label(each.conclusion!, 30)];
    if (NO_VERDICT.includes(conclusion)) {
      ignored.push(`the check "${name}", which ended as ${conclusion} and has to be run again`);
    } else {
      const key = await keyOf("check", head, each.name);
      failures.push({ ...each, conclusion, key, title: `The check "${name}" failed` });
    }
  }
  return { failures, ignored };
}

/** A job's log up to its first error, which ends the step that failed. Clean-up steps follow it. */
export function failingPart(log: string): string {
  const lines = visibleLines(log).map((line) => line.replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z ?/, ""));
  const exit = lines.findIndex((line) => line.startsWith("##[error]Process completed with exit code"));
  const end = exit >= 0 ? exit : lines.findLastIndex((line) => line.startsWith("##[error]"));
  return lines.slice(0, end < 0 ? undefined : end + 1).join("\n");
}

/** The check has failed whether or not more can be learnt, so what cannot be read is only said to be missing. */
export async function describeFailure(
  { session, repository }: Hub,
  { key, title, conclusion, said, run }: FailedCheck,
): Promise<Objection> {
  const share = MAX_QUOTED / 4;
  const lines = [`The check ended as ${conclusion}.`, ...said ? ["Its output:", ...quote(said, share)] : []];
  if (run?.output?.annotations_count) {
    const path = `check-runs/${run.id}/annotations?per_page=100`;
    const read = shaped(annotations, await request(session, repository, "GET", path));
    const isMinor = ({ annotation_level }: { annotation_level: string | null }) =>
      Number(annotation_level !== "failure");
    const notes = read.kind === "read" &&
      read.value.sort((a, b) => isMinor(a) - isMinor(b))
        .map((each) => `${each.path}:${each.start_line}: ${each.annotation_level}: ${each.message}`);
    lines.push(
      ...notes
        ? ["Its annotations:", ...quote(notes.join("\n"), share)]
        : ["Its annotations could not be read."],
    );
  }
  // A job of GitHub Actions has its check run's id, and says little anywhere but in its log.
  if (run?.app?.slug === "github-actions") {
    const log = await readLog(session, repository, `actions/jobs/${run.id}/logs`);
    lines.push(
      ...log === null
        ? ["Its log could not be read."]
        : ["The end of its log:", ...quote(failingPart(log), 2 * share, "end")],
    );
  }
  return { key, source: "check", title, detail: detailOf(lines), path: null, line: null };
}
