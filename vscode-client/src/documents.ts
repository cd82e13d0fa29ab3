// Which files are Terraform's, and when the first one turns up.
import * as vscode from "vscode";

const LANGUAGES = ["terraform", "terraform-vars", "opentofu", "opentofu-vars"];

// Names count too, since .tf is plain text until another extension claims it.
export const SELECTOR = [
  ...LANGUAGES.map((language) => ({ scheme: "file", language })),
  { scheme: "file", pattern: "**/*.{tf,tf.json,tofu,tofu.json,tfvars,tfvars.json}" },
  { scheme: "file", pattern: "**/terragrunt.hcl" },
];

/** Any plain text or JSON activates the extension, which must cost other projects no server and no question. */
export function untilTerraformIsSeen({ subscriptions }: vscode.ExtensionContext): Promise<void> {
  return new Promise((resolve) => {
    const isOurs = (document: vscode.TextDocument) => vscode.languages.match(SELECTOR, document) > 0;
    if (vscode.workspace.textDocuments.some(isOurs)) {
      resolve();
      return;
    }
    const search = async () => {
      const found = await vscode.workspace.findFiles("**/*.{tf,tf.json,tofu,tofu.json}", "**/node_modules/**", 1);
      if (found.length > 0) {
        resolve();
      }
    };
    subscriptions.push(
      vscode.workspace.onDidChangeWorkspaceFolders(search),
      vscode.workspace.onDidOpenTextDocument((document) => {
        if (isOurs(document)) {
          resolve();
        }
      }),
    );
    void search();
  });
}
