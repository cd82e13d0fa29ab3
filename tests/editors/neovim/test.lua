-- nvim --clean --headless -n -u tests/editors/neovim/init.lua -l tests/editors/neovim/test.lua
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")

local function story()
  t.open(t.project({ [".git/HEAD"] = "", ["main.tf"] = t.example }) .. "/main.tf")
  local squiggle = t.diagnostics("ERROR", 1)[1]
  t.equal({ squiggle.lnum + 1, squiggle.col + 1, squiggle.code }, { 20, 20, "unknown-for-each" })

  vim.api.nvim_win_set_cursor(0, { 20, squiggle.col })
  vim.lsp.buf.hover()
  local window = t.wait("the hover", function()
    return vim.b.lsp_floating_preview
  end)
  local hover = t.text(vim.api.nvim_win_get_buf(window))
  t.contains(hover, "known only after apply")
  t.contains(hover, "main.tf:16")
  vim.api.nvim_win_close(window, true)

  vim.ui.select = function(actions, _, choose)
    choose(actions[1], 1)
  end
  vim.lsp.buf.code_action()
  t.diagnostics("ERROR", 0)
  local fixed = t.text(0):gsub(" +", " ")
  t.contains(fixed, "private = aws_subnet.private.id")
  t.contains(fixed, "public = aws_subnet.public.id")

  vim.cmd("silent undo")
  t.diagnostics("ERROR", 1)
end

local function new_file()
  t.open(t.project({ ["notes.txt"] = "" }) .. "/new.tf")
  t.equal(vim.bo.filetype, "terraform")
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(t.example, "\n"))
  t.equal(t.diagnostics("ERROR", 1)[1].lnum + 1, 20)
end

local function columns_after_wide_characters()
  local line = "  /* é🙂 */ count = -1"
  t.open(t.project({ ["main.tf"] = 'resource "terraform_data" "x" {\n' .. line .. "\n}" }) .. "/main.tf")
  local squiggle = t.diagnostics("ERROR", 1)[1]
  t.equal(line:sub(squiggle.col + 1, squiggle.end_col), "-1")
end

local function tofu_file()
  t.open(t.project({ ["main.tofu"] = t.example }) .. "/main.tofu")
  t.equal(t.diagnostics("ERROR", 1)[1].code, "unknown-for-each")
end

local function json_files()
  local json = '{"resource": {"terraform_data": {"x": {"count": -1}}}}'
  local folder = t.project({ ["package.json"] = "{}", ["main.tf.json"] = json })
  vim.cmd.edit(folder .. "/package.json")
  local other = vim.api.nvim_get_current_buf()
  t.open(folder .. "/main.tf.json")
  t.equal(t.diagnostics("ERROR", 1)[1].code, "invalid-count")
  t.equal(#vim.lsp.get_clients({ bufnr = other }), 0)
end

local function downloaded_module()
  local folder = t.project({
    [".git/HEAD"] = "",
    ["prod/main.tf"] = t.example,
    ["prod/.terraform/modules/vpc/.git/HEAD"] = "",
    ["prod/.terraform/modules/vpc/main.tf"] = 'variable "name" {}',
  })
  local client = t.open(folder .. "/prod/main.tf")
  t.equal(client.root_dir, folder)
  t.equal(t.open(folder .. "/prod/.terraform/modules/vpc/main.tf").id, client.id)
end

local function chosen_filetype()
  local choice = 'lua vim.filetype.add({ extension = { tofu = "opentofu" } })'
  local init = vim.fs.dirname(arg[0]) .. "/init.lua"
  local show = "lua io.write(vim.bo.filetype)"
  local nvim = { vim.v.progpath, "--clean", "--headless", "-n", "-u", init, "--cmd", choice }
  t.equal(vim.system(vim.list_extend(nvim, { "main.tofu", "-c", show, "-c", "quit" })):wait().stdout, "opentofu")
end

local ENVIRONMENTS = {
  [".git/HEAD"] = "",
  ["main.tf"] = table.concat({
    'variable "app" {}',
    'resource "terraform_data" "x" {',
    "  count = var.app.size",
    "}",
  }, "\n"),
  ["dev.tfvars"] = "app = { size = 1 }",
  ["prod.tfvars"] = "app = {\n  size = -1\n  waf  = true\n}",
  [".tfkeys.toml"] = '[environments.dev]\nvar-files = ["dev.tfvars"]\n[environments.prod]\nvar-files = ["prod.tfvars"]',
}

local function choosing_environments()
  t.open(t.project(ENVIRONMENTS) .. "/main.tf")
  t.contains(t.diagnostics("ERROR", 1)[1].message, "In prod: ")
  local function status_is(text)
    t.wait(text, function()
      return require("tfkeys").status() == text
    end)
  end
  status_is("tfkeys: dev, prod")
  t.equal(vim.fn.getcompletion("TfkeysEnvironments p", "cmdline"), { "prod" })

  vim.cmd("TfkeysEnvironments dev")
  t.diagnostics("ERROR", 0)
  status_is("tfkeys: only dev (1 of 2 environments)")

  vim.ui.select = function(choices, _, choose)
    t.equal(choices, { "All environments", "dev", "prod" })
    choose(choices[1], 1)
  end
  vim.cmd("TfkeysEnvironments")
  t.diagnostics("ERROR", 1)
end

local function completion_and_definition()
  t.open(t.project(ENVIRONMENTS) .. "/main.tf")
  t.diagnostics("ERROR", 1)
  vim.api.nvim_win_set_cursor(0, { 3, 19 })
  local places
  vim.lsp.buf.definition({
    on_list = function(list)
      places = vim.tbl_map(function(item)
        return vim.fs.basename(item.filename) .. ":" .. item.lnum
      end, list.items)
    end,
  })
  t.wait("the definitions", function()
    return places
  end)
  t.equal(places, { "dev.tfvars:1", "prod.tfvars:2" })

  vim.api.nvim_buf_set_lines(0, 2, 3, true, { "  count = var.app." })
  t.equal(t.completions(3, 18), { "size: dev: 1 · prod: -1", "waf: true (missing in dev)" })
end

local function included_terragrunt_file()
  local folder = t.project({
    [".git/HEAD"] = "",
    ["root.hcl"] = "inputs = {\n  n = -1\n}",
    ["live/terragrunt.hcl"] = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}',
    ["live/main.tf"] = 'variable "n" {\n  type = number\n}\nresource "terraform_data" "x" {\n  count = var.n\n}',
  })
  t.open(folder .. "/root.hcl")
  t.diagnostics("ERROR", 1)
  vim.api.nvim_buf_set_lines(0, 1, 2, true, { "  n = 1" })
  t.diagnostics("ERROR", 0)
