from reviewapp.services import members

PASSWORD = "quiet harbour lantern"


def colleague(admin, role, name="Ana"):
    """Someone who was invited, and joined."""
    token = members.invite(f"{name.lower()}@example.org", role, actor=admin)
    return members.join(members.invitation_for(token), name, PASSWORD)
