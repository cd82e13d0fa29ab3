"""Configurations of a chosen size."""

from pathlib import Path

SHARED_MODULES = 50
_FILES_PER_ROOT = 9
_FILES_PER_MODULE = 10


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _service(name: str, source: str) -> str:
    """A file of ordinary length, with a count, a for_each, a dynamic block and plenty that is neither."""
    return f"""locals {{
  {name}_zones = {{ for position, zone in {source} : zone => cidrsubnet("10.0.0.0/16", 8, position) }}
  {name}_tags  = merge({{ Name = "{name}" }}, {{ Stage = var.stage }})
}}

resource "aws_subnet" "{name}" {{
  for_each = local.{name}_zones

  vpc_id            = aws_vpc.main.id
  availability_zone = each.key
  cidr_block        = each.value
  tags              = merge(local.{name}_tags, {{ Zone = each.key }})
}}

resource "aws_security_group" "{name}" {{
  count = var.stage == "test" ? 0 : 1

  name        = "${{var.stage}}-{name}"
  description = "Traffic to {name}"
  vpc_id      = aws_vpc.main.id
  tags        = local.{name}_tags

  dynamic "ingress" {{
    for_each = {{ for zone, subnet in aws_subnet.{name} : zone => subnet.cidr_block }}
    content {{
      from_port   = 443
      to_port     = 443
      protocol    = "tcp"
      cidr_blocks = [ingress.value]
    }}
  }}
}}

output "{name}_subnet_ids" {{
  description = "The subnets of {name}, by zone."
  value       = {{ for zone, subnet in aws_subnet.{name} : zone => subnet.id }}
}}
"""


_HEAD = """variable "stage" {
  type    = string
  default = "prod"
}

variable "zones" {
  type    = list(string)
  default = ["a", "b", "c"]
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}
"""


def monorepo(folder: Path, roots: int) -> None:
    """Each root has nine files and calls two shared modules of ten. Every fifth also calls `modules/popular`."""
    for number in range(SHARED_MODULES):
        module = folder / "modules" / ("popular" if number == 0 else f"m{number}")
        _write(module / "main.tf", _HEAD + '\noutput "replicas" {\n  value = 1\n}\n')
        for part in range(1, _FILES_PER_MODULE):
            _write(module / f"part{part}.tf", _service(f"m{number}_{part}", "var.zones"))
    for number in range(roots):
        root = folder / "stacks" / f"s{number:03}"
        called = [f"m{1 + (number + step * 7) % (SHARED_MODULES - 1)}" for step in range(2)]
        called += ["popular"] * (number % 5 == 0)
        calls = "".join(
            f'\nmodule "{name}" {{\n  source = "../../modules/{name}"\n'
            f'  stage  = var.stage\n  zones  = ["x{number}", "y"]\n}}\n'
            for name in called
        )
        replicas = f'\nresource "terraform_data" "replica" {{\n  count = module.{called[-1]}.replicas\n}}\n'
        _write(root / "main.tf", _HEAD + calls + replicas)
        for part in range(1, _FILES_PER_ROOT):
            _write(root / f"part{part}.tf", _service(f"s{number}_{part}", "var.zones"))


def many_sites(folder: Path, size: int) -> None:
    _write(folder / "main.tf", _HEAD + "".join(_service(f"s{number}", "var.zones") for number in range(size // 3)))


def many_instances(folder: Path, size: int) -> None:
    call = f'module "m" {{\n  source = "./m"\n  count  = {size}\n  zones  = ["z${{count.index}}"]\n}}\n'
    _write(folder / "main.tf", call)
    _write(folder / "m" / "main.tf", _HEAD + _service("s", "var.zones"))


def deep_modules(folder: Path, size: int) -> None:
    for level in range(size + 1):
        call = f'module "next" {{\n  source = "../m{level + 1}"\n  zones  = var.zones\n}}\n' * (level < size)
        services = "".join(_service(f"s{number}", "var.zones") for number in range(10))
        _write(folder / f"m{level}" / "main.tf", _HEAD + call + services)


def shared_map(folder: Path, size: int) -> None:
    """Each instance of a module is given the whole map, and looks itself up in it."""
    variable = """variable "users" {
  type = map(object({
    email  = string
    groups = optional(list(string), [])
    admin  = optional(bool, false)
    tags   = optional(map(string), {})
  }))
}
"""
    users = "".join(f'  u{n} = {{ email = "u{n}@example.com", groups = ["all", "g{n % 9}"] }}\n' for n in range(size))
    call = """module "user" {
  source   = "./user"
  for_each = var.users
  name     = each.key
  users    = var.users
}
"""
    site = 'resource "terraform_data" "member" {\n  for_each = toset(var.users[var.name].groups)\n}\n'
    _write(folder / "terraform.tfvars", f"users = {{\n{users}}}\n")
    _write(folder / "main.tf", variable + call)
    _write(folder / "user" / "main.tf", variable + 'variable "name" {\n  type = string\n}\n' + site)


def roots_of_a_failing_module(folder: Path, roots: int) -> None:
    site = 'resource "terraform_data" "each" {\n  for_each = toset(var.ids)\n}\n'
    _write(folder / "module" / "main.tf", 'variable "ids" {\n  type = list(string)\n}\n' + site)
    call = 'module "m" {\n  source = "../../module"\n  ids    = [terraform_data.origin.id]\n}\n'
    for number in range(roots):
        _write(folder / "roots" / f"r{number:04}" / "main.tf", 'resource "terraform_data" "origin" {}\n' + call)


def large_yaml(folder: Path, megabytes: float, failing: bool) -> None:
    """A catalogue of services, with a resource for each and two more sites over them."""
    entries, size = ["services:\n"], 0
    while size < megabytes * 1e6:
        n = len(entries)
        entries.append(
            f"  service-{n}:\n    owner: team-{n % 40}\n    description: What service {n} is for, in a line of text\n"
            f"    port: {8000 + n % 900}\n    public: {'true' if n % 7 == 0 else 'false'}\n"
            f"    regions: [eu-west-1, us-east-1]\n    tags:\n      tier: t{n % 3}\n      cost-centre: cc-{n % 90}\n"
            f"    repository: https://git.example.com/platform/services/service-{n}.git\n"
            f"    image: registry.example.com/platform/services/service-{n}:1.{n % 30}.{n % 7}\n"
        )
        size += len(entries[-1])
    key = "terraform_data.service[name].id" if failing else "name"
    _write(folder / "services.yaml", "".join(entries))
    _write(
        folder / "main.tf",
        f"""locals {{
  services = yamldecode(file("${{path.module}}/services.yaml")).services
}}

resource "terraform_data" "service" {{
  for_each = local.services
  input    = each.value.owner
}}

resource "terraform_data" "listener" {{
  for_each = toset([for name, service in local.services : {key} if service.public])
  input    = each.value
}}

resource "terraform_data" "owner" {{
  for_each = {{ for name, service in local.services : {key} => service.owner }}
  input    = each.value
}}
""",
    )
