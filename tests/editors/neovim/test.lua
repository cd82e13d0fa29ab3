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
  -- Last, since vim.lsp.config() cannot be undone.
  { "settings apply at start and live", settings },
})
