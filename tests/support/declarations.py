"""Tools, connectors and skills as {path: text}, and the manifests that list them."""

import yaml


def yaml_of(**keys):
    """Underscores in the keys become hyphens."""
    return yaml.safe_dump({key.replace("_", "-"): value for key, value in keys.items()})


def tool(name, *parameters, **keys):
    """A tool file. A parameter is a name or a dict."""
    parameters = [{"name": each} if isinstance(each, str) else each for each in parameters]
    keys = {"name": name, "description": f"Does {name}.", "parameters": parameters} | keys
    return {f"tools/{name}.yml": yaml_of(**keys)}


def connector(name, **keys):
    return {f"connectors/{name}.yml": yaml_of(name=name, **keys)}


def skill(code, body, **keys):
    head = yaml_of(name=f"Skill {code}", code=code, description=f"About {code}.", **keys)
    return {f"skills/{code}.md": f"---\n{head}---\n{body}\n"}


def with_manifests(files, **manifest):
    """The files, with a manifest, a tool group and a skill book that list them."""

    def under(folder):
        return [path.removeprefix(f"{folder}/") for path in files if path.startswith(f"{folder}/")]

    added = {}
    for folder in ("workflows", "connectors"):
        manifest[folder] = [f"{folder}/{name}" for name in under(folder)]
    if under("tools"):
        manifest["tools"] = ["tools/tools.yml"]
        added["tools/tools.yml"] = yaml_of(name="Tools", description="All.", tools=under("tools"))
    if under("skills"):
        manifest["skills"] = ["skills/skillbook.yml"]
        categories = [{"name": "All", "index": 100, "skills": under("skills")}]
        added["skills/skillbook.yml"] = yaml_of(
            name="B", code="B", prefix="B", categories=categories
        )
    return files | added | {"brain-compose.yml": yaml_of(name="Support", **manifest)}
