import { join } from "node:path";
import { APPROVES, BUILDS, makeWorld, plans } from "../support/world.ts";
import { HOST, REPOSITORY } from "./github_api.ts";
import { withGitHub } from "./github_server.ts";
import { bot, person, serveTalk } from "./github_talk.ts";

/** Ada has write access, Eve has none, and the bot is listed. */
export const [ADA, EVE, LINT] = [person("ada"), person("eve"), bot("lint")];
const CONFIG = '[review]\nbots = ["lint"]\n[leases]\nshared = true';

export function factoryWorld() {
  const world = withGitHub(
    makeWorld({ files: { ".github/workflows/ci.yml": "on: push\n" }, config: CONFIG }),
  );
  serveTalk(world.github).access.ada = "write";
  let machines = 0;
  return Object.assign(world, {
    /** Another clone with a data folder of its own, as the options of `oah`. */
    machine() {
      const cwd = join(world.root, `machine-${++machines}`);
      world.sh(`git clone -q https://${HOST}/${REPOSITORY}.git ${cwd}`);
      return { cwd, env: { OAH_DATA_DIR: `${cwd}-data` } };
    },
    /** One pass. Gives each issue's state. */
    async once(...more) {
      return (await world.oah("factory", "--once", "--json", ...more)).ok().json.issues.map(({ state }) =>
        state
      );
    },
    tip: (issue) => world.sh(`git rev-parse oah/factory-${issue.number}`, world.remote),
  });
}

/** A world whose task `t` has an open pull request. */
export async function pullWorld() {
  const files = { ".github/workflows/ci.yml": "on: push\n", "src/other.sh": "true\n" };
  const world = withGitHub(makeWorld({ files, config: '[review]\nbots = ["Lint[bot]"]' }));
  serveTalk(world.github).access.ada = "write";
  world.script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  const { head } = (await world.run("--json")).ok().json;
  const { number } = (await world.oah("pr", "t", "--yes", "--json")).ok().json;
  return Object.assign(world, {
    ...{ head, number },
    fix: (...flags) => world.oah("fix", "t", "--from-pr", "--json", ...flags),
    tip: () => world.sh("git rev-parse oah/t", world.remote),
  });
}
