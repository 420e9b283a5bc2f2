// The user's shell, as the real uv, pip, npm, mise and direnv make and read it.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import {
  assertReady,
  changedBy,
  land,
  mark,
  marks,
  offlineNpm,
  SMOOTH,
  worktreeOf,
} from "../support/first_day.ts";
import { BUILDS, exists, makeWorld } from "../support/world.ts";
import { programOf } from "./environment_tools.ts";

function having(world, ...names) {
  for (const name of names) Deno.symlinkSync(programOf(name), join(world.bin, name));
  return world;
}

/** Every name, link, mode and byte below a folder. */
function contentsOf(path) {
  const { isSymlink, isDirectory, mode } = Deno.lstatSync(path);
  if (isSymlink) return Deno.readLinkSync(path);
  if (!isDirectory) return [mode, Deno.readFileSync(path).toBase64()];
  return Object.fromEntries(
    [...Deno.readDirSync(path)].map(({ name }) => [name, contentsOf(join(path, name))]),
  );
}

/** A wheel with one module, and a program of the same name that prints what Python code it is given. */
const MAKE_WHEEL = `import sys, zipfile
name, version, folder = sys.argv[1:]
info = f"{name}-{version}.dist-info"
files = {
    f"{name}.py": f"import sys\\nVERSION = '{version}'\\ndef main(): exec(sys.argv[1])\\n",
    f"{info}/METADATA": f"Metadata-Version: 2.1\\nName: {name}\\nVersion: {version}\\n",
    f"{info}/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
    f"{info}/entry_points.txt": f"[console_scripts]\\n{name} = {name}:main\\n",
}
files[f"{info}/RECORD"] = "".join(f"{path},,\\n" for path in [*files, f"{info}/RECORD"])
with zipfile.ZipFile(f"{folder}/{name}-{version}-py3-none-any.whl", "w") as wheel:
    for path, text in files.items(): wheel.writestr(path, text)
`;

/** The user's environment has `runner` 1 and `mine`, which the project does not list. */
function pythonWorld(options, place) {
  const world = having(makeWorld(options), "uv").script(SMOOTH);
  const wheels = join(world.root, "wheels");
  world.write(join(wheels, "make.py"), MAKE_WHEEL);
  for (const wheel of ["runner 1", "runner 2", "mine 1", "extra 1"]) {
    world.sh(`python3 make.py ${wheel} .`, wheels);
  }
  Object.assign(world.env, {
    UV_OFFLINE: "1",
    UV_NO_INDEX: "1",
    UV_FIND_LINKS: wheels,
    UV_LINK_MODE: "copy",
  });
  Object.assign(world.env, { PIP_NO_INDEX: "1", PIP_FIND_LINKS: wheels });
  const users = place === "inside" ? join(world.repo, ".venv") : join(world.root, "my env");
  world.sh(`uv venv -q '${users}' && uv pip install -q -p '${users}' runner==1 mine`);
  Object.assign(world.env, { VIRTUAL_ENV: users, PATH: `${users}/bin:${world.env.PATH}` });
  return [world, users];
}

const PYPROJECT = `[project]
name = "hi"
version = "1"
requires-python = ">=3.8"
[dependency-groups]
dev = ["runner==2"]
`;

for (const place of ["outside", "inside"]) {
  Deno.test(`uv leaves the user's environment ${place} the checkout as it was, byte for byte, and installs all groups`, async () => {
    const shows = `runner 'import runner; print(runner.VERSION)'`;
    const [made, users] = pythonWorld({
      files: { "pyproject.toml": PYPROJECT, ".gitignore": ".venv\nuv.lock\n" },
      config: '[worktree]\nsetup = "uv sync"',
      standing: `${mark("versions", `$(uv run ${shows}) $(${shows})`)}`,
    }, place);
    await using world = made;
    Object.assign(world.env, { UV_PROJECT_ENVIRONMENT: users, UV_NO_DEV: "1", UV_SYSTEM_PYTHON: "1" });
    world.write(".git/hooks/pre-commit", "#!/bin/sh\nuv run python -c pass\n", 0o755);
    const before = contentsOf(users);

    assertReady(await world.run());
    assert.ok(exists(join(worktreeOf(world), ".venv/bin/runner")));
    (await land(world)).ok();
    assert.deepEqual(marks(world, "versions"), ["2 2", "2 2"]);
    assert.deepEqual(contentsOf(users), before);

    world.sh("uv sync -q");
    assert.notDeepEqual(
      contentsOf(users),
      before,
      "in the user's own shell, the same command does change it",
    );
  });
}

