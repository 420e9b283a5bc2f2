// Every kind of call that oah makes, with Debian 12's gh and with the current one, against the GitHub stand-in.
import assert from "node:assert/strict";
import { APPROVES, BUILDS, FIXES, makeWorld, plans, writes } from "../support/world.ts";
import { DEBIAN_GH, findDebianGh } from "./debian_tools.ts";
import { ADA, LINT } from "./factory_world.ts";
import { failure } from "./github_api.ts";
import { checksRule, pullRule } from "./github_merges.ts";
import { checkRun, withGitHub } from "./github_server.ts";
import { serveTalk } from "./github_talk.ts";
import { findGh } from "./tools.ts";

const MANY_GREEN = ["lint", "types", "docs", "build"].map((name) => checkRun(name, "success"));

for (const [which, gh] of [["Debian 12's", findDebianGh()], ["the current", findGh()]]) {
  Deno.test(
    `doctor, pr, fix --from-pr, land and the factory work with ${which} gh`,
    { ignore: !gh },
    async () => {
      const files = { ".github/workflows/ci.yml": "on: push\n" };
      await using world = withGitHub(makeWorld({ files, config: '[review]\nbots = ["lint"]' }), gh);
      const github = serveTalk(world.github);
      github.access.ada = "write";
      // The stand-in gives two of anything to a page.
      github.settings.rules = [{ type: "deletion" }, checksRule("test"), pullRule()];
      const version = gh === findDebianGh() ? DEBIAN_GH : "2";
      assert.match((await world.oah("doctor")).all, new RegExp(`✓ +gh +${version}`));

      world.script({ plan: [plans()], initial: [BUILDS], correction: [FIXES], review: [APPROVES, APPROVES] });
      const first = (await world.run("--json")).ok().json.head;
      const check = (env) => world.oah("land", "t", "--check", "--json", { env });
      assert.match((await check({ GH_TOKEN: "" })).all, /gh is not signed in/);
      const expired = await check({ GH_TOKEN: "expired" });
      assert.match(expired.json.message, /Bad credentials \(HTTP 401\)/);
      assert.match(expired.json.next, /gh auth login/);

      let refusedAt, waited;
      github.onCall = ({ method, path }) => {
        if (method !== "POST" || path !== "pulls") return;
        if (refusedAt) return void (waited = Date.now() - refusedAt);
        refusedAt = Date.now();
        return failure(403, "You have exceeded a secondary rate limit", {}, { "retry-after": "2" });
      };
      const { number } = (await world.oah("pr", "t", "--yes", "--json")).ok().json;
      assert.ok(waited >= 2000, `it asked again after ${waited} ms`);

      const failed = { ...checkRun("test", "failure"), id: 7, app: { id: 15368, slug: "github-actions" } };
      github.report(first, ...MANY_GREEN, failed);
      github.logs[7] = "\x1b[31mexpected Hello, world!\x1b[0m\n";
      const threads = [1, 2, 3].map((n) => github.openThread(number, [[LINT, `Remark ${n}`]]));
      const { head } = (await world.oah("fix", "t", "--from-pr", "--yes", "--json")).ok().json;
      assert.match(world.brief("correction"), /\| expected Hello, world!\n[^]*Remark 3/);
      assert.doesNotMatch(world.brief("correction"), /HTTP\/|Content-Type/);

      assert.match((await check()).all, /required by GitHub/);
      github.report(head, ...MANY_GREEN, checkRun("test", "success"));
      (await world.oah("fix", "t", "--from-pr")).ok();
      assert.ok(threads.every(({ isResolved }) => isResolved));
      const landed = (await world.oah("land", "t", "--wait", "--confirm", head, "--json")).ok().json;
      assert.deepEqual([landed.code, landed.merge.commit], ["OAH_LAND_LANDED", world.remoteHead]);

      const issue = github.openIssue(ADA, "Write notes", "");
      const gates = [{ title: "It is there", check: "cat src/notes", expect: "made", covers: ["AC1"] }];
      const initial = [`${writes("src/notes", "made\n")} && ${writes("stray", "")}`];
      world.script({ plan: [plans({ gates })], initial, review: [APPROVES] });
      const pass = async () => (await world.oah("factory", "--once", "--json")).ok().json.issues[0].state;
      assert.equal(await pass(), "asked");
      issue.comments.push(github.said(ADA, "Hm."), github.said(ADA, "/oah widen"));
      assert.equal(await pass(), "opened");
    },
  );
}
