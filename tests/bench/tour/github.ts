// The tour's stops that need GitHub: the real gh against the loopback stand-in.
import { ADA } from "../../real/factory_world.ts";
import { checkRun, withGitHub } from "../../real/github_server.ts";
import { serveTalk } from "../../real/github_talk.ts";
import { headOf, scriptOne, workOn } from "./work.ts";

export async function onGitHub({ does, looks }, world, project) {
  scriptOne(world, workOn("gap", project));
  await does("gap add", project.words(6), "--task", "gap", "--yes");
  await looks("gap list");
  await using github = withGitHub(world).github;
  serveTalk(github).access.ada = "write";
  await does("pr gap --yes");
  const head = await headOf(world, "gap");
  github.report(head, checkRun("test", "success"));
  await looks("land gap --check", { as: "land --check, with GitHub" });
  await looks("status", { as: "status, four tasks and a pull request" });
  await does("fix gap --from-pr --yes", { as: "fix --from-pr, with nothing to correct" });
  await looks("ci check --base origin/main --head", head);
  await does("ci check --gates --base origin/main --head", head);
  scriptOne(world, workOn("issue", project));
  github.openIssue(ADA, project.words(3), project.words(20));
  await does("factory --once", { as: "factory --once, one issue" });
}
