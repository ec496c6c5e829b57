"""A brain with something on every page of the console, and the address of each page."""

from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain, Member
from accounts.operations.invitations import invite_member
from approvals.operations.asking import NewRequest, request_decision
from console.urls import site
from engine.runs.starting import request_run
from feed.models import Item
from grading.operations import correct_grade
from inbox.operations.tasks import add_task
from tests.console.histories import add_entry, add_run, add_steps, tool_rounds
from tests.support.tenants import deploy_files, workflow
from workflows.models import BrainFile, WorkflowChange

# Downloads, streams and parts of other pages.
NOT_PAGES = {
    *("export_audit", "export_runs", "export_tasks", "bulk", "card", "feed_events", "first_sign"),
    *("card_text", "entry_text", "event_text"),
    *("run_step", "run_steps", "run_text", "step_text", "version_diff", "version_text"),
}


def furnish(organisation):
    """For `server.call`. Gives {name: address} for every page that a member can open."""
    brain = Brain.objects.get(organisation__slug=organisation)
    owner = Member.objects.get(organisation=brain.organisation, role="OWNER")
    actor = Actor.of_member(owner, brain)
    for body in ("Be kind.", "Be brief."):
        fix = workflow("FIX", type="TRIGGERED", trigger="inbox:FIX", approvers=1)
        deploy_files(brain, workflow("HELP", body, tools=["list_users"]) | fix)
    WorkflowChange.objects.filter(brain=brain).update(at=timezone.now() - timedelta(days=8))
    entry = add_entry(brain, body="## Cause\n\nIt *refunded* [twice](https://shop.example/).")
    for days_ago, grade in [(14, 90), (15, 88), (1, 40), (2, 60)] * 3:
        run = add_run(brain, grade, code="HELP", days_ago=days_ago, entry=entry.reference)
    add_steps(run, [{"role": "user", "content": "Refund order 1."}, *tool_rounds(2)])
    correct_grade(actor=actor, run_name=run.id, grade=30, reason="It promised too much.")
    request_run(actor=actor, code="HELP")
    task = add_task(actor=actor, entry=entry, workflow_code="FIX", action="Forbid it.")
    request = NewRequest(
        key="k", title="Refund 40", tool="refund", arguments={"n": 40}, editable=True
    )
    waitpoint, _ = request_decision(actor=Actor.system(brain), new=request)
    item = Item.objects.get(source_id=str(waitpoint.id)).id
    file = BrainFile.objects.get(brain=brain, path="workflows/help.md").id

    arguments = dict.fromkeys(("workflow", "workflow_runs", "workflow_grading"), "HELP") | {
        "approval": item,
        "entry": entry.reference,
        "file": file,
        "item": item,
        "member": owner.id,
        "release": brain.release_id,
        "run": run.reference,
        "task": task.reference,
    }
    # Read from the site, so that a new page is either visited or named above.
    readable = [
        page.name
        for page in site.get_urls()
        if hasattr(getattr(page.callback, "view_class", None), "get")
    ]
    addresses = {
        name: reverse(f"console:{name}", args=[arguments[name]] if name in arguments else [])
        for name in readable
        if name not in NOT_PAGES
    }
    addresses["search"] += "?q=refund"
    addresses["missing run"] = reverse("console:run", args=["zzzzzzzz"])
    for name in ("account_change_password", "account_logout", "mfa_index"):
        addresses[name] = reverse(name)
    return addresses


def strangers_pages(organisation):
    """For `server.call`. The pages that need no sign-in."""
    inviter = Actor.system(Brain.objects.get(organisation__slug=organisation).organisation)
    invitation = invite_member(actor=inviter, email=f"new@{organisation}.example", role="VIEWER")
    return {
        "sign in": reverse("account_login"),
        "forgotten password": reverse("account_reset_password"),
        "invitation": invitation[invitation.index("/console/") :],
        "missing page": "/console/zzzzzzzz/",
    }
