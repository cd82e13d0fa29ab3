// What a person sees and does in the VS Code window.
import { setTimeout as pause } from "node:timers/promises";

export const PATIENCE = 90_000;

/** Resolves to the first true value of `condition`. */
export async function until(what, condition) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await pause(100)) {
    const value = await condition();
    if (value) {
      return value;
    }
  }
  throw new Error(`timed out waiting for ${what}`);
}

export class Workbench {
  constructor(page) {
    this.page = page;
    this.editor = page.locator(".editor-instance .monaco-editor").first();
  }

  squiggle(severity = "error") {
    return this.editor.locator(`.squiggly-${severity}`).first();
  }

  status(text) {
    return this.page.locator('[id="tfkeys.tfkeys.status"]', { hasText: text });
  }

  notification(text) {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  lineNumber(number) {
    return this.editor.locator(".line-numbers").getByText(String(number), { exact: true });
  }

  /** The visible text, with each run of spaces as one. */
  async text() {
    return (await this.editor.locator(".view-lines").innerText()).replace(/[ \u00a0]+/g, " ");
  }

  /** A point on the first word of the squiggle, which is drawn under the text and takes no clicks itself. */
  async squigglePoint() {
    const box = await until("the squiggle", () => this.squiggle().boundingBox());
    return [box.x + 12, box.y + box.height / 2];
  }

  async hover() {
    // The diagnostic appears first. Only the server's own answer has the command.
    const hover = this.editor.locator(".monaco-hover:visible", { hasText: /terraform\sapply/ });
    await this.page.mouse.move(...(await this.squigglePoint()), { steps: 3 });
    await hover.waitFor();
    return hover;
  }

  /** Opens the menu of fixes. An overlay takes its clicks, so choose with the keyboard. */
  async quickFixes() {
    await this.page.mouse.click(...(await this.squigglePoint()));
    // Moving the cursor starts a request of its own, which would close a menu opened before it.
    await this.editor.locator("[class*=codicon-light][class*=bulb], [class*=gutter-lightbulb]").first().waitFor();
    await this.page.keyboard.press("Control+.");
    const menu = this.page.locator(".action-widget").first();
    await menu.locator(".monaco-list-row.focused").waitFor();
    return menu;
  }

  async command(title) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
  }
}
