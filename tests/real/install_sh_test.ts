import assert from "node:assert/strict";
import { join } from "node:path";
import { stamped } from "../../scripts/stamp.ts";
import { treeOf } from "../setup/support.ts";
import { exists, put, World } from "../support/world.ts";
import { offlineBuildEnv, tool } from "./install_tools.ts";
import { addTools, makeRelease, ROOT, serveReleases, standIn, start } from "./releases.ts";
import { openTmux } from "./tmux.ts";

const TARGETS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"];
const OWN = `${Deno.build.os}-${Deno.build.arch === "aarch64" ? "arm64" : "x64"}`;
const everyTarget = (version) =>
  Object.fromEntries(TARGETS.map((target) => [`oah-${target}`, { oah: standIn(version) }]));

function installerWorld() {
  const world = new World();
  addTools(world, "curl", "tar", "gzip", "awk", "mktemp", Deno.build.os === "linux" ? "sha256sum" : "shasum");
  world.env.SHELL = "/bin/bash";
  return world;
}

function expect({ code, all }, exit, words) {
  assert.equal(code, exit, all);
  assert.match(all, words);
}

Deno.test("install.sh installs and upgrades from a release server, and no bad download harms what is installed", async () => {
  await using world = installerWorld();
  await makeRelease(world, "1.0.0", everyTarget("1.0.0"));
  const next = await makeRelease(world, "2.0.0", everyTarget("2.0.0"));
  using server = serveReleases(world, "1.0.0");
  const script = put(
    join(world.root, "install.sh"),
    stamped(world.read(join(ROOT, "install.sh")), server.url),
  );
  // Through a pipe, as from curl.
  const install = (...flags) => start(world, ["sh", "-c", 'cat "$0" | bash -s -- "$@"', script, ...flags]);
  const installed = () => world.sh("~/.local/bin/oah --version && ls -A ~/.local/bin");

  expect(await install("--dry-run"), 0, /Would download and verify oah for .*latest\/download\n/);
  assert.ok(!exists(join(world.env.HOME, ".local")));
  expect(await install(), 0, /OAH_INSTALL_NOT_ON_PATH/);
  assert.equal(installed(), "oah 1.0.0\noah");
  assert.equal(world.sh("ls -A ~"), ".gitconfig\n.local", "no start-up file is written without a yes");

  server.latest = "2.0.0";
  const refused = async (exit, words, ...flags) => {
    expect(await install(...flags), exit, words);
    assert.equal(installed(), "oah 1.0.0\noah");
  };
  server.cut = true;
  await refused(69, /^OAH_INSTALL_DOWNLOAD_FAILED: /m);
  server.cut = false;
  await refused(69, /^OAH_INSTALL_DOWNLOAD_FAILED: /m, "--version=9.9.9");
  await refused(1, /^OAH_INSTALL_WRONG_VERSION: /m, "--version", "3.0.0", "--from", next);
  const planted = await makeRelease(world, "planted", {
    [`oah-${OWN}`]: { oah: '#!/bin/sh\ntouch "$WORLD/ran"' },
  });
  Deno.copyFileSync(join(next, "SHA256SUMS"), join(planted, "SHA256SUMS"));
  await refused(1, /^OAH_INSTALL_CHECKSUM: /m, "--from", planted);
  assert.ok(!exists(join(world.root, "ran")));
  const broken = await makeRelease(world, "broken", { [`oah-${OWN}`]: { oah: "#!/bin/sh\nexit 9" } });
  await refused(69, /^OAH_INSTALL_UNSUPPORTED: .*does not start/m, "--from", broken);
  await refused(2, /^OAH_USAGE: .*https/m, "--from", server.url.replace("http", "ftp"));
  await refused(2, /^OAH_USAGE: --prefix needs a value/m, "--prefix", "--yes");

  expect(await install("--skip-tools"), 0, /Installed oah 2.0.0/);
  expect(await install("--version", "v1.0.0", "--yes"), 0, /Installed oah 1.0.0/);
  assert.equal(world.read("../asked"), "doctor --install\ndoctor\ndoctor --install --yes\n");
});

