// Browser evidence in the run loop. To a repair, and to the signs of being stuck, it is one more standing gate.
import type { GateStatus } from "../../gates/status.ts";
import type { Facts } from "../../loop/facts.ts";
import { type Due, freeStep, paidStep, type Step } from "../../loop/step.ts";
import { retry, type Stop } from "../../loop/stop.ts";
import { afterFailure } from "../../loop/stuck.ts";
import { advise, oah } from "../../platform/advice.ts";
import { lastLines } from "../../platform/text.ts";
import type { Approach } from "../../task/events.ts";
import type { Browser } from "./facts.ts";

export const BROWSER_GATE = "browser-flows";

const work = () => import("./perform.ts");

const BROWSE = freeStep(
  "browse",
  "run the browser flows",
  async (task, facts) => await (await work()).browse(task, facts, facts.browser!.command!),
);

const repairFlows = (gate: GateStatus, approach: Approach | null): Step =>
  paidStep(
    "mend-flows",
    "repair a browser flow",
    async (task, facts) => await (await work()).repairFlows(task, facts, gate, approach),
  );

function asGate({ command, last, lacks, signature, verdicts }: Browser): GateStatus {
  const check = { command: command!, expect: null, cwd: null, inputs: [], timeoutSeconds: null };
  const title = `The policy's browser flows pass: ${verdicts.map(({ name }) => name).join(", ")}`;
  const names = { id: BROWSER_GATE, ref: BROWSER_GATE, digest: BROWSER_GATE, checkDigest: BROWSER_GATE };
  const { id, at, output, ms } = last!;
  return {
    gate: { ...names, standing: true, title, covers: [], kind: "keeps", check, abandoned: null, lines: {} },
    state: "failed",
    approved: true,
    isClean: true,
    key: BROWSER_GATE,
    evidence: {
      type: "evidence",
      outcome: "failed",
      why: lacks.join("; "),
      flaky: false,
      id,
      at,
      output,
      ms,
      signature,
    },
  };
}

/** Where a command is configured, oah runs it once the gates pass, and has what it finds corrected. */
export function untilFlowsPass(facts: Facts): Due {
  const { browser, state } = facts;
  if (!browser?.command || browser.lacks.length === 0) return null;
  const { last, command, verdicts, lacks } = browser;
  const isAltered = verdicts.some(({ isAltered }) => isAltered);
  if (!last || !browser.hasRun || last.id < state.retryAfter || isAltered) return BROWSE;
  if (last.outcome === "timeout" || last.outcome === "unrunnable") {
    return {
      code: "OAH_EVIDENCE_UNRUNNABLE",
      message: "The browser tests could not run. That says nothing about the work, so nothing was corrected.",
      details: [`$ ${command}`, ...lacks, ...lastLines(last.output, 10).map((line) => `    | ${line}`)],
      choices: [retry()],
      next: oah`evidence record --task ${state.name} -- COMMAND`.after("Or with another command:"),
    };
  }
  const gate = asGate(browser);
  const way = afterFailure(facts, [gate]);
  if (!("code" in way)) return repairFlows(gate, way.approach);
  // The policy is the repository's, so no one task can waive it.
  const choices = way.choices.filter(({ name }) => name !== "waive");
  return {
    ...way,
    code: way.code === "OAH_GATES_UNMET" ? "OAH_EVIDENCE_FAILED" : way.code,
    gate: undefined,
    choices,
  };
}

/** Without a command the user is asked, last, when the code has stopped changing. */
export function flowsRule({ browser, state }: Facts): Stop | null {
  return !browser?.lacks.length ? null : {
    code: "OAH_POLICY_FLOWS",
    message: "The policy asks for browser evidence, and no [evidence] command is configured to get it.",
    details: browser.lacks,
    choices: [],
    next: advise(
      oah`evidence record --task ${state.name} -- COMMAND`.noting(
        "such as: npx playwright test --reporter=json",
      ),
      oah`resume ${state.name}`,
    ),
  };
}
