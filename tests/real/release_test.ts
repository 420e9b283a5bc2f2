import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { makeWorld, OAH, put, World } from "../support/world.ts";
import { tool } from "./install_tools.ts";
import { ROOT, start } from "./releases.ts";

Deno.test("shellcheck and actionlint find nothing", async () => {
  await using world = new World();
  const scripts = ["install.sh", ".ci/run"];
  const workflows = [...Deno.readDirSync(join(ROOT, ".github/workflows"))].map(({ name }) =>
    `.github/workflows/${name}`
  );
  for (
    const command of [
      [tool("shellcheck"), ...scripts],
      [tool("shellcheck"), "--shell=bash", "templates/completions/oah.bash"],
      [tool("actionlint"), "-shellcheck", tool("shellcheck"), ...workflows],
    ]
  ) assert.deepEqual(await start(world, command, { cwd: ROOT }), { code: 0, all: "" });
});

Deno.test("bash, zsh, fish and PowerShell complete commands, flags and open tasks", async () => {
  await using world = makeWorld();
  (await world.oah("start", "login-page", "--scope", "src")).ok();
  const lines = ["oah gates at", "oah run --max-u", "oah cancel "];
  const each = (ask) => lines.map(ask).join("\n");
  const scripts = {
    bash: `eval "$(oah completions bash)"\n${
      each((line) => `COMP_LINE='${line}' COMP_POINT=${line.length} _oah; echo "\${COMPREPLY[@]}"`)
    }`,
    // A real zsh on a terminal of its own, which is asked to print its line after Tab.
    zsh: `zmodload zsh/zpty; zpty z '${tool("zsh")}' -f
zpty -w z 'autoload compinit; compinit -uD; eval "$(oah completions zsh)"; show() { BUFFER="echo; echo GOT:\${\${(z)BUFFER}[-1]}:END"; zle accept-line }; zle -N show; bindkey ^T show'
${
      each((line) =>
        `zpty -w -n z $'${line}\\t\\C-t'; zpty -r z out $'*\\nGOT:*:END*'; out=\${out##*GOT:}; echo \${out%:END*}`
      )
    }`,
    fish: `oah completions fish | source\n${each((line) => `complete -C '${line}' | cut -f1 | head -1`)}`,
    pwsh: `oah completions powershell | Out-String | Invoke-Expression\n${
      each((line) => `(TabExpansion2 '${line}' ${line.length}).CompletionMatches.CompletionText`)
    }`,
  };
  const env = {
    PATH: `${dirname(OAH)}:${world.env.PATH}`,
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
    TERM: "xterm",
  };
  for (const [shell, script] of Object.entries(scripts)) {
    const file = put(join(world.root, `${shell}.ps1`), script);
    const { all } = await start(world, [shell === "bash" ? shell : tool(shell), file], {
      env,
      cwd: world.repo,
    });
    assert.equal(all.trim(), "attest\n--max-usd\nlogin-page", shell);
  }
});
