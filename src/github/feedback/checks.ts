// What the failed checks of one commit have to say.
import * as v from "valibot";
import { among, unique } from "../../platform/text.ts";
import type { Objection } from "../../task/feedback_state.ts";
import { type Ci, listResults, type ResultPages } from "../ci.ts";
import { NO_VERDICT } from "../ci_results.ts";
import { isDenied, type PagedAnswer, readLog, request, shaped, withSecondToken } from "../client.ts";
import { detailOf, keyOf, MAX_QUOTED } from "./objections.ts";
import { label, quote, visibleLines } from "./quoting.ts";
import { type GitHubReader, valueOf } from "./reader.ts";

const NOT_FAILED = [null, "success", "neutral", "skipped", "pending", ...NO_VERDICT];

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

/** The results that did not pass, and that no correction is paid for. */
export function ignoredChecks({ results, blamed = [] }: Ci): string[] {
  const reasons: Record<string, string> = {
    cancelled: "which ended as cancelled and has to be run again",
    unapproved: "which awaits approval on GitHub",
    failed: "which failed, but is not required, and is not known to pass without this change",
  };
  const isBlamed = among(blamed);
  return unique(
    (results ?? []).filter(({ name, state }) => reasons[state] && !isBlamed(name))
      .map(({ name, state }) => `the check "${label(name)}", ${reasons[state]}`),
  );
}

/** Why each check failed that the change has to answer for. */
export async function readFailures(
  { session, repository }: GitHubReader,
  head: string,
  { blamed = [] }: Ci,
): Promise<FailedCheck[]> {
  return blamed.length === 0
    ? []
    : await failuresIn(await listResults(session, repository, head), head, blamed);
}

export function failuresIn(answers: ResultPages, head: string, names: string[]): Promise<FailedCheck[]> {
  const list = <S extends v.GenericSchema>(pages: PagedAnswer, key: string, item: S) =>
    valueOf("The failed checks", shaped(v.array(v.object({ [key]: v.array(item) })), pages))
      .flatMap((page) => page[key]!) as v.InferOutput<S>[];
  const runs = list(answers.checks, "check_runs", checkRun);
  const statuses = list(answers.statuses, "statuses", status);
  const workflows = list(answers.workflows, "workflow_runs", workflowRun);
  type Result = Pick<FailedCheck, "name" | "said" | "run"> & { conclusion: string | null };
  const newestFirst: Result[] = [
    ...runs.sort((a, b) => b.id - a.id).map((run) => {
      const said = [run.output?.title, run.output?.summary, run.output?.text].filter(Boolean).join("\n");
      return { name: run.name, conclusion: run.conclusion, said, run };
    }),
    ...statuses.map((each) => ({ name: each.context, conclusion: each.state, said: each.description ?? "" })),
    ...workflows.sort((a, b) => b.run_number - a.run_number).map(({ name, workflow_id, conclusion }) => (
      { name: `workflow ${name ?? workflow_id}`, conclusion, said: "" }
    )),
  ];
  const failed = Map.groupBy(
    newestFirst.filter((each) => !NOT_FAILED.includes(each.conclusion)),
    ({ name }) => name,
  );
  return Promise.all(
    names.flatMap((name) => failed.get(name)?.[0] ?? []).map(async (each) => ({
      ...each,
      conclusion: label(each.conclusion!, 30),
      key: await keyOf("check", head, each.name),
      title: `The check "${label(each.name)}" failed`,
    })),
  );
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
  { session, repository }: GitHubReader,
  { key, title, conclusion, said, run }: FailedCheck,
): Promise<Objection> {
  const share = MAX_QUOTED / 4;
  const lines = [`The check ended as ${conclusion}.`, ...said ? ["Its output:", ...quote(said, share)] : []];
  if (run?.output?.annotations_count) {
    const path = `check-runs/${run.id}/annotations?per_page=100`;
    const answer = await request(session, repository, "GET", path);
    const second = isDenied(answer) && withSecondToken(session);
    const read = shaped(annotations, second ? await request(second, repository, "GET", path) : answer);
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
