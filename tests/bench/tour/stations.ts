// With modes.ts and github.ts, every command, hook event and MCP tool, in an order in which each has real work to do.
import assert from "node:assert/strict";
import { join } from "node:path";
import { indexCsv } from "../../support/catalogues.ts";
import { shownIn } from "../../support/editing.ts";
import { after, eventsOf, failed } from "../../support/hooks.ts";
import { CLAUDE, connect, linesToShow } from "../../support/mcp_client.ts";
import { engineStandIn } from "../../support/setting_up.ts";
import { commitTo, skillText } from "../../support/skills.ts";
import { APPROVES, exists, finding, PLAN, plans, put, reviews, until } from "../../support/world.ts";
import { onGitHub } from "./github.ts";
import { otherModes } from "./modes.ts";
import { headOf, workOn } from "./work.ts";

async function running({ does, looks }, world, project) {
  const { plan, builds, corrects } = workOn("a", project);
  world.script({ plan: [plans(plan)], initial: [builds], correction: [corrects, corrects] });
  world.script({ review: [reviews(finding()), APPROVES, APPROVES, APPROVES] });
  await does("run", project.words(6), "--task", "a", { exit: 1, as: "run, to the confirmation" });
  await does("answer a yes", { as: "answer yes, to ready with one correction" });
  for (const line of ["status", "status a", "watch", "wait", "log", "resume", "report", "diff"]) {
    await looks(line);
  }
  for (const line of ["recommend", "skills picks", "policy explain", "review summary", "intent show"]) {
    await looks(line);
  }
  await does("fix a", project.words(4));
  world.pushAsTeammate({ "NEWS.md": "News\n" });
  await does("sync");
  await looks("land --check --accept-unverified-ci local");
  await does("land --confirm", await headOf(world, "a"));
  world.sh("git pull -q");
  await does("clean");
  await looks("clean --dry-run");
}

/** The builder has edited its files, and is still at work. */
async function cancelling({ does }, world, project) {
  const { plan, builds } = workOn("c", project);
  world.script({ plan: [plans(plan)], initial: [`${builds}; touch "$WORLD/building"; sleep 600`] });
  await does("run", project.words(6), "--task", "c", "--yes", "--background", { as: "run --background" });
  await until(() => exists(join(world.root, "building")), "the builder", 300_000);
  await does("cancel c", { as: "cancel, during a build" });
  (await world.oah("wait", "c")).refused("OAH_CANCELLED");
  (await world.oah("release", "c", "--abandon")).ok();
}

/** Stand-ins for both engines have a newer version, and the rules block is an earlier oah's. */
async function updating({ does }, world) {
  const engines = ["claude", "codex"];
  for (const name of engines) engineStandIn(world, name, { update: `echo 1.1.0 >"$WORLD/${name}.version"` });
  world.write("AGENTS.md", world.read("AGENTS.md").replace("<!-- OAH:RULES:END", "An earlier rule.\n$&"));
  const { results, written } = JSON.parse(
    await does("update --json", { as: "update, two engines and the rules" }),
  );
  assert.deepEqual(results.flatMap(({ name, result }) => result === "updated" ? name : []), engines);
  assert.deepEqual(written, ["AGENTS.md"]);
  for (const name of engines) Deno.removeSync(join(world.bin, name));
}

async function singleSteps({ does, looks }, world, project) {
  const { plan, builds, module } = workOn("m", project);
  world.sh("git switch -qc work");
  await does("packet new blank");
  world.sh(`sed -i.old "s/(fill in/(said/" .oah/tasks/blank/PACKET.md`);
  await does("gates new blank");
  await does("release blank --abandon");
  world.sh("rm -r .oah/tasks/blank");
  const gates = [...plan.gates, ...["Seen", "Skipped"].map((title) => ({ title, covers: ["AC1"] })), {
    title: "Tests",
    check: "sh src/hi.sh test",
    covers: ["AC1"],
    kind: "keeps",
  }];
  await does(
    "packet new m --from",
    put(join(world.root, "plan.json"), JSON.stringify({ ...PLAN, ...plan, gates })),
  );
  await does("intent accept");
  for (const line of ["packet check", "intent check", "gates lint", "preflight"]) await looks(line);
  await does("start");
  await looks("renew");
  await does("gates check --approve", { exit: 1 });
  world.script({ initial: [builds], review: [APPROVES] });
  await does("call builder");
  return module;
}

async function finishing({ does, looks }, world) {
  world.sh("git add -A && git commit -qm Work");
  await does("gates attest m G2 seen");
  await does("gates waive m G3 later");
  await does("gates check");
  await looks("gates status");
  await does("review round");
  await does("finish");
  const [head, base] = world.sh("git rev-parse HEAD HEAD~").split("\n");
  await looks("hook pre-push origin", world.remote, {
    input: `refs/heads/work ${head} refs/heads/work ${base}\n`,
  });
  (await world.land("m")).ok();
  world.sh("git switch -q main && git pull -q");
}

