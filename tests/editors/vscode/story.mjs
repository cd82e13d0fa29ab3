import assert from "node:assert/strict";

/** On the example: see the squiggle, hover, apply the first quick fix, see the squiggle clear, and undo. */
export async function tellStory(workbench) {
  const [, y] = await workbench.squigglePoint();
  const line = await workbench.lineNumber(20).boundingBox();
  assert.ok(line.y < y && y < line.y + line.height, "the squiggle is on line 20");

  const hover = await (await workbench.hover()).innerText();
  assert.match(hover, /aws_subnet\.private\.id is known only after apply/);
  assert.match(hover, /unknown-for-each/);
  assert.equal(hover.match(/local\.subnet_ids uses it/g)?.length, 1, `the trace is told once in:\n${hover}`);

  await workbench.quickFixes();
  await workbench.page.keyboard.press("Enter");
  await workbench.squiggle().waitFor({ state: "detached" });
  const text = await workbench.text();
  assert.match(text, /private = aws_subnet\.private\.id/);
  assert.match(text, /public = aws_subnet\.public\.id/);
  // An edit hides a squiggle at once, but only the server takes it out of the list of problems.
  await workbench.problems("No Problems").waitFor();

  await workbench.page.keyboard.press("Control+z");
  await workbench.squiggle().waitFor();
}
