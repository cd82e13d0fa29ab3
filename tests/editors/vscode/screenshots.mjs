// Retakes docs/images from the example.
import path from "node:path";
import { inSession, REPOSITORY } from "./session.mjs";

const MARGIN = 6;
const settings = {
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.activityBar.location": "hidden",
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.hover.above": false,
  "editor.renderLineHighlight": "none",
  "editor.occurrencesHighlight": "off",
  "editor.matchBrackets": "never",
  "editor.renderFinalNewline": "off",
  "editor.scrollbar.vertical": "hidden",
  "editor.overviewRulerBorder": false,
  "editor.cursorBlinking": "solid",
};

await inSession({ settings }, async (session) => {
  const view = { viewport: { width: 1300, height: 2000 }, deviceScaleFactor: 1.5 };
  const workbench = await session.open("main.tf", { view });
  const { page } = workbench;
  await workbench.status("terraform-").waitFor();
  await workbench.squiggle().waitFor();

  const lineEnd = (text) => workbench.editor.locator(".view-line > span", { hasText: text });
  const block = [workbench.lineNumber(19), lineEnd("aws_route_table_association")];
  const rest = [workbench.lineNumber(23), lineEnd("main_route_table_id")];
  await shoot(page, "squiggle", [workbench.lineNumber(15), lineEnd("aws_subnet.public.id"), ...block, ...rest]);
  await shoot(page, "hover", [...block, await workbench.hover()]);
  await shoot(page, "fix", [...block, ...rest, await workbench.quickFixes()]);
});

const TWO_ENVIRONMENTS = {
  "main.tf": `locals {
  services = yamldecode(file("\${var.environment}.yaml")).services
}

resource "aws_ecs_service" "this" {
  for_each      = local.services
  name          = each.key
  desired_count = each.value
}
`,
  "variables.tf": 'variable "environment" {\n  type = string\n}\n',
  "dev.yaml": "services:\n  web: { image: shop, replicas: 1 }\n",
  "prod.yaml": "services:\n  web: { image: shop, replicas: 6, waf: true }\n",
  ".tfkeys.toml": ["dev", "prod"].map((name) => `[environments.${name}.variables]\nenvironment = "${name}"\n`).join(""),
};

await inSession({ settings, files: TWO_ENVIRONMENTS }, async (session) => {
  const view = { viewport: { width: 1366, height: 768 }, deviceScaleFactor: 1.5 };
  const workbench = await session.open("main.tf", { view });
  const { page } = workbench;
  await workbench.status("dev, prod").waitFor();
  await workbench.goToEndOfLine(8);
  await page.keyboard.type(".");
  await workbench.suggestion("waf").waitFor();
  await shoot(page, "completion", [workbench.lineNumber(1), workbench.lineNumber(9), page.locator(".suggest-widget")]);
});

/** Crops to the smallest rectangle around `parts`. */
async function shoot(page, name, parts) {
  const boxes = await Promise.all(parts.map((part) => part.boundingBox()));
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y)) - MARGIN;
  const width = Math.max(...boxes.map((box) => box.x + box.width)) + 2 * MARGIN - x;
  const height = Math.max(...boxes.map((box) => box.y + box.height)) + MARGIN - y;
  const file = path.join(REPOSITORY, "docs/images", `${name}.png`);
  await page.screenshot({ path: file, clip: { x, y, width, height }, animations: "disabled" });
}