async function editing({ does, looks }, world, module) {
  const { rev, anchor } = shownIn(await looks("read", module));
  const input = JSON.stringify([{ op: "insert", before: anchor(1), lines: ["// edited"] }]);
  await does("edit", module, "--rev", rev, { input });
  await looks("impact");
  await looks("impact", module, { as: "impact FILE" });
  await looks("check exists", module);
  await looks("check contains", module, "edited");
  await looks("check absent", module, "no such text");
  await looks("check json .oah/policy.json");
  const claude = eventsOf("claude", world.repo);
  const edit = claude.edit(join(world.repo, module));
  const events = [
    ...[edit, after(edit, {}), failed(edit, "String to replace not found in file."), claude.stop()],
    ...["SessionStart", "SubagentStart", "PostToolBatch"].map((name) =>
      claude.event(name, { tool_calls: [] })
    ),
  ];
  for (const event of events) {
    await looks("hook", { input: JSON.stringify(event), as: `hook ${event.hook_event_name}` });
  }
  await looks("hook pre-commit");
}

async function throughMcp(watch, world, project, module) {
  await watch.looks("mcp", { as: "mcp, to the end of its input" });
  await using client = await connect(world);
  const tool = (...args) => watch.tool(client, ...args);
  const { rev, anchor } = shownIn(await tool("hashline_read", { path: module }));
  await tool("hashline_edit", {
    path: module,
    rev,
    edits: [{ op: "insert", before: anchor(1), lines: ["// too"] }],
  }, 0);
  await tool("code_impact", { paths: [module] });
  await tool("code_outline", { path: module });
  await tool("code_references", { name: `value${/(\d+)\.ts$/.exec(module)[1]}` });
  await tool("wiki_search", { query: project.words(3) });
  for (const name of ["lessons", "status", "gates", "trace"]) await tool(name);
}

async function leading(watch, world, project) {
  const { plan, builds } = workOn("led", project);
  world.script({ plan: [plans(plan)], initial: [builds], review: [APPROVES] });
  await using client = await connect(world, { info: CLAUDE, forms: false });
  const tool = (name, input) => watch.tool(client, name, input, 0);
  await tool("hashline_write", { path: "notes/new.md", content: "New\n" });
  await tool("wiki_note", { title: project.words(3), body: project.words(30) });
  await tool("run", { request: project.words(6), task: "led" });
  await client.call("wait");
  await tool("confirm", { shown: linesToShow((await client.call("answer", { choice: "yes" })).text) });
  await tool("wait");
  await tool("answer", { choice: "cancel" });
  (await world.oah("release", "led", "--abandon")).ok();
}

async function remembering({ does, looks }, world, project) {
  const { words } = project;
  await does("wiki new", words(3), "--body", words(40));
  await does("wiki log", words(5));
  await looks("wiki search", words(3));
  for (const line of ["wiki lint", "wiki maintain", "wiki rollover", "wiki recover", "lessons export"]) {
    await looks(line);
  }
  const { id } = JSON.parse(await looks("lessons list --json")).lessons.find(({ id }) =>
    id !== "failed-edit"
  );
  await does("lessons promote", id);
  await does("lessons demote", id);
  while ((await world.oah("lessons", "promote", id)).code === 0);
  await does("lessons share", id);
  await does("lessons approve", id, "--check", "true", "--yes");
  await does("lessons forget", id);
  const { plan, builds } = workOn("followed", project);
  const minor = ["One", "Two"].map((title) => finding({ severity: "P2", title }));
  world.script({ plan: [plans(plan), plans(plan)], initial: [builds], review: [reviews(...minor)] });
  (await world.oah("run", "leave follow-ups", "--task", "followed", "--yes")).ok();
  await looks("follow-ups list");
  await does("follow-ups close", "followed/R1-F1");
  (await world.land("followed")).ok();
  await does("follow-ups run", "followed/R1-F2", "--task", "following", { exit: 1 });
  (await world.oah("answer", "following", "discard")).ok();
  await does("models import", put(join(world.root, "scores.csv"), indexCsv()));
  for (const line of ["models show", "models report", "models export"]) await looks(line);
  const source = join(world.root, "their skills");
  commitTo(world, source, { "LICENSE": "Their licence\n", "skills/jam/SKILL.md": skillText("Make jam.") });
  await does("skills install jam --from", source);
  for (const line of ["skills update jam", "skills list", "skills roles"]) await looks(line);
  await does("skills remove jam");
  world.sh("git checkout -q . && git clean -qfd");
}

async function settingUp({ does, looks }, world) {
  for (const line of ["--version", "--help", "completions bash", "policy check", "policy schema"]) {
    await looks(line);
  }
  await does("ci init --yes --test true --release-url https://releases.example.invalid/oah");
  await does("init --yes");
  await does("init --yes --try");
  await does("gates keep m");
  await does("policy no-ci", "The remote is a folder");
  await does("rules sync");
  await does("hooks install git");
  await updating({ does }, world);
  for (const line of ["rules check", "hooks status git", "doctor", "update --dry-run", "update status"]) {
    await looks(line);
  }
  await does("hooks uninstall git");
  await does("uninstall --yes");
  await does("demo");
  world.sh("git checkout -q . && git clean -qfd");
}

export async function tour(watch, world, project) {
  await running(watch, world, project);
  await cancelling(watch, world, project);
  const module = await singleSteps(watch, world, project);
  await editing(watch, world, module);
  await throughMcp(watch, world, project, module);
  await finishing(watch, world);
  await leading(watch, world, project);
  await remembering(watch, world, project);
  await settingUp(watch, world);
  await otherModes(watch, world, project);
  await onGitHub(watch, world, project);
}
