-- Neovim gives .tofu no filetype, and takes a new or empty .tf for TinyFugue ("tf").
-- Both become "terraform", which has highlighting, unless the user has chosen something else.
for _, extension in ipairs({ "tf", "tofu" }) do
  local current = vim.filetype.match({ filename = "main." .. extension })
  if current == nil or current == "tf" then
    vim.filetype.add({ extension = { [extension] = "terraform" } })
  end
end