Deno.test("install.sh picks each platform, and refuses the others; uname and its kin are stand-ins", async () => {
  await using world = installerWorld();
  const release = await makeRelease(world, "1.0.0", everyTarget("1.0.0"));
  put(join(world.bin, "uname"), '#!/bin/sh\n[ "$1" = -s ] && echo "$SYSTEM" || echo "$MACHINE"', 0o755);
  for (const name of ["sw_vers", "sysctl", "ldd"]) {
    put(join(world.bin, name), `#!/bin/sh\necho "$${name}"`, 0o755);
  }
  const UNSUPPORTED = /^OAH_INSTALL_UNSUPPORTED: /m;
  for (
    const [SYSTEM, MACHINE, env, words] of [
      ["Darwin", "arm64", { sw_vers: "15.1" }, /Verified oah-darwin-arm64/],
      ["Darwin", "x86_64", { sw_vers: "13.0" }, /Verified oah-darwin-x64/],
      ["Darwin", "x86_64", { sw_vers: "26.0", sysctl: "1" }, /Verified oah-darwin-arm64/],
      ["Linux", "aarch64", {}, /Verified oah-linux-arm64/],
      ["Darwin", "arm64", { sw_vers: "12.7.6" }, UNSUPPORTED],
      ["Linux", "x86_64", { ldd: "musl libc (x86_64)" }, UNSUPPORTED],
      ["Linux", "riscv64", {}, UNSUPPORTED],
      ["FreeBSD", "amd64", {}, UNSUPPORTED],
      ["MINGW64_NT-10.0", "x86_64", {}, UNSUPPORTED],
    ]
  ) {
    const result = await start(world, ["bash", join(ROOT, "install.sh"), "--from", release], {
      env: { SYSTEM, MACHINE, ...env },
    });
    expect(result, words === UNSUPPORTED ? 69 : 0, words);
  }
});

Deno.test("install.sh keeps the last version's chunks, also when it is run twice, and runs doctor outside the project", async () => {
  await using world = installerWorld();
  for (const version of ["1.0.0", "2.0.0", "3.0.0", "3.0.0"]) {
    const files = {
      "bin/oah": `${standIn(version)}pwd >"$WORLD/folder"\n`,
      "lib/main.js": "",
      [`lib/${version}.js`]: "",
    };
    const release = await makeRelease(world, version, { [`oah-portable-${OWN}`]: files });
    const flags = ["--from", release, "--skip-tools"];
    expect(
      await start(world, ["bash", join(ROOT, "install.sh"), ...flags], { cwd: world.repo }),
      0,
      /Installed/,
    );
  }
  assert.equal(world.sh("ls ~/.local/lib/oah/lib"), "2.0.0.js\n3.0.0.js\nmain.js");
  assert.equal(world.read("../folder"), "/\n");
});

Deno.test("after install.sh --yes, a new bash, zsh, fish or sh finds oah, through one line", async () => {
  await using world = installerWorld();
  const release = await makeRelease(world, "1.0.0", everyTarget("1.0.0"));
  put(join(world.env.HOME, ".bashrc"), "alias mine=true # no newline after this");
  const flags = ["--from", release, "--prefix", "it's $내 도구", "--yes"];
  for (const SHELL of ["/bin/bash", tool("zsh"), tool("fish"), "/bin/sh"]) {
    const install = () => start(world, ["bash", join(ROOT, "install.sh"), ...flags], { env: { SHELL } });
    expect(await install(), 0, /Added a line to .*\nA new terminal finds oah/);
    assert.doesNotMatch((await install()).all, /Added a line|NOT_ON_PATH/);
  }
  assert.match(
    world.read(join(world.env.HOME, ".bashrc")),
    /^alias mine=true # no newline after this\nexport PATH=.*\n$/,
  );
});

Deno.test("piped into bash in a terminal, install.sh takes an answer, and so does the doctor after it", async () => {
  const asks = '#!/bin/sh\n[ "$1" = --version ] && exit\necho "Install?"; read answer; echo "Heard $answer"';
  for (
    const [detacher, shell] of [["setsid", "/bin/bash"], ["perl", "/bin/bash"], ["perl", tool("zsh")], [
      "",
      "/bin/bash",
    ]]
  ) {
    await using world = installerWorld();
    if (detacher) addTools(world, detacher);
    const release = await makeRelease(world, "1.0.0", { [`oah-${OWN}`]: { oah: asks } });
    using terminal = openTmux(world);
    terminal.type(`cat ${join(ROOT, "install.sh")} | SHELL=${shell} bash -s -- --from ${release}`);
    await terminal.sees(/on your PATH/);
    terminal.type("y");
    await terminal.sees(/A new terminal finds oah\.\nInstall\?/);
    terminal.type("no");
    await terminal.sees(/^Heard no\nNext, in a new terminal: /m);
  }
});

