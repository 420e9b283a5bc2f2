import { normalize } from "pathe";
import { drive } from "../../app/drive.ts";
import { landTask } from "../../app/land.ts";
import { openRun } from "../../app/open.ts";
import { NOBODY } from "../../app/user.ts";
import { remove } from "../../platform/files.ts";
import { shellWord } from "../../platform/shell_words.ts";
import { linesOf } from "../../platform/text.ts";
import { DEMO_REQUEST, makeDemoProject } from "../../setup/demo.ts";
import type { Handler, Result, Terminal } from "../terminal/result.ts";

async function playDemo(terminal: Terminal, folder: string, scripted: boolean): Promise<Result> {
  const session = await makeDemoProject(terminal, folder, scripted);
  // A real planner's checks are commands that nobody has read yet, so a person who is there is asked.
  const yes = scripted || terminal.user.reach === "none";
  terminal.user.show([
    scripted
      ? "No model is involved: a script plays the engines. The checks, commits and landing are real."
      : "Your installed engines do the work.",
    `The project is a scratch repository with a local remote, in ${folder}`,
    "",
    `$ oah run "${DEMO_REQUEST}"${yes ? " --yes" : ""}`,
  ]);
  const task = await openRun(session, { request: DEMO_REQUEST, task: "greet", yes });
  const ran = await drive(terminal.user, task, {});
  if (ran.success?.code !== "OAH_READY") {
    return { ...ran, next: `cd ${shellWord(session.root)}, then: oah status` };
  }
  terminal.user.show([`${ran.success.code}: ${ran.success.message}`, "", "$ oah land"]);
  const landing = {
    confirm: task.state.finishedAt!,
    acceptUnverifiedCi: "the demo's remote is a local folder",
  };
  const landed = await landTask({ ...NOBODY, show: terminal.user.show }, task, landing);
  if (landed.refusal) return landed;
  const log = await session.git.run(["log", "--no-show-signature", "--format=  %h %s", "origin/main"]);
  return {
    ...landed,
    data: { ...landed.data, engines: scripted ? "scripted" : "real", model_involved: !scripted, folder },
    lines: ["The remote's main branch:", ...linesOf(log), ""],
    next: 'In your own project: oah init, then oah run "what you want"',
  };
}

export const demo: Handler<{ engines?: "scripted" | "real"; keep?: boolean }> = async (
  terminal,
  { engines, keep },
) => {
  const folder = normalize(Deno.realPathSync(Deno.makeTempDirSync({ prefix: "oah-demo-" })));
  const result = await playDemo(terminal, folder, engines !== "real");
  if (!keep && !result.refusal) remove(folder);
  return result;
};
