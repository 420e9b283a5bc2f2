// The main screens, word for word. After a change that is meant, run `deno task test:screens:update`.
import { join } from "node:path";
import { NO_NAME, rates, WHO } from "../support/design.ts";
import { castWorld, reflects, wonders } from "../support/evolving.ts";
import { EXCEPT_CI, scriptedWorld } from "../support/landing.ts";
import { connect } from "../support/mcp_client.ts";
import { testScreens } from "../support/screens.ts";
import { step, teamWorld } from "../support/team.ts";
import {
  APPROVES,
  BUILDS,
  finding,
  FIXES,
  makeWorld,
  plans,
  reviews,
  World,
  writes,
} from "../support/world.ts";

const RUN = ["run", "greet by name", "--task", "t"];
const gate = (title, check, expect = null) => ({ title, check, expect, covers: ["AC1"] });

async function showsStatus(screen, world) {
  await screen.shows(world, "status", "t");
  await screen.shows(world, "status", "t", "--json");
}

/** A command that ends at a stop, that stop as JSON, and the task's status there. */
async function showsStop(screen, world, ...words) {
  await screen.shows(world, ...words);
  await screen.shows(world, "resume", "t", "--json");
  await screen.shows(world, "status", "t");
}

/** From a mode's confirmation to its ready screen, with the status at both. */
async function showsMode(screen, world, start, answers = ["yes"]) {
  await screen.shows(world, ...start);
  for (const answer of answers) {
    await screen.shows(world, "status", "t");
    await screen.shows(world, "answer", "t", answer);
  }
  await showsStatus(screen, world);
}

