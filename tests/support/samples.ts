// One well-formed file of each kind that people write, with every construct of its grammar.

export const CONFIG = `# How work runs
[stages]
plan = "mine"
initial = "mine"

[engines.mine]
command = ["my-agent", "--headless"]
tiers.low = { model = "small" }

[models]
profile = "efficient"

[wiki]
dir = "docs/notes"

[[skills.extra_rules]]
skill = "sql"
files = ["db/**"]
`;

export const POLICY = {
  version: 1,
  riskTierRules: { high: ["db/**", "app/(auth)/*.{ts,js}"], low: ["**"] },
  mergePolicy: { high: { requiredChecks: ["test"], reviewers: 2, browserFlows: ["login"] } },
  browserEvidence: { login: { entrypoint: "/login", account: null } },
  docsDriftRules: [{ when: ["src/api/**"], require: ["docs/api.md"] }],
};

export const PACKET = `# Greet by name

<!-- OAH_INTENT:BEGIN -->
## Intent
Intent-ID: t
Revision: 1
Status: draft

### Problem
Nobody is greeted.

### Desired outcome
Everybody is.

### Success conditions
- AC1: Ada is greeted
  by her name
- AC2: An empty name is refused

### Constraints
- No new package

### Non-goals
None.

### Open questions
None.
<!-- OAH_INTENT:END -->

## Scope
- src
- \`docs/a, b.md\`
<!-- a remark -->

## Plan
- risk: high

## Added while evolving
- E1 (condition): Bob is greeted
`;

export const LEDGER = `# Gates

- [ ] G1: Ada is greeted
  CHECK: sh hi.sh Ada | tee log
  EXPECT: /Hello, (Ada)+/i
  CWD: src
  COVERS: AC1, AC2
  OAH-INPUTS: src/**, a.txt
  TIMEOUT: 2m
- [x] G2: Bob is greeted
  CHECK: sh src/hi.sh Bob || echo no
  COVERS: E1
- [ ] G3: It looks right

\`\`\`
- [ ] G4: An example
\`\`\`
ABANDON: G3 nobody can see it
`;
