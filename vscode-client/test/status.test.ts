import assert from "node:assert/strict";
import { test } from "node:test";
import { describe, type Status } from "../src/status";

const clean: Status = { engines: ["tofu-1.11"], roots: 1, sites: 1, undecided: 0, modulesNotAnalysed: 0, busy: false };

const FOUR = ["a", "b", "c", "d"];
const cases: [Partial<Status>, string][] = [
  [{}, "$(key) tfkeys: tofu-1.11"],
  [{ notAnalysed: ["a", "b"] }, "$(warning) tfkeys: tofu-1.11 · 2 parts not analysed"],
  [{ engines: ["tofu-1.11", "terraform-1.9"] }, "$(key) tfkeys: 2 engines"],
  [{ environments: ["dev", "prod"], checkedEnvironments: ["dev", "prod"] }, "$(key) tfkeys: dev, prod · tofu-1.11"],
  [{ environments: FOUR, checkedEnvironments: FOUR }, "$(key) tfkeys: all 4 environments · tofu-1.11"],
  [
    { environments: ["dev", "prod"], checkedEnvironments: ["dev"] },
    "$(warning) tfkeys: only dev (1 of 2 environments) · tofu-1.11",
  ],
  [{ engines: [], roots: 0, sites: 0, busy: true }, "$(loading~spin) tfkeys"],
];
for (const [changes, text] of cases) {
  test(text, () => assert.equal(describe({ ...clean, ...changes }).text, text));
}

test("the tooltip says what was left out before what was checked, and a click opens the picker", () => {
  const environments = { environments: ["dev", "prod"], checkedEnvironments: ["dev"] };
  const label = describe({ ...clean, ...environments, sites: 9, undecided: 3, notAnalysed: ["module.a was not."] });
  assert.deepEqual(label.tooltip.split("\n"), [
    "These environments are not checked: prod.",
    "module.a was not.",
    "Checked 9 for_each and count arguments in 1 root module, as tofu-1.11.",
    "For 3 of them, the result depends on a value that tfkeys does not have.",
    "Click to choose the environments.",
  ]);
  assert.deepEqual([label.command, label.alarming], ["tfkeys.chooseEnvironments", true]);
});

test("a mistake in the settings replaces the counts, and leads to the problems", () => {
  const problems = ["a", "b", "c", "d", "e", "f", "g"];
  assert.deepEqual(describe({ ...clean, sites: 0, problems }), {
    text: "$(warning) tfkeys: not checked",
    tooltip: "a\nb\nc\nd\ne\nand 2 more",
    command: "workbench.actions.view.problems",
    alarming: true,
  });
  assert.equal(describe({ ...clean, problems }).text, "$(warning) tfkeys: not fully checked");
});
