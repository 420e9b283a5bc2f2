// A project with no standing gate can keep the test command that one of its tasks has proved.
import { runsTests } from "../gates/commands.ts";
import { parseLedger, standingLedger, withGates } from "../gates/ledger.ts";
import { standingGates } from "../gates/status.ts";
import { refuseWorker } from "../loop/control.ts";
import { oah } from "../platform/advice.ts";
import { checked, refuse } from "../platform/errors.ts";
import { readText, writeText } from "../platform/files.ts";
import { ledgerFile, STANDING_FILE } from "../platform/paths.ts";
import type { Result } from "../platform/result.ts";
import { posixWord } from "../platform/shell_words.ts";
import { refuseLeftOut } from "../platform/site.ts";
import type { Task } from "../task/task.ts";
import type { User } from "./user.ts";

const DECLINED = "keeping-declined";

/** The first of the task's own checks that ran tests, and passed. */
async function provedCommand({ state: { name, ledger, gatesAtFinish } }: Task): Promise<string | null> {
  const met = gatesAtFinish.filter(({ state, standing }) => state === "met" && !standing).map(({ id }) => id);
  const gate = (await parseLedger(ledger?.text ?? "", ledgerFile(name), false))
    .find((gate) => met.includes(gate.ref) && runsTests({ gate, evidence: null }));
  if (!gate?.check) return null;
  const { cwd, command } = gate.check;
  return cwd && cwd !== "." ? `cd ${posixWord(cwd)} && ${command}` : command;
}

async function gatesInCheckout({ session }: Task) {
  refuseLeftOut(session.git, STANDING_FILE);
  const text = readText(`${session.root}/${STANDING_FILE}`);
  return { text, gates: await parseLedger(text ?? "", STANDING_FILE, true) };
}

/** Adds it to the checkout's standing gates. Its EXPECT stays behind, since that fits only the tests of today. */
export async function keepTests(task: Task): Promise<Result> {
  const { session, name, state: { rules, target } } = task;
  refuseWorker(session);
  const check = await provedCommand(task) ??
    refuse("OAH_USAGE", `${name} has not finished with a check that runs tests.`, {
      next: oah`status ${name}`,
    });
  const { text, gates } = await gatesInCheckout(task);
  if (!gates.some((gate) => gate.check?.command === check)) {
    const gate = { title: "The project's tests pass", check, expect: null, covers: [] };
    const numbers = gates.map(({ id }) => Number(/^S(\d+)$/.exec(id)?.[1] ?? 0));
    const id = `S${Math.max(0, ...numbers) + 1}`;
    writeText(
      `${session.root}/${STANDING_FILE}`,
      text === null ? standingLedger([gate]) : withGates(text, [{ ...gate, id }]),
    );
  }
  const when = rules.isPrivate ? "From now on" : `Once you have committed that file to ${target.branch}`;
  return {
    data: { task: name, file: STANDING_FILE, check },
    lines: [`${STANDING_FILE} now has \`${check}\`. ${when}, every task must pass it.`],
  };
}

/** After a landing. Whoever says no is not asked again. */
export async function offerToKeep(user: User, task: Task): Promise<string[]> {
  const { store } = task.session;
  const { value: check } = await checked(async () => {
    const [standing, local] = await Promise.all([standingGates(task.state), gatesInCheckout(task)]);
    const hasNone = standing.length + local.gates.length === 0 &&
      !Object.hasOwn(task.state.kept, STANDING_FILE);
    return hasNone && !store.latest(DECLINED, STANDING_FILE) ? await provedCommand(task) : null;
  });
  if (!check) return [];
  if (user.reach !== "terminal") {
    return [
      `This project has no standing gate. To have every task pass \`${check}\`: ${oah`gates keep ${task.name}`}`,
    ];
  }
  const text = `This project has no standing gate. Have every task pass \`${check}\` from now on?`;
  if (await user.confirm({ text, isExpected: true })) return (await keepTests(task)).lines!;
  store.append({ type: DECLINED }, { key: STANDING_FILE });
  return [];
}