for (
  const [install, place] of [["uv pip install", "outside"], ["pip install", "inside"], [
    "python -m pip install",
    "outside",
  ]]
) {
  Deno.test(`\`${install}\` in set-up installs for the worktree, which still has the user's other packages`, async () => {
    const shows = `mine 'import runner, extra; print(runner.VERSION, extra.VERSION)'`;
    const [made, users] = pythonWorld({
      files: { "requirements.txt": "runner==2\nextra\n", ".gitignore": ".venv\n" },
      config: `[worktree]\nsetup = "${install} -r requirements.txt"`,
      standing: mark("versions", `$(${shows})`),
    }, place);
    await using world = made;
    if (!install.startsWith("uv")) {
      const bundled = world.sh(`python -B -c 'import ensurepip; print(ensurepip.__path__[0])'`);
      world.sh(
        `uv pip install -q -f ${bundled} -f ${bundled}/_bundled -f /usr/share pip 2>&1 || python -m ensurepip --default-pip`,
      );
    }
    Object.assign(world.env, { PIP_USER: "1", PIP_TARGET: join(users, "target"), PIP_NO_DEPS: "1" });
    const before = contentsOf(users);
    assertReady(await world.run());
    assert.deepEqual(marks(world, "versions"), ["2 1", "2 1"]);
    assert.deepEqual(contentsOf(users), before);
  });
}

Deno.test("npm installs the development packages into the worktree, whatever the shell says", async () => {
  await using world = offlineNpm(makeWorld({
    files: {
      ".gitignore": "node_modules\n",
      "tool/package.json": '{"name":"tool","version":"1.0.0","bin":{"tool":"t.sh"}}',
      "tool/t.sh": "#!/bin/sh\n",
      "package.json":
        '{"name":"x","version":"1.0.0","scripts":{"test":"tool"},"devDependencies":{"tool":"file:tool"}}',
    },
    config: '[worktree]\nsetup = "npm install"',
    standing: "npm test",
  })).script(SMOOTH);
  const prefix = join(world.root, "global");
  Object.assign(world.env, {
    NODE_ENV: "production",
    npm_config_omit: "dev",
    NPM_CONFIG_GLOBAL: "true",
    npm_config_prefix: prefix,
  });
  assertReady(await world.run());
  assert.ok(!exists(prefix));
  assert.deepEqual(changedBy(world), ["src/hi.sh"]);
});

/** Has set-up, the standing gate, the commit hook and the builder each note what `shows` prints. */
function watching(shows, files = {}) {
  const notes = (who) => mark("seen", `${who} $(${shows} 2>&1)`);
  const world = makeWorld({
    files,
    config: `[worktree]\nsetup = '${notes("setup")}'`,
    standing: notes("check"),
  });
  world.write(".git/hooks/pre-commit", `#!/bin/sh\n${notes("hook")}\n`, 0o755);
  return world.script({ ...SMOOTH, initial: [`${BUILDS}; ${notes("worker")}`] });
}

function assertAllSaw(world, text) {
  assert.deepEqual(
    [...new Set(marks(world, "seen"))].sort(),
    ["check", "hook", "setup", "worker"].map((who) => `${who} ${text}`),
  );
}

