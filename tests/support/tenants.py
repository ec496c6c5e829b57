"""Organisations, members and brains, made through the product's own operations."""

import secrets

from django.contrib.auth.hashers import PBKDF2PasswordHasher

from accounts.actor import Actor
from accounts.operations.members import add_member
from accounts.operations.organisations import ensure_brain, ensure_organisation
from accounts.operations.tokens import issue_key, issue_token
from engine.releases.deploying import deploy_brain
from tests.support.declarations import yaml_of
from tests.support.server import PASSWORD


def workflow(code, body="Do the work.", **frontmatter):
    """A workflow file, as {path: text}. Keys take underscores; the model is `none` by default."""
    keys = {"name": code, "code": code, "model": "none"} | frontmatter
    head = yaml_of(**keys)
    return {f"workflows/{code.lower()}.md": f"---\n{head}---\n{body}\n"}


def deploy_files(brain, files, variables=None, **manifest):
    """Deploy the files, under a manifest that lists their workflows unless they bring one."""
    listed = {"name": "Support", "workflows": [p for p in files if p.startswith("workflows/")]}
    report = deploy_brain(
        actor=Actor.system(brain.organisation),
        slug=brain.slug,
        files={"brain-compose.yml": yaml_of(**listed | manifest)} | files,
        variables=variables or {},
    )
    brain.refresh_from_db()
    return report


def make_tenant(files=None, variables=None, members=None):
    slug = f"org-{secrets.token_hex(4)}"
    system = Actor.system(ensure_organisation(slug=slug))
    emails, tokens = {}, {}
    for name, role in ({"owner": "OWNER"} | (members or {})).items():
        emails[name] = f"{name}@{slug}.example"
        user = add_member(actor=system, email=emails[name], role=role).user
        user.change(password=PBKDF2PasswordHasher().encode(PASSWORD, slug, iterations=1))
        tokens[name] = issue_token(actor=system, user=user)
    brain = ensure_brain(actor=system, slug="support")
    if files:
        deploy_files(brain, files, variables)
    return {
        "organisation": slug,
        "brain": brain.slug,
        "emails": emails,
        "tokens": tokens,
        "key": issue_key(actor=system, brain=brain),
        "agent_key": issue_key(actor=system, brain=brain, scopes=["ask", "report"]),
        "approving_key": issue_key(actor=system, brain=brain, can_approve=True),
    }
