// The real pwsh runs install.ps1. The machine is given as a value, and a file stands in for the registry.
import assert from "node:assert/strict";
import { join } from "node:path";
import { stamped } from "../../scripts/stamp.ts";
import { exists, put, World } from "../support/world.ts";
import { tool } from "./install_tools.ts";
import { addTools, makeRelease, QUIET, ROOT, serveReleases, standIn, start } from "./releases.ts";

const DRIVER = `
function Try-Install($Name, $Flags, $Changes = @{}) {
  . "$env:WORLD/install.ps1" -Prefix "$env:WORLD/내 도구 [1]" @Flags
  function Get-UserPath { [IO.File]::ReadAllText("$env:WORLD/registry") }
  function Set-UserPath($Value) { [IO.File]::WriteAllText("$env:WORLD/registry", $Value) }
  $machine = @{ System = 'windows'; Arch = 'AMD64'; Build = 22631; Tar = 'tar' }
  foreach ($key in $Changes.Keys) { $machine[$key] = $Changes[$key] }
  Invoke-Installer $machine
  $exit = $LASTEXITCODE
  $files = (Get-ChildItem -Force -LiteralPath "$Prefix/bin" -ErrorAction Ignore).Name
  $program = "$Prefix/bin/oah.exe", "$Prefix/lib/oah/bin/oah.cmd" | Where-Object { [IO.File]::Exists($_) } | Select-Object -First 1
  "> $Name | $exit | $files | $(if ($program) { & $program --version })"
}
`;

Deno.test("install.ps1 installs, upgrades and refuses as install.sh does", async () => {
  await using world = new World();
  addTools(world, "tar", "gzip");
  const compiled = (version) => ({ "oah-windows-x64": { "oah.exe": standIn(version) } });
  const first = await makeRelease(world, "1.0.0", compiled("1.0.0"));
  await makeRelease(world, "2.0.0", compiled("2.0.0"));
  const planted = await makeRelease(world, "planted", compiled("6.6.6"));
  Deno.copyFileSync(join(first, "SHA256SUMS"), join(planted, "SHA256SUMS"));
  const portable = (version) =>
    makeRelease(world, version, {
      "oah-portable-windows-x64": {
        "bin/oah.cmd": standIn(version),
        "lib/main.js": version,
        [`lib/${version}.js`]: "",
      },
    });
  for (const version of ["3.0.0", "4.0.0", "5.0.0"]) await portable(version);
  using server = serveReleases(world, "1.0.0");
  using cutting = Object.assign(serveReleases(world, "2.0.0"), { cut: true });
  const script = put(
    join(world.root, "install.ps1"),
    stamped(world.read(join(ROOT, "install.ps1")), server.url),
  );
  put(join(world.root, "registry"), "%USERPROFILE%\\bin;C:\\Tools");

  const cases = [
    ["dry run", "@{DryRun=$true}", "0 |  | "],
    ["no yes", "@{}", "0 | oah.exe | oah 1.0.0"],
    ["checksum", `@{From='${planted}'}`, "1 | oah.exe | oah 1.0.0"],
    ["cut", `@{From='${cutting.url}/releases/latest/download'}`, "69 | oah.exe | oah 1.0.0"],
    ["other version", `@{From='${first}'; Version='2.0.0'}`, "1 | oah.exe | oah 1.0.0"],
    ["32 bits", "@{} @{Arch='x86'}", "69 | oah.exe | oah 1.0.0"],
    ["old Windows", "@{} @{Build=17763}", "69 | oah.exe | oah 1.0.0"],
    ["upgrade on Arm", "@{Version='v2.0.0'; Yes=$true} @{Arch='ARM64'}", "0 | oah.exe | oah 2.0.0"],
    ...["3.0.0", "4.0.0", "5.0.0", "5.0.0"].map((
      v,
    ) => ["portable", `@{Version='${v}'; SkipTools=$true; Yes=$true}`, `0 | oah oah.cmd | oah ${v}`]),
    ["compiled again", "@{SkipTools=$true}", "0 | oah.exe | oah 1.0.0"],
  ];
  const driver = put(
    join(world.root, "driver.ps1"),
    DRIVER + cases.map(([name, flags]) => `Try-Install '${name}' ${flags}`).join("\n"),
  );
  const { all } = await start(world, [tool("pwsh"), "-NoProfile", "-File", driver], { env: QUIET });
  assert.deepEqual(all.match(/^> .*/gm), cases.map(([name, , result]) => `> ${name} | ${result}`), all);
  assert.deepEqual(
    all.match(/^OAH_\w+/gm),
    ["NOT_ON_PATH", "CHECKSUM", "DOWNLOAD_FAILED", "WRONG_VERSION", "UNSUPPORTED", "UNSUPPORTED"].map((
      code,
    ) => `OAH_INSTALL_${code}`),
  );
  assert.equal(world.read("../registry"), `${world.root}/내 도구 [1]/bin;%USERPROFILE%\\bin;C:\\Tools`);
  assert.equal(world.read("../asked"), `doctor --install\ndoctor --install --yes\n${"doctor\n".repeat(5)}`);
  assert.equal(world.sh("ls '../내 도구 [1]/lib/oah/lib'"), "4.0.0.js\n5.0.0.js\nmain.js");

  const plain = await start(world, [tool("pwsh"), "-NoProfile", "-File", script], { env: QUIET });
  assert.deepEqual(
    [plain.code, plain.all.match(/^\w+/)[0]],
    [69, "OAH_INSTALL_UNSUPPORTED"],
    "this is not Windows",
  );
});

