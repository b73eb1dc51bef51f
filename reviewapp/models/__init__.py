from reviewapp.models.accounts import Attempt, Invitation
from reviewapp.models.audit import Action, AuditEvent
from reviewapp.models.comments import Comment
from reviewapp.models.documents import Document, Grant, Revision, SignOff, Upload
from reviewapp.models.errands import Errand, ErrandCall, ErrandKind
from reviewapp.models.findings import Finding, FindingEvent, Placement, Sighting
from reviewapp.models.fixes import Fix, FixState, Proposal
from reviewapp.models.jobs import PassState
from reviewapp.models.passes import Call, FollowUp, Look, LookKind, Pass, Purpose
from reviewapp.models.reviewers import Reviewer
from reviewapp.models.shares import Share
from reviewapp.models.teams import Member, Preset, Role, Team, User
from reviewapp.models.tokens import Receipt, Token

__all__ = [
    "Action",
    "Attempt",
    "AuditEvent",
    "Call",
    "Comment",
    "Document",
    "Errand",
    "ErrandCall",
    "ErrandKind",
    "Finding",
    "FindingEvent",
    "Fix",
    "FixState",
    "FollowUp",
    "Grant",
    "Invitation",
    "Look",
    "LookKind",
    "Member",
    "Pass",
    "PassState",
    "Placement",
    "Preset",
    "Proposal",
    "Purpose",
    "Receipt",
    "Reviewer",
    "Revision",
    "Role",
    "Share",
    "Sighting",
    "SignOff",
    "Team",
    "Token",
    "Upload",
    "User",
]
