import assert from "node:assert/strict";
import { join } from "node:path";
import { marks, plansCheck, worktreeOf } from "../support/first_day.ts";
import { APPROVES, makeWorld, writes } from "../support/world.ts";

const greeter = (body) => writes("src/greet.py", `def greet(name):\n    return ${body}\n`);
const PYTHON_PROJECT = {
  ".gitignore": ".venv\n",
  "src/greet.py": 'def greet(name):\n    return "Hello!"\n',
  "tests/test_greet.py": `import unittest, greet
class Greeting(unittest.TestCase):
    def test_says_hello(self):
        self.assertIn("Hello", greet.greet("Ada"))
`,
  // What an editable install leaves: a path file. `installed` stands for a third-party package.
  "install.sh": `python3 -m venv --without-pip "$1"
for site in "$1"/lib/*/site-packages; do
  echo "$2/src" >"$site/__editable__.greet.pth" && echo "HOME = '$2'" >"$site/installed.py"
done
`,
};

for (const place of ["inside", "outside"]) {
  for (const hasOwn of [false, true]) {
    const name = `a virtualenv ${place} the checkout, ${hasOwn ? "with" : "without"} one made by set-up`;
    Deno.test(`a bug in the worktree alone fails the gate under ${name}`, async () => {
      await using world = makeWorld({
        files: PYTHON_PROJECT,
        config: hasOwn ? `[worktree]\nsetup = 'sh install.sh .venv "$PWD"'` : "",
        standing: "python -m unittest discover -s tests",
      });
      const virtualenv = join(place === "inside" ? world.repo : world.root, ".venv");
      world.sh(`sh install.sh '${virtualenv}' "$PWD"`);
      Object.assign(world.env, { VIRTUAL_ENV: virtualenv, PATH: `${virtualenv}/bin:${world.env.PATH}` });
      const shows = `python -B -c 'import greet, installed; print(greet.greet("Ada"), installed.HOME)'`;
      assert.equal(world.sh(shows), `Hello! ${world.repo}`, "the virtualenv points at the checkout");
      world.script({
        plan: [plansCheck(shows, "Ada!")],
        initial: [`${greeter('f"Bye, {name}!"')}; ${shows} >"$WORLD/seen"`],
        review: [APPROVES],
      });

      // No correction is scripted: that one is asked for is the proof.
      (await world.run()).refused("OAH_ENGINE_FAILED");
      assert.deepEqual(world.calls, ["plan", "initial", "review", "correction"]);
      assert.match(world.brief("correction"), /'Hello' not found in 'Bye, Ada!'/);
      const packages = hasOwn && place === "inside" ? worktreeOf(world) : world.repo;
      assert.deepEqual(marks(world, "seen"), [`Bye, Ada! ${packages}`]);
      assert.equal(world.sh(shows), `Hello! ${world.repo}`, "the user's virtualenv is as it was");
    });
  }
}
