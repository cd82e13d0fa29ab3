// Which files are Terraform's, and when the first one turns up.
import * as vscode from "vscode";

const LANGUAGES = ["terraform", "terraform-vars", "opentofu", "opentofu-vars"];

// Names count too, since .tf is plain text until another extension claims it.
const SIGNS_OF_TERRAFORM = [
  ...LANGUAGES.map((language) => ({ scheme: "file", language })),
  { scheme: "file", pattern: "**/*.{tf,tf.json,tofu,tofu.json,tfvars,tfvars.json}" },
  { scheme: "file", pattern: "**/terragrunt.hcl" },
];

// A unit may include a file of any name, such as root.hcl. The server says nothing of one that no unit reads.
export const SELECTOR = [...SIGNS_OF_TERRAFORM, { scheme: "file", pattern: "**/*.hcl" }];

/** Any plain text or JSON activates the extension, which must cost other projects no server and no question. */
export function untilTerraformIsSeen({ subscriptions }: vscode.ExtensionContext): Promise<void> {
  return new Promise((resolve) => {
    const isOurs = (document: vscode.TextDocument) => vscode.languages.match(SIGNS_OF_TERRAFORM, document) > 0;
    if (vscode.workspace.textDocuments.some(isOurs)) {
      resolve();
      return;
    }
    const search = async () => {
      const names = "**/{*.tf,*.tf.json,*.tofu,*.tofu.json,terragrunt.hcl}";
      const found = await vscode.workspace.findFiles(names, "**/node_modules/**", 1);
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
