import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutRepeats } from "../src/repeats";

const headline = "**the for\\_each keys are unknown**";
const trace = "1. aws\\_vpc.main.id is unknown · [main.tf:1](file:///main.tf#L1)\n2. `toset()` uses it · [main.tf:5](x)";
const rest = "**Fix (unsafe):** use a map\n\n---\n\n```hcl\nfor_each = (known after apply)\n```";
const hover = [headline, trace, rest].join("\n\n");

test("the headline and the trace go when the diagnostic shows them", () => {
  const shown = ["the for_each keys are unknown (in prod)", "aws_vpc.main.id is unknown", "toset() uses it"];
  assert.equal(withoutRepeats(hover, shown), rest);
});

test("a trace with any step that is not shown stays whole", () => {
  assert.equal(withoutRepeats(hover, ["aws_vpc.main.id is unknown"]), hover);
});
