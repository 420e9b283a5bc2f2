// What init, doctor, update and uninstall share at the door.
import { checked, type Refusal, refuse } from "../../platform/errors.ts";
import { openSession } from "../../platform/repository.ts";
import { envForTools } from "../../platform/service_keys.ts";
import type { SetupTarget } from "../../setup/draft.ts";
import type { DoctorFinding } from "../../setup/finding.ts";
import type { Action, Installer } from "../../setup/step.ts";
import { shellCommand } from "../../setup/tools.ts";
import type { Terminal } from "./result.ts";

export async function ask({ signal }: Terminal, question: string, byDefault: boolean): Promise<boolean> {
  return await (await import("./prompts.ts")).askOrStop(signal, question, byDefault);
}

/** The repository, where there is one. */
export async function placeOf(terminal: Terminal): Promise<SetupTarget> {
  const { value, problem } = await checked(() => openSession(terminal, { recording: false }));
  if (problem && problem.code !== "OAH_NOT_A_REPO") refuse(problem.code, problem.message, problem);
  return value ?? terminal;
}

const installerFor = ({ cwd, env, platform, user, signal }: Terminal): Installer => async (line) => {
  const [program, ...args] = shellCommand(line, platform);
  const shared = user.reach === "terminal" ? "inherit" : "null";
  const { success, code } = await new Deno.Command(program!, {
    args,
    env: envForTools({ cwd, env }),
    clearEnv: true,
    signal,
    stdin: shared,
    stdout: shared,
    stderr: "inherit",
  }).spawn().status;
  signal.throwIfAborted();
  if (!success) refuse("OAH_TOOL_INSTALL_FAILED", `The install command exited with ${code}.`);
};

interface Acted<A> {
  action: A;
  result: "done" | "skipped" | "failed";
  problem: Refusal | null;
}

/** Does, in order, each action that `agrees` to. One that fails does not stop the next. */
export async function act<A extends Action>(
  terminal: Terminal,
  actions: A[],
  agrees: (action: A) => boolean | Promise<boolean>,
): Promise<Acted<A>[]> {
  const acted: Acted<A>[] = [];
  for (const action of actions) {
    const isAgreed = await agrees(action);
    const { problem } = await checked(() => isAgreed && action.run(installerFor(terminal)));
    acted.push({ action, problem, result: !isAgreed ? "skipped" : problem ? "failed" : "done" });
  }
  return acted;
}

const RESULTS = { done: "Done", skipped: "Skipped", failed: "Failed" };
export const actionLine = ({ about }: Action): string => `[global] ${about}`;
export const actedLine = ({ action, result }: Acted<Action>): string =>
  `${RESULTS[result]}: ${actionLine(action)}`;
export const actedData = ({ action, result }: Acted<Action>) => ({ about: action.about, result });

export function findingLines(findings: DoctorFinding[]): string[] {
  const width = Math.max(...findings.map(({ name }) => name.length));
  return findings.flatMap(({ name, need, ok, detail, fix }) => [
    `${ok ? "✓" : { required: "✗", recommended: "!", optional: "-" }[need]} ${name.padEnd(width)}  ${detail}`,
    ...(!ok && fix ? [`${"".padEnd(width + 4)}Fix: ${fix}`] : []),
  ]);
}