testScreens(join(import.meta.dirname, "screens"), {
  async help(screen) {
    await using world = new World();
    await screen.shows(world, "--help");
    await screen.shows(world, "run", "--help");
  },

  async plan_to_landing(screen) {
    const turns = { review: [reviews(finding()), APPROVES], correction: [FIXES] };
    await using world = scriptedWorld(turns, { standing: "sh src/hi.sh" });
    await screen.shows(world, "status");
    await screen.shows(world, "status", "--json");
    await showsStop(screen, world, ...RUN);
    await screen.shows(world, "answer", "t", "yes");
    const { head } = (await screen.shows(world, "resume", "t", "--json")).json;
    await screen.shows(world, "status");
    await screen.shows(world, "status", "t", "--json");
    await screen.shows(world, "land", "t", "--check");
    await screen.shows(world, "land", "t", "--confirm", head);
    await screen.shows(world, "land", "t", ...EXCEPT_CI);
    await screen.shows(world, "land", "t", "--confirm", head, ...EXCEPT_CI);
    await screen.shows(world, "status", "t");
    await screen.shows(world, "log", "t");
  },

  async several_tasks(screen) {
    const other = plans({
      title: "Say more",
      scope: ["README.md"],
      gates: [gate("More", "grep More README.md")],
    });
    await using world = scriptedWorld({ plan: [plans(), other], review: [APPROVES] });
    const { head } = (await world.run("--json")).ok().json;
    (await world.oah("run", "say more", "--task", "u")).refused("OAH_INTENT_NOT_ACCEPTED");
    await screen.shows(world, "status");
    await screen.shows(world, "status", "--json");
    world.pushAsTeammate({ "NEWS.md": "News\n" });
    await screen.shows(world, "land", "t", "--confirm", head, ...EXCEPT_CI);
  },

  async stop_scope(screen) {
    await using world = scriptedWorld({ initial: [`${BUILDS}; ${writes("lib/extra.sh", "true\n")}`] });
    await showsStop(screen, world, ...RUN, "--yes");
  },

  async stop_unmet_gate(screen) {
    const says = (word) => writes("src/hi.sh", `echo ${word}\n`);
    await using world = scriptedWorld({ initial: [says("Hi")], correction: ["Hey", "Ho"].map(says) });
    await showsStop(screen, world, ...RUN, "--yes");
  },

  async stop_review_decision(screen) {
    await using world = scriptedWorld({ review: [reviews(finding({ fix_kind: "design" }))] });
    await showsStop(screen, world, ...RUN, "--yes");
    await screen.shows(world, "status", "t", "--json");
    await screen.shows(world, "land", "t", "--check");
  },

  async stop_budget(screen) {
    await using world = scriptedWorld({});
    await showsStop(screen, world, ...RUN, "--yes", "--max-calls", "2");
  },

  async mode_design(screen) {
    await using world = scriptedWorld({ plan: [rates(0.4, NO_NAME, WHO), rates(0.9)], review: [APPROVES] });
    await showsMode(screen, world, ["design", "a better greeting", "--task", "t"], ["take", "take", "yes"]);
  },

  async mode_evolve(screen) {
    const nameless = {
      id: null,
      text: "The world is greeted",
      check: "sh src/hi.sh",
      expect: "Hello, world!",
    };
    await using world = castWorld({
      builder: [BUILDS, FIXES],
      wonderer: [wonders("What if no name is given?")],
      reflector: [reflects(["AC1"], { conditions: [nameless] }), reflects(["AC1", "E1"])],
    });
    await showsMode(screen, world, [...RUN, "--evolve"], ["yes", "yes"]);
  },

  async mode_optimize(screen) {
    const padded = (n) => `echo "Hello!"\n#${"x".repeat(n)}\n`;
    const pads = (n) => `${writes("src/hi.sh", padded(n))}; echo "Idea: pad with ${n}"`;
    await using world = makeWorld({ files: { "src/hi.sh": padded(200), "size.sh": "wc -c <src/hi.sh\n" } });
    world.script({
      plan: [
        plans({ conditions: ["It still greets"], gates: [gate("It greets", "sh src/hi.sh", "Hello!")] }),
      ],
      initial: [pads(100), pads(150)],
      review: [APPROVES],
    });
    await showsMode(screen, world, [
      "run",
      "--optimize",
      "sh size.sh",
      "--minimize",
      "--tries",
      "2",
      "--task",
      "t",
    ]);
  },

  async mode_team(screen) {
    // One step waits for the other, so that their lines come in one order.
    await using world = teamWorld([step("a"), step("b", { after: ["a"] })]).script({ review: [APPROVES] });
    await showsMode(screen, world, [...RUN, "--team", "2"]);
  },

  async mode_gap(screen) {
    await using world = scriptedWorld({
      plan: [plans({ scope: ["src", "tests"], gates: [gate("The name is back", "sh tests/named.sh")] })],
      initial: [`${BUILDS}; ${writes("tests/named.sh", "sh src/hi.sh Ada | grep Ada\n")}`],
      review: [APPROVES],
    });
    await showsMode(screen, world, ["gap", "add", "The greeting lost its name", "--task", "t"]);
  },

  async mode_browser(screen) {
    const flow = { name: "login", status: "passed", entrypoint: "/", assertions: ["It greets"] };
    const report = { version: 1, startedAt: "NOW", flows: [{ ...flow, artifacts: ["README.md"] }] };
    const policy = {
      version: 1,
      riskTierRules: { ui: ["src"] },
      mergePolicy: { ui: { browserFlows: ["login"] } },
    };
    await using world = scriptedWorld({ review: [APPROVES] }, {
      config: '[evidence]\ncommand = "sh flows.sh"',
      files: {
        ".oah/policy.json": JSON.stringify(policy),
        "flows.sh": `echo '${
          JSON.stringify(report)
        }' | sed "s/NOW/$(date -u +%FT%TZ)/" >"$OAH_EVIDENCE_REPORT"\n`,
      },
    });
    await showsMode(screen, world, RUN);
  },

  async mcp_questions(screen) {
    await using world = scriptedWorld({ review: [APPROVES] });
    await using client = await connect(world);
    const agrees = client.user;
    client.user = (form) => {
      screen.add(world, "the user is asked", `${form.message}\n${JSON.stringify(form.requestedSchema)}\n`);
      return agrees(form);
    };
    const shows = async (tool, input = {}) =>
      screen.add(world, `${tool} ${JSON.stringify(input)}`, `${(await client.call(tool, input)).text}\n`);
    await client.gets("OAH_BACKGROUND", "run", { request: "greet by name", task: "t" });
    await shows("wait");
    await shows("answer", { choice: "yes" });
    await shows("wait");
    await shows("answer", { choice: "land", text: "there is no CI" });
  },
});
