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

---@type vim.lsp.Config
return {
  cmd = { "tfkeys", "serve" },
  filetypes = { "terraform", "terraform-vars", "opentofu", "opentofu-vars", "json", "hcl" },
  root_dir = function(buffer, attach)
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))
    local filetype = vim.bo[buffer].filetype
    local is_other_json = filetype == "json" and not is_terraform_json(path)
    local is_other_hcl = filetype == "hcl" and vim.fs.basename(path) ~= "terragrunt.hcl"
    if path ~= "" and not is_other_json and not is_other_hcl then
      attach(project_of(path))
    end
  end,
  -- Settings otherwise arrive after the first check has begun.
  before_init = function(parameters, config)
    parameters.initializationOptions = config.init_options or vim.tbl_get(config, "settings", "tfkeys")
  end,
}