/** Stand-ins for installed tools, which the real mise chooses among. */
function withMise(world) {
  having(world, "mise").env.MISE_OFFLINE = "1";
  for (const [tool, program] of [["ruby", "ruby"], ["npm:prettier", "prettier"]]) {
    for (const version of ["1.0.0", "2.0.0", "3.0.0"]) {
      const script = world.write(
        join(world.root, program, version, "bin", program),
        `#!/bin/sh\necho ${version}\n`,
        0o755,
      );
      world.sh(`mise link ${tool}@${version} ${dirname(dirname(script))}`, world.root);
    }
  }
  world.write(
    join(world.env.HOME, ".config/mise/config.toml"),
    '[tools]\nruby = "1"\n"npm:prettier" = "1.0.0"\n',
  );
  world.sh("mise reshim", world.root);
  // mise makes no shim for a package that was only linked.
  Deno.symlinkSync(programOf("mise"), join(world.env.HOME, ".local/share/mise/shims/prettier"));
  world.env.PATH = `${world.env.HOME}/.local/share/mise/shims:${world.env.PATH}`;
  return world;
}

const TOOLS = (version) =>
  `[env]\nNEEDS = "trust"\n[tools]\nruby = "${version}"\n"npm:prettier" = "${version}.0.0"\n`;
const BOTH = "echo $(ruby) $(prettier)";

const MISE_CASES = {
  "a tracked config that the user trusts": [{ "mise.toml": TOOLS(2) }, {}],
  "an untracked config that outranks the tracked one": [{ "mise.toml": TOOLS(3) }, {
    "mise.local.toml": TOOLS(2),
  }],
  "a config in the folder above": [{}, { "../mise.toml": TOOLS(2) }],
  "a tracked config that outranks the one above": [{ "mise.toml": TOOLS(2) }, { "../mise.toml": TOOLS(3) }],
};
for (const [name, [tracked, others]] of Object.entries(MISE_CASES)) {
  Deno.test(`mise's shims give every step the checkout's versions: ${name}`, async () => {
    await using world = withMise(watching(BOTH, tracked));
    // So that the folder above the checkout is not above the worktrees too.
    const data = Deno.makeTempDirSync({ prefix: "oah-data-" });
    using _data = { [Symbol.dispose]: () => Deno.removeSync(data, { recursive: true }) };
    world.env.OAH_DATA_DIR = data;
    for (const [path, text] of Object.entries(others)) world.write(path, text);
    world.sh("mise trust -q --all");
    assert.equal(world.sh(BOTH), "2.0.0 2.0.0");
    assertReady(await world.run());
    assertAllSaw(world, "2.0.0 2.0.0");
  });
}

Deno.test("a mise config that the user has not trusted is not trusted in a worktree", async () => {
  await using world = withMise(watching("ruby", { "mise.toml": TOOLS(2) }));
  assertReady(await world.run());
  assert.match(marks(world, "seen").find((line) => line.startsWith("worker")), /not trusted/);
});

Deno.test("direnv's tools and virtualenv serve every step, and its folder of scripts is the worktree's own", async () => {
  await using world = having(
    watching("echo $(fetched) $(python -m mine) $(where)", {
      ".gitignore": ".direnv\n",
      ".envrc": "PATH_add bin\nPATH_add .direnv/tools\nlayout python3\n",
    }),
    "direnv",
    "uv",
  );
  world.write("bin/where", '#!/bin/sh\n[ "$0" = "$PWD/bin/where" ] && echo own\n', 0o755);
  world.write(".direnv/tools/fetched", "#!/bin/sh\necho fetched\n", 0o755);
  world.sh("git add bin && git commit -qnm 'Add a script' && git push -q && direnv allow");
  world.sh("uv venv -q .direnv/python-$(python3 -c 'import sys; print(\"%d.%d\" % sys.version_info[:2])')");
  const given = JSON.parse(world.sh("PATH=$PATH:/usr/bin direnv export json"));
  Object.assign(world.env, given, { PATH: given.PATH.replace(/:\/usr\/bin$/, "") });
  world.sh(`echo 'print("mine")' >"$(echo "$VIRTUAL_ENV"/lib/*/site-packages)/mine.py"`);
  assertReady(await world.run());
  assertAllSaw(world, "fetched mine own");
});