end

local function edit_of_another_file_is_saved()
  local folder = t.project({ ["main.tf"] = 'resource "terraform_data" "old" {}', ["moved.tf"] = "# Moves." })
  t.commit(folder)
  t.open(folder .. "/main.tf")
  vim.api.nvim_buf_set_lines(0, 0, 1, true, { 'resource "terraform_data" "new" {}' })
  t.diagnostics("WARN", 1)
  vim.lsp.buf.code_action({ apply = true })
  t.wait("both files on the disk", function()
    return t.on_disk(folder .. "/moved.tf"):find("terraform_data.new") and t.on_disk(folder .. "/main.tf"):find("new")
  end)
end

local function rename()
  local folder = t.project({
    ["main.tf"] = 'resource "terraform_data" "old" {}',
    ["outputs.tf"] = 'output "id" {\n  value = terraform_data.old.id\n}',
  })
  t.commit(folder)
  t.open(folder .. "/outputs.tf")
  vim.api.nvim_win_set_cursor(0, { 2, 26 })
  vim.lsp.buf.rename("new")
  t.wait("the moved block on the disk", function()
    return t.on_disk(folder .. "/main.tf"):find('"new" {}\n\nmoved {\n  from = terraform_data.old')
  end)
  t.contains(t.on_disk(folder .. "/outputs.tf"), "terraform_data.new.id")

  local said
  vim.notify = function(message)
    said = message
  end
  vim.lsp.buf.rename("not valid")
  t.wait("the refusal", function()
    return said and said:find("not a valid name")
  end)
end

local function settings()
  vim.lsp.config("tfkeys", { settings = { tfkeys = { rules = { ["unknown-for-each"] = "warning" }, variables = {} } } })
  local client = t.open(t.project({ [".git/HEAD"] = "", ["main.tf"] = t.example }) .. "/main.tf")
  t.equal(t.diagnostics("WARN", 1)[1].code, "unknown-for-each")

  client.settings = { tfkeys = { rules = vim.empty_dict() } }
  client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  t.equal(t.diagnostics("ERROR", 1)[1].code, "unknown-for-each")
end

t.run({
  { "squiggle, hover, quick fix, clear, undo", story },
  { "a new .tf file, unsaved and in no project", new_file },
  { "columns after wide characters", columns_after_wide_characters },
  { "a .tofu file", tofu_file },
  { ".tf.json is served, and other JSON is not", json_files },
  { "a downloaded module shares its caller's server", downloaded_module },
  { "the user's own filetype for .tofu stands", chosen_filetype },
  { "the environments can be chosen, and the status names them", choosing_environments },
  { "completion and go to definition follow the values", completion_and_definition },
  { "an included Terragrunt file follows its buffer", included_terragrunt_file },
  { "a quick fix that edits another file saves both", edit_of_another_file_is_saved },
  { "a rename reaches the disk whole, and a refusal gives its reason", rename },
  -- Last, since vim.lsp.config() cannot be undone.
  { "settings apply at start and live", settings },
})
