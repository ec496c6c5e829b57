from collections.abc import Collection

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models

from accounts.models.records import Record


class Role(models.TextChoices):
    """From the least trusted to the most. Each may do all that the ones before it may."""

    VIEWER = "VIEWER"
    MEMBER = "MEMBER"
    MANAGER = "MANAGER"
    ADMIN = "ADMIN"
    OWNER = "OWNER"

    def and_below(self) -> list["Role"]:
        roles = list(Role)
        return roles[: roles.index(self) + 1]

    @classmethod
    def highest(cls, roles: Collection[str]) -> "Role":
        return next(role for role in reversed(cls) if role in roles)


class User(Record, AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=200, blank=True)
    timezone = models.CharField(max_length=64, blank=True)

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects = BaseUserManager()

    @property
    def label(self) -> str:
        return self.email


class Organisation(Record):
    slug = models.SlugField(unique=True, max_length=63)
    name = models.CharField(max_length=200)
    credentials_need_second_approver = models.BooleanField(default=False)

    @property
    def label(self) -> str:
        return self.slug


class Member(Record):
    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    role_description = models.TextField(blank=True)
    is_active = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "user"], name="one_membership_each")
        ]

    @property
    def label(self) -> str:
        return self.user.email

    @property
    def email(self) -> str:
        return self.user.email

    @property
    def name(self) -> str:
        return self.user.name or self.user.email
