-- Neovim 0.11+ reads this on vim.lsp.enable("tfkeys").

local function is_terraform_json(path)
  return path:match("%.tf%.json$") or path:match("%.tofu%.json$") or path:match("%.tfvars%.json$")
end

-- A module is judged with its callers' inputs, so the server should see the whole repository.
local function project_of(path)
  -- A downloaded module has a .git of its own, but belongs to the configuration that installed it.
  local start = path:match("^(.-)/%.terraform/") or vim.fs.dirname(path)
  return vim.fs.root(start, ".git")
    or vim.fs.root(start, ".tfkeys.toml")
    or vim.fs.root(start, ".terraform.lock.hcl")
    or vim.fs.root(start, ".terraform")
end

-- A Terragrunt unit may include a file of any name, such as root.hcl. Other tools' HCL is no reason to start a server.
local function is_in_terragrunt_project(path)
  local function is_searched(folder)
    return not (vim.fs.basename(folder):match("^%.") or vim.fs.basename(folder) == "node_modules")
  end
  for name in vim.fs.dir(project_of(path) or vim.fs.dirname(path), { depth = 8, skip = is_searched }) do
    if vim.fs.basename(name) == "terragrunt.hcl" then
      return true
    end
  end
  return vim.fs.basename(path) == "terragrunt.hcl"
end

---@type vim.lsp.Config
return {
  cmd = { "tfkeys", "serve" },
  filetypes = { "terraform", "terraform-vars", "opentofu", "opentofu-vars", "json", "hcl" },
  root_dir = function(buffer, attach)
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))
    local filetype = vim.bo[buffer].filetype
    local is_other_json = filetype == "json" and not is_terraform_json(path)
    local is_other_hcl = filetype == "hcl" and not is_in_terragrunt_project(path)
    if path ~= "" and not is_other_json and not is_other_hcl then
      attach(project_of(path))
    end
  end,
  capabilities = { experimental = { tfkeysSaveFiles = true } },
  handlers = {
    ["tfkeys/status"] = require("tfkeys").on_status,
    ["tfkeys/saveFiles"] = require("tfkeys").on_save_files,
    ["textDocument/rename"] = require("tfkeys").on_rename,
  },
  on_attach = require("tfkeys").add_commands,
  -- Settings otherwise arrive after the first check has begun.
  before_init = function(parameters, config)
    parameters.initializationOptions = config.init_options or vim.tbl_get(config, "settings", "tfkeys")
  end,
}