Deno.test("under pwsh, the script that removes the program on Windows takes only what it is given", async () => {
  await using world = new World();
  const prefix = join(world.root, "내 도구 [1]");
  for (const path of ["bin/oah.exe", "bin/other.exe", "lib/oah/LICENSE"]) put(join(prefix, path), "");
  const ended = new Deno.Command("/bin/sh", { args: ["-c", ":"] }).spawn();
  await ended.status;
  const job = { prefix, paths: ["bin/oah.exe", "lib/oah"], pid: ended.pid, isAlone: false };
  const script = join(ROOT, "templates/remove-program.ps1");
  const env = { ...QUIET, OAH_REMOVAL: JSON.stringify(job) };
  assert.deepEqual(await start(world, [tool("pwsh"), "-NoProfile", "-File", script], { env }), {
    code: 0,
    all: "",
  });
  assert.equal(world.sh("ls -d * */*", prefix), "bin\nbin/other.exe");
});

Deno.test("Aside's installer for Windows runs only with its maker's signature; the download and the check are stand-ins", async () => {
  await using world = new World();
  const driver = `
function Invoke-WebRequest([switch]$UseBasicParsing, $Uri, $OutFile) {
  Set-Content -LiteralPath $OutFile 'New-Item "$env:WORLD/$name" | Out-Null'
}
function Get-AuthenticodeSignature($LiteralPath) {
  $certificate = New-Object psobject | Add-Member ScriptMethod GetNameInfo { $signer } -PassThru
  @{ Status = $status; TimeStamperCertificate = $stamp; SignerCertificate = $certificate }
}
function Try-Aside($name, $status, $stamp, $signer) {
  try { & '${join(ROOT, "templates/install-aside.ps1")}' } catch { "$name refused" }
}
Try-Aside altered HashMismatch $true 'AT YOUR SIDE INC'
Try-Aside unstamped Valid $null 'AT YOUR SIDE INC'
Try-Aside foreign Valid $true 'Someone Else'
Try-Aside signed Valid $true 'AT YOUR SIDE INC'
`;
  const command = [tool("pwsh"), "-NoProfile", "-File", put(join(world.root, "driver.ps1"), driver)];
  const { all } = await start(world, command, { env: QUIET });
  assert.equal(all, "altered refused\nunstamped refused\nforeign refused\n");
  const ran = ["altered", "unstamped", "foreign", "signed"].filter((name) => exists(join(world.root, name)));
  assert.deepEqual(ran, ["signed"]);
});
