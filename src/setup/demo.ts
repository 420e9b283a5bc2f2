import engine from "../../examples/hello-oah/scripted-engine.sh" with { type: "text" };
import greet from "../../examples/hello-oah/project/greet.sh" with { type: "text" };
import tests from "../../examples/hello-oah/project/test.sh" with { type: "text" };
import { renderLedger } from "../gates/ledger.ts";
import { STAGES } from "../platform/config.ts";
import type { Context } from "../platform/context.ts";
import { makeFolder, writeText } from "../platform/files.ts";
import { CONFIG_FILE, STANDING_FILE } from "../platform/paths.ts";
import { findShell } from "../platform/programs.ts";
import { openSession, type Session } from "../platform/repository.ts";
import { Git } from "../platform/git.ts";
import { envForTools } from "../platform/service_keys.ts";
import { applyChanges } from "./changes.ts";
import { coreChanges } from "./core_files.ts";

export const DEMO_REQUEST = "Greet people by the name that they give";

/** Set in the scratch repository, so that the user's own signing and hooks stay out of it. */
const GIT_SETTINGS = {
  "user.name": "oah demo",
  "user.email": "demo@example.invalid",
  "commit.gpgSign": "false",
  "core.autocrlf": "false",
  "core.hooksPath": ".git/hooks",
};

function scriptedConfig(context: Context, script: string): string {
  const stages = STAGES.map((stage) => `${stage} = "scripted"\n`).join("");
  return `[stages]\n${stages}\n[engines.scripted]\ncommand = ${
    JSON.stringify([findShell(context), script])
  }\n`;
}

/** Fills `folder` with the example project and a local remote, and returns a session in that project. */
export async function makeDemoProject(context: Context, folder: string, scripted: boolean): Promise<Session> {
  const cwd = makeFolder(`${folder}/hello-oah`);
  const inherited = Object.entries(envForTools(context)).filter(([name]) =>
    !/^(OAH_(STATE_DIR|TASK)|GIT_(DIR|WORK_TREE|INDEX_FILE))$/.test(name)
  );
  const env = { ...Object.fromEntries(inherited), OAH_DATA_DIR: `${folder}/data`, OAH_NO_FETCH: "1" };
  const git = new Git(cwd, env);
  await git.run([
    "init",
    "--quiet",
    "--bare",
    "--template=",
    "--initial-branch=main",
    `${folder}/remote.git`,
  ]);
  await git.run(["init", "--quiet", "--template=", "--initial-branch=main"]);
  for (const setting of Object.entries(GIT_SETTINGS)) await git.run(["config", ...setting]);
  writeText(`${cwd}/greet.sh`, greet);
  writeText(`${cwd}/test.sh`, tests);
  const standing = {
    title: "The project's tests pass",
    check: "sh test.sh",
    expect: "all tests passed",
    covers: [],
  };
  writeText(`${cwd}/${STANDING_FILE}`, renderLedger("Standing gates", "S", [standing]));
  if (scripted) {
    writeText(`${folder}/scripted-engine.sh`, engine);
    writeText(`${cwd}/${CONFIG_FILE}`, scriptedConfig(context, `${folder}/scripted-engine.sh`));
  }
  const session = await openSession({ ...context, cwd, env, services: undefined });
  await applyChanges(session, (await coreChanges(session)).changes);
  await git.run(["add", "--all"]);
  await git.run(["commit", "--quiet", "--message=Say hello"]);
  await git.run(["remote", "add", "origin", `${folder}/remote.git`]);
  await git.run(["push", "--quiet", "--set-upstream", "origin", "main"]);
  return session;
}
