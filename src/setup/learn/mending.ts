// Small changes that make a program's command fit for a gate, without changing what it checks.
import { join } from "pathe";
import { posixWord } from "../../platform/shell_words.ts";
import { WHY } from "./base/step.ts";
import type { Tree } from "./base/tree.ts";
import { hasRootPackage } from "./packages/others.ts";
import { watchWords } from "./programs.ts";
import { isCheck, type Reading } from "./base/reading.ts";
import { iniSections } from "./runners/python_tools.ts";

/** Options that split the tests among CI's machines, or write reports for it. Those of the first list take a value. */
const FOR_CI =
  /^--?(shard|splits|group|coverprofile|covermode|coverpkg|junit-?xml|cov-report|basetemp|log-junit|coverage-(clover|xml|html|cobertura)|logger|results-directory|collect|out-format)$/;
/** Go's race detector needs a C compiler. */
const FLAGS_FOR_CI = /^(-race|--coverage-text)$/;

function addedTo({ words: [program, ...args], command: { folder } }: Reading, tree: Tree): string[] {
  if (program === "cargo" && args[0] === "test" && hasRootPackage(tree, folder)) {
    return args.some((arg) => /^(-p|--(package|workspace|all$|features|manifest-path|test|bin))/.test(arg))
      ? []
      : ["--workspace"];
  }
  if (program === "ruff" && args[0] === "check" && !args.includes("--no-fix")) {
    const settings = ["pyproject.toml", "ruff.toml", ".ruff.toml"].map((name) =>
      tree.text(join(folder, name))
    );
    return settings.some((text) => /^fix(-only)? *= *true/m.test(text)) ? ["--no-fix"] : [];
  }
  if (program !== "flake8" || args.some((arg) => arg.startsWith("--extend-exclude"))) return [];
  if (!args.includes(".") && args.some((arg) => tree.hasFolder(join(folder, arg)))) return [];
  // flake8 would judge the installed packages too.
  const excluded = [".flake8", "setup.cfg", "tox.ini"].flatMap((name) =>
    iniSections(tree.text(join(folder, name))).get("flake8")?.get("extendexclude") ?? []
  );
  return [
    `--extend-exclude=${
      [
        ".venv",
        ...excluded.flatMap((line) => line.split(/[\s,]+/)),
      ].filter(Boolean).join(",")
    }`,
  ];
}

export function mended(reading: Reading, tree: Tree): Reading {
  const { command, at, words, role } = reading;
  if (!isCheck(role) || reading.isGuess) return reading;
  if (words[0] === "gofmt" && !reading.fault) {
    // gofmt lists the files and ends with 0, so each project has its own way to fail on that.
    const written = ["test", "-z", `"$(gofmt ${words.includes("-s") ? "-s " : ""}-l .)"`];
    return {
      ...reading,
      at: 0,
      command: { ...command, words: written, written, isInner: false, isUnheeded: false },
    };
  }
  const watching = watchWords(words);
  const isDropped = (word: string, index: number) =>
    index > at && (watching.includes(word) || FLAGS_FOR_CI.test(word) || FOR_CI.test(word.split("=")[0]!) ||
      (index > at + 1 && FOR_CI.test(command.words[index - 1]!) && !word.startsWith("-")));
  const kept = [...command.words.keys()].filter((index) => !isDropped(command.words[index]!, index));
  const [all, written] = [command.words, command.written].map((list) =>
    kept.map((index) => list[index]!)
  ) as [string[], string[]];
  const added = addedTo(reading, tree);
  const place = at + (/^(cargo|ruff)$/.test(words[0]!) ? 2 : 1);
  all.splice(place, 0, ...added);
  written.splice(place, 0, ...added.map(posixWord));
  const isBundled = reading.language === "ruby" && at === 0 && command.words[0] === words[0] &&
    ["Gemfile", "Gemfile.lock"].some((name) => tree.text(join(command.folder, name)).includes(words[0]!));
  if (isBundled) written.unshift("bundle exec");
  // Maven's `install` writes to the user's own repository of packages.
  if (/^mvnw?$/.test(words[0]!) && written.includes("install")) {
    written[written.indexOf("install")] = "verify";
  }
  return {
    ...reading,
    command: { ...command, words: all, written },
    words: [words[0]!, ...all.slice(at + 1)],
    fault: reading.fault === WHY.watches && watching.length > 0 ? undefined : reading.fault,
  };
}