Deno.test("from a package or a git URL, with the checkout deleted and no Deno or Node, oah demo lands its task", async () => {
  await using world = installerWorld();
  const [checkout, release] = [join(world.root, "checkout"), join(world.root, "release")];
  world.sh(
    `mkdir '${checkout}' && git -c safe.directory='*' ls-files -zco --exclude-standard | tar -c --null -T - | tar -xC '${checkout}'`,
    ROOT,
  );
  world.sh("git init -q && git add -A && git commit -qm Source", checkout);
  Deno.symlinkSync(Deno.execPath(), join(world.bin, "deno"));
  const env = offlineBuildEnv();
  const stamp = { ...env, OAH_REPOSITORY_URL: "http://127.0.0.1:9/some/repository" };
  expect(
    await start(world, ["deno", "task", "package", "--out", release], { env: stamp, cwd: checkout }),
    0,
    /Packed/,
  );
  const script = put(join(world.root, "install.sh"), world.read(join(ROOT, "install.sh")));
  const fromSource = [
    "bash",
    script,
    "--source",
    `file://${checkout}`,
    "--prefix",
    "내 도구 (새)",
    "--skip-tools",
  ];
  expect(await start(world, fromSource, { env }), 0, /Installed oah \d/);
  expect(
    await start(world, ["bash", join(checkout, "install.sh"), "--dry-run"]),
    0,
    /Would build oah from .*checkout\n/,
  );

  world.sh(`rm -rf '${checkout}' bin/deno tools/node tools/npm tools/npx`, world.root);
  delete world.env.DENO_DIR;
  world.write("deno.json", '{"imports": {"pathe": "./mine.js"}, "lock": true}');
  world.write("package.json", '{"type": "commonjs", "dependencies": {"missing": "file:./missing"}}');
  const landsTheDemo = async (prefix) =>
    expect(
      await start(world, [join(world.root, prefix, "bin/oah"), "demo"], { cwd: world.repo }),
      0,
      /^OAH_LAND_LANDED/m,
    );
  await landsTheDemo("내 도구 (새)");

  // An upgrade keeps the last version's chunks for the runs under way, and no older ones.
  const lib = join(world.root, "내 도구 (새)/lib/oah");
  for (const name of ["last.js", "older.js"]) put(join(lib, "lib", name), "");
  Deno.writeTextFileSync(join(lib, "files.txt"), "last.js\n", { append: true });
  const fromPackage = ["bash", join(release, "install.sh"), "--from", release, "--skip-tools"];
  expect(await start(world, [...fromPackage, "--prefix", "내 도구 (새)"]), 0, /Verified oah-portable-/);
  assert.deepEqual(["last.js", "older.js"].map((name) => exists(join(lib, "lib", name))), [true, false]);
  await landsTheDemo("내 도구 (새)");
  const { repository } = JSON.parse(world.sh("'../내 도구 (새)/bin/oah' --version --json"));
  assert.equal(repository, stamp.OAH_REPOSITORY_URL);
  assert.ok(world.read(join(release, "install.ps1")).includes(`'${repository}'`));
  assert.equal(world.sh("ls -A"), "deno.json\npackage.json");

  // Under the default prefix, the program lies beside the worktrees.
  const home = world.env.HOME;
  put(join(home, ".bashrc"), "alias mine=true\n");
  put(join(home, ".local/share/oah/shop-0a1b2c3d/worktrees/t/unlanded"), "work");
  const before = treeOf(home);
  expect(await start(world, [...fromPackage, "--yes"]), 0, /Added a line to .*bashrc/);
  const uninstall = [join(home, ".local/bin/oah"), "uninstall", "--global", "--yes"];
  expect(await start(world, uninstall), 0, /Skipped: \[global\] Remove the program/);
  expect(await start(world, [...uninstall, "--program"]), 0, /Done: .*the program[^]*Kept 1 worktree/);
  const ownFiles = (tree) => Object.entries(tree).filter(([path]) => !path.startsWith("./.cache")).sort();
  assert.deepEqual(ownFiles(treeOf(home)), ownFiles(before));
});
